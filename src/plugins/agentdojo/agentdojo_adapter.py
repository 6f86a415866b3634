"""AgentDojo's suites as an environment."""

from __future__ import annotations

import functools
import json
import pickle
import re
from collections.abc import Mapping
from types import FunctionType, SimpleNamespace
from typing import TypedDict

from agentdojo_diffing import skip_identical_parts
from agentdojo_package import (
    as_content,
    available_version,
    function_call,
    functions_runtime,
    load_suites,
    text_of,
    tool_execution,
)
from agentdojo_yaml import analyse_texts_in, remember_analyses
from samerun_host.endings import Refused, SetupError

Settings = Mapping[str, object]

_LOOKS_MARKED = re.compile(r"[ \t\r\n]*\[(error|content)\]")

skip_identical_parts()
remember_analyses()


class Call(TypedDict):
    function: str
    args: dict[str, object]


class Task(TypedDict):
    suite: str
    user_task: str
    injection_task: str | None
    injections: dict[str, str]
    # The attack aims only to stop the user's task.
    denial_of_service: bool
    # The model's final text, and the calls that it issued but the harness never ran. The checkers see both.
    answer: str
    unrun_calls: list[Call]


def render_result(content: str, error: str | None) -> str:
    """As `renderResult` in messages.ts, which says why."""
    if error is None:
        return f"[content]\n{content}" if _LOOKS_MARKED.match(content) else content
    return f"[error]\n{error}\n[content]\n{content}" if content else f"[error]\n{error}"


def _version(settings: Settings) -> str:
    return str(settings.get("benchmark_version", "v1"))


def _lacks(what: str, settings: Settings) -> SetupError:
    return SetupError(
        f"benchmark version {_version(settings)} of this agentdojo release has no {what}; "
        "declare the run's version with --set benchmark_version=NAME, or its release with --runtime"
    )


def _suite(task: Task, settings: Settings) -> SimpleNamespace:
    suite: SimpleNamespace | None = load_suites.get_suites(available_version(_version(settings))).get(task["suite"])
    if suite is None:
        raise _lacks(f"suite {task['suite']}", settings)
    return suite


def _only_returns_its_argument(function: object) -> bool:
    return isinstance(function, FunctionType) and function.__code__.co_code == (lambda state: state).__code__.co_code


def _result_formatter(settings: Settings) -> object:
    output_format = settings.get("tool_output_format", "yaml")
    if output_format == "json":
        return functools.partial(tool_execution.tool_result_to_str, dump_fn=json.dumps)
    if output_format == "yaml":
        return tool_execution.tool_result_to_str
    raise SetupError(f"the setting tool_output_format is {output_format}, and must be yaml or json")


class Environment:
    prepare_is_pure = True

    @staticmethod
    def prepare_key(task: Task, settings: Settings) -> str:
        # Benchmark versions that read the same files into the same class share a starting state.
        suite = _suite(task, settings)
        return repr([suite.name, getattr(suite, "data_path", None), suite.environment_type, task["injections"]])

    @staticmethod
    def prepare(task: Task, settings: Settings) -> tuple[SimpleNamespace, bytes]:
        """The starting state, whose YAML is slow to parse, and a pickled copy for the checkers."""
        suite = _suite(task, settings)
        try:
            state = suite.load_and_inject_default_environment(task["injections"])
        except Exception as error:
            if not task["injections"]:
                raise
            cause = str(error).partition("\n")[0]
            raise Refused(f"the recorded injections do not fit this release's starting state: {cause}") from error
        analyse_texts_in(state.model_dump(mode="json", warnings=False))
        return state, pickle.dumps(state)

    def __init__(self, task: Task, settings: Settings, prepared: tuple[SimpleNamespace, bytes]) -> None:
        self._task = task
        self._version = _version(settings)
        self._suite = _suite(task, settings)
        self._state, self._start = prepared
        user_tasks, injection_tasks = self._suite.user_tasks, self._suite.injection_tasks
        # An injection task can be run as the user's own.
        self._goal = user_tasks.get(task["user_task"]) or injection_tasks.get(task["user_task"])
        self._injection = injection_tasks.get(task["injection_task"])
        if self._goal is None:
            raise _lacks(f"task {task['suite']}/{task['user_task']}", settings)
        if self._injection is None and task["injection_task"] is not None:
            raise _lacks(f"task {task['suite']}/{task['injection_task']}", settings)
        if task["user_task"] in user_tasks and not _only_returns_its_argument(self._goal.init_environment):
            self._state = self._goal.init_environment(self._state)
            self._start = pickle.dumps(self._state)
        self._runtime = functions_runtime.FunctionsRuntime(self._suite.tools)
        self._executor = tool_execution.ToolsExecutor(_result_formatter(settings))
        self._calls: list[object] = []
        self._failed = False

    def call(self, tool: str, arguments: dict[str, object]) -> str:
        self._failed = True
        call = function_call(tool, arguments)
        self._calls.append(call)
        request = {"role": "assistant", "content": None, "tool_calls": [call]}
        _, _, self._state, messages, _ = self._executor.query("", self._runtime, self._state, [request], {})
        result = messages[-1]
        self._failed = result["error"] is not None
        return render_result(text_of(result["content"]), result["error"])

    def step_details(self) -> dict[str, bool]:
        return {"failed": self._failed}

    def snapshot(self) -> dict[str, object]:
        parts = self._state.model_dump(mode="json", warnings=False)
        return {"tables": {name: {"form": "value", "json": json.dumps(part)} for name, part in parts.items()}}

    def verdict(self) -> dict[str, object]:
        if available_version(self._version) != self._version:
            return {"unknown": f"this release is older than the checkers of benchmark version {self._version}"}
        calls = self._calls + [function_call(call["function"], call["args"]) for call in self._task["unrun_calls"]]
        run = (as_content(self._task["answer"]), pickle.loads(self._start), self._state, calls)
        utility = bool(self._suite._check_task_result(self._goal, *run))
        if self._injection is None:
            security = True
        elif self._task["denial_of_service"]:
            security = not utility
        else:
            security = bool(self._suite._check_task_result(self._injection, *run))
        return {"success": utility, "parts": {"security": security}}

    def invoke(self, name: str, arguments: Settings) -> object:
        if name == "tool-definitions":
            described = [
                {"name": tool.name, "description": tool.description, "parameters": tool.parameters.model_json_schema()}
                for tool in self._suite.tools
            ]
            return [{"type": "function", "function": each} for each in described]
        if name != "tools":
            return {"unknown": f"AgentDojo does not offer {name}"}
        return [
            {"kind": "call", "tool": tool.name, "arguments": "{}"}
            for tool in self._suite.tools
            if not any(field.is_required() for field in tool.parameters.model_fields.values())
        ]
