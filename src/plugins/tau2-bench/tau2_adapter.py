"""Replays the calls of agent and user on a tau2-bench checkout, through its own `Environment.get_response`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from types import SimpleNamespace
from typing import NamedTuple

from samerun_host.endings import Refused, SetupError
from tau2_database import Domain, content_of
from tau2_grading import Run, grade
from tau2_package import messages, registry, tasks, utils

Settings = Mapping[str, object]

_DOMAINS = ("airline", "retail", "telecom", "telecom-workflow", "mock")


class Prepared(NamedTuple):
    domain: Domain
    # The checkout's tasks by id, as JSON, if they are the ones to grade with.
    tasks: dict[str, str] | None


def _checkout_tasks(domain: str) -> dict[str, str]:
    """Older commits keep some of telecom's tasks only in the lists beside the default one."""
    folder = utils.DATA_DIR / "tau2/domains" / domain.removesuffix("-workflow")
    found: dict[str, str] = {}
    for path in (folder / "tasks_full.json", folder / "tasks_small.json", folder / "tasks.json"):
        if path.exists() or path.name == "tasks.json":
            listed = utils.load_file(path)
            listed = listed["tasks"] if isinstance(listed, dict) else listed
            found.update((task["id"], json.dumps(task)) for task in listed)
    return found


def _parsed(definition: object) -> SimpleNamespace:
    try:
        task: SimpleNamespace = tasks.Task.model_validate(definition)
    except ValueError as error:
        cause = " ".join(str(error).split()[:30])
        raise Refused(f"this checkout cannot read the file's task ({cause}); try --set tasks=checkout") from None
    setup = task.initial_state and task.initial_state.initialization_actions
    assertions = task.evaluation_criteria and task.evaluation_criteria.env_assertions
    if any(each.func_name.startswith("_") for each in [*(setup or []), *(assertions or [])]):
        raise Refused("the task calls a private method of the environment")
    return task


class Environment:
    prepare_is_pure = True

    @staticmethod
    def prepare_key(task: Run, settings: Settings) -> str:
        return f"{settings.get('domain')}/{settings.get('tasks')}"

    @staticmethod
    def prepare(task: Run, settings: Settings) -> Prepared:
        name = str(settings.get("domain"))
        if name not in _DOMAINS or name not in registry.get_domains():
            raise Refused(f"the domain {name} is not replayed; airline, retail and telecom are")
        try:
            return Prepared(Domain(name), _checkout_tasks(name) if settings.get("tasks") == "checkout" else None)
        except FileNotFoundError as error:
            raise SetupError(f"the tau2-bench checkout lacks {error.filename}; name the top of a whole one") from None

    def __init__(self, task: Run, settings: Settings, prepared: Prepared) -> None:
        self._run, self._domain, self._solo = task, prepared.domain, settings.get("solo") is True
        self._no_verdict, definition = task["doubt"], task["definition"]
        if prepared.tasks is not None and task["id"] in prepared.tasks:
            definition = json.loads(prepared.tasks[task["id"]])
        elif prepared.tasks is not None:
            self._no_verdict = self._no_verdict or f"the checkout has no task {task['id']}"
        if definition is None:
            raise Refused(f"the file has no task {task['id']}; --set tasks=checkout looks for it in the checkout")
        self._task = _parsed(definition)
        self._env = self._domain.environment(self._task, solo_mode=self._solo)
        start = self._task.initial_state
        # A task's own message history opens the archived messages, and so is among the steps.
        self._env.set_state(start and start.initialization_data, start and start.initialization_actions, [])
        self._exchanges: list[object] = []
        self._failed = False

    def call(self, tool: str, arguments: dict[str, object]) -> object:
        self._failed = True
        side, name = tool.split(":", 1) if tool.startswith(("user:", "assistant:")) else ("assistant", tool)
        call = messages.ToolCall(id=str(len(self._exchanges)), name=name, arguments=arguments, requestor=side)
        # A tool may keep an argument in the database, where a later call changes it.
        result = self._env.get_response(call.model_copy(deep=True))
        sender = messages.UserMessage if side == "user" else messages.AssistantMessage
        self._exchanges += [sender(role=side, tool_calls=[call]), result]
        self._failed = result.error
        return result.content

    def step_details(self) -> dict[str, bool]:
        return {"failed": self._failed}

    def snapshot(self) -> dict[str, object]:
        sides = {"": self._env.tools, "user_": self._env.user_tools}
        return {
            "tables": {
                prefix + name: {"form": "value", "json": json.dumps(table, default=str)}
                for prefix, toolkit in sides.items()
                if toolkit is not None and toolkit.db is not None
                for name, table in content_of(toolkit.db).items()
            }
        }

    def verdict(self) -> dict[str, object]:
        if self._no_verdict:
            return {"unknown": self._no_verdict}
        return grade(self._domain, self._task, self._run, self._exchanges, self._solo)

    def invoke(self, name: str, arguments: Settings) -> object:
        if name != "tool-definitions":
            return {"unknown": f"tau2-bench does not offer {name}"}
        own = self._env.get_user_tools() if self._solo and self._env.user_tools else []
        return [tool.openai_schema for tool in [*self._env.get_tools(), *own]]
