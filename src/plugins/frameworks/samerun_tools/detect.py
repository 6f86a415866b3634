"""Tells which framework the tools belong to, without importing any."""

from __future__ import annotations

import importlib
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import NamedTuple, cast

from samerun_host.endings import SetupError
from samerun_host.loader import place_of
from samerun_host.reads import Function
from samerun_host.results import describe

from .caller import Call, Caller, Run, items_of
from .plain import PlainCaller

FRAMEWORK_PACKAGES = (
    *("langgraph", "langchain", "langchain_core", "langchain_openai", "langchain_anthropic", "langsmith"),
    *("agents", "pydantic_ai", "pydantic_graph", "inspect_ai", "opentelemetry"),
)


class _Framework(NamedTuple):
    # Of the classes of its agents and of its tools, as `package.Class`.
    agents: set[str]
    tools: set[str]
    module: str
    caller: str
    remedy: str


_LANGGRAPH = _Framework(
    {"langgraph.Pregel", "langgraph.StateGraph"},
    {"langchain_core.BaseTool", "langchain_core.RunnableWithFallbacks", "langgraph.ToolNode"},
    "with_langgraph",
    "LangGraphCaller",
    "langgraph 1.0 or later",
)
_OPENAI_AGENTS = _Framework(
    {"agents.Agent"}, {"agents.FunctionTool"}, "with_openai_agents", "OpenAiAgentsCaller", "a newer openai-agents"
)
_PYDANTIC_AI = _Framework(
    {"pydantic_ai.AbstractAgent"},
    {"pydantic_ai.Tool", "pydantic_ai.AbstractToolset", "pydantic_ai.RunContext"},
    "with_pydantic_ai",
    "PydanticAiCaller",
    "pydantic-ai 2.0 or later",
)
_INSPECT = _Framework(
    set(), {"inspect_ai.ToolDef", "inspect_ai.tool"}, "with_inspect", "InspectCaller", "a newer Inspect"
)
_FRAMEWORKS = (_LANGGRAPH, _OPENAI_AGENTS, _PYDANTIC_AI, _INSPECT)


def _kinds_of(value: object) -> set[str]:
    kinds = {f"{kind.__module__.partition('.')[0]}.{kind.__name__}" for kind in type(value).__mro__}
    if inspect.isfunction(value):
        # Inspect's tools are registered functions, and Pydantic AI's may be bare ones that take its context.
        if registered := getattr(value, "__registry_info__", None):
            kinds.add(f"inspect_ai.{registered.type}")
        annotations = " ".join(map(str, value.__annotations__.values()))
        if "RunContext[" in annotations or ".RunContext'" in annotations:
            kinds.add("pydantic_ai.RunContext")
    return kinds


def _members_of(module: ModuleType) -> object:
    """A module stands for its agents, else for its framework's tools, else for its functions."""
    members = {id(each): each for name, each in vars(module).items() if not name.startswith("_")}.values()
    for kinds in [*(each.agents for each in _FRAMEWORKS), *(each.tools for each in _FRAMEWORKS)]:
        if found := [each for each in members if _kinds_of(each) & kinds]:
            return found
    return module


def _framework_caller(tools: object, file: str) -> Caller | None:
    kinds = {kind for each in items_of(tools) for kind in _kinds_of(each)}
    framework = next((each for each in _FRAMEWORKS if kinds & (each.agents | each.tools)), None)
    if framework is None:
        return None
    try:
        module = importlib.import_module(f".{framework.module}", __package__)
    except ImportError as error:
        raise SetupError(f"{file}: --tools needs {framework.remedy} to run these tools ({error})") from None
    try:
        return cast(Caller, getattr(module, framework.caller)(tools, file))
    except Exception as error:
        raise SetupError(f"{file}: the framework refused these tools: {describe(error)}{place_of(error)}") from None


class _MadeForEachRun:
    """A lone function makes the tools from the run's context, unless the run calls that very function."""

    def __init__(self, make: Function, file: str) -> None:
        self._make, self._file = make, file
        self._caller: Caller | None = None

    def call(self, call: Call, run: Run) -> object:
        if self._caller is None and call.tool != getattr(self._make, "__name__", None):
            takes_context = inspect.signature(cast(Callable[[], object], self._make)).parameters
            try:
                tools = self._make(*([run.context] if takes_context and run.context is not None else []))
            except Exception as error:
                raise SetupError(f"{self._file}: making the tools failed: {describe(error)}{place_of(error)}") from None
            self._caller = caller_for(tools, None, self._file)
        return (self._caller or PlainCaller(self._make, None)).call(call, run)


def caller_for(tools: object, make_context: object, file: str) -> Caller:
    if caller := _framework_caller(_members_of(tools) if isinstance(tools, ModuleType) else tools, file):
        return caller
    if inspect.isfunction(tools):
        return _MadeForEachRun(tools, file)
    plain = PlainCaller(tools, make_context)
    if not plain.functions:
        raise SetupError(f"{file}: --tools found no tool there; name a list of tools, an agent, or a file of functions")
    return plain
