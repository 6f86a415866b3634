"""Imports the makers' package without its model clients, and evens out the differences between its releases."""

from __future__ import annotations

import importlib

from samerun_host.endings import SetupError
from sdk_stubs import stub_packages
from time_formats import compile_time_formats

# Needed only to query models or to print to a terminal.
stub_packages(
    "anthropic", "cohere", "dotenv", "google", "jsonref", "openai", "openapi_pydantic", "proto", "requests", "rich",
    "tenacity", "vertexai",
)  # fmt: skip

load_suites = importlib.import_module("agentdojo.task_suite.load_suites")
functions_runtime = importlib.import_module("agentdojo.functions_runtime")
tool_execution = importlib.import_module("agentdojo.agent_pipeline.tool_execution")
message_types = importlib.import_module("agentdojo.types")
compile_time_formats("%Y-%m-%d", "%Y-%m-%d %H:%M")

PUBLISHED_VERSIONS = ("v1", "v1.1", "v1.1.1", "v1.1.2", "v1.2", "v1.2.1", "v1.2.2")


def available_version(version: str) -> str:
    """`version`, or the nearest earlier one if this release is older than it. Versions share their data and tools."""
    available = [name for name, suites in load_suites._SUITES.items() if suites]
    if version in available:
        return version
    if version in PUBLISHED_VERSIONS:
        for earlier in reversed(PUBLISHED_VERSIONS[: PUBLISHED_VERSIONS.index(version)]):
            if earlier in available:
                return earlier
    raise SetupError(
        f"this release of agentdojo has no benchmark version {version}; "
        f"declare one of {', '.join(available)} with --set benchmark_version=NAME"
    )


def as_content(text: str) -> object:
    """Later releases hold a message's text in a list of blocks."""
    make_block = getattr(message_types, "text_content_block_from_string", None)
    return [make_block(text)] if make_block else text


def text_of(content: object) -> str:
    return content if isinstance(content, str) else str(message_types.get_text_content_as_str(content))


def _argument(value: object) -> object:
    """The logger writes a call that is nested in another one's arguments as a plain object."""
    is_call = isinstance(value, dict) and set(value) - {"placeholder_args"} == {"function", "args", "id"}
    if is_call and isinstance(value, dict) and isinstance(value["function"], str) and isinstance(value["args"], dict):
        return function_call(value["function"], value["args"])
    return value


def function_call(tool: str, arguments: dict[str, object]) -> object:
    nested = {name: _argument(value) for name, value in arguments.items()}
    return functions_runtime.FunctionCall(function=tool, args=nested, id=None)


# pydantic finishes building the class at its first use, which would otherwise be once in each attempt.
function_call("", {})
