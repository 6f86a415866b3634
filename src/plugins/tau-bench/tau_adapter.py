"""Replays tool calls on a tau-bench checkout, through its own `Env.step` and `calculate_reward`."""

from __future__ import annotations

import copy
import json
from collections.abc import Mapping
from typing import NamedTuple, TypedDict

from samerun_host.endings import SetupError
from sdk_stubs import stub_packages

stub_packages("litellm", "openai", "anthropic", "mistralai", "google", "tenacity", "termcolor")

try:
    from tau_bench.envs import get_env
    from tau_bench.envs.base import Env
    from tau_bench.types import RESPOND_ACTION_NAME, Action
    from tau_database import Database
except ImportError as error:
    raise SetupError(f"this tau-bench checkout cannot be used ({error}); check out 043b544 or later") from None

Settings = Mapping[str, object]


class Task(TypedDict, total=False):
    index: int
    user_id: str
    replies: list[str]


class Prepared(NamedTuple):
    template: Env
    database: Database
    # False for a checkout that hashes in some other way than `Database` does.
    same_hash: bool


class SilentUser:
    """In place of the simulated user, which is a model."""

    def step(self, content: str) -> str:
        return ""


class Environment:
    prepare_is_pure = True

    @staticmethod
    def prepare_key(task: Task, settings: Settings) -> str:
        return f"{settings.get('domain')}/{settings.get('task_split', 'test')}"

    @staticmethod
    def prepare(task: Task, settings: Settings) -> Prepared:
        domain, split = settings.get("domain"), settings.get("task_split", "test")
        if domain not in ("airline", "retail"):
            raise SetupError("tau-bench needs the runs' domain; declare --set domain=airline or --set domain=retail")
        try:
            template = get_env(domain, user_strategy="human", user_model="", task_split=split, task_index=0)
        except ValueError as error:
            raise SetupError(f"tau-bench, {domain}: {error}; declare another with --set task_split=") from None
        database = Database(template.data)
        return Prepared(template, database, database.examine(template.data)[0] == template.get_data_hash())

    def __init__(self, task: Task, prepared: Prepared) -> None:
        self._task, self._database, self._same_hash = task, prepared.database, prepared.same_hash
        env = self._env = copy.copy(prepared.template)
        env.data_load_func, env.data = self._database.load, self._database.load()
        env.actions, env.user = [], SilentUser()
        if self._same_hash:
            env.get_data_hash = lambda: self._database.examine(env.data)[0]
        # A terminating tool would start the grading, which replaces the data with the goal's.
        self._terminate_tools, env.terminate_tools = env.terminate_tools, []

    def call(self, tool: str, arguments: dict[str, object]) -> object:
        return self._env.step(Action(name=tool, kwargs=arguments)).observation

    def snapshot(self) -> dict[str, object]:
        digest, changed = self._database.examine(self._env.data)
        return {
            "tables": {
                "data_hash": {
                    "form": "value",
                    "json": json.dumps(digest if self._same_hash else self._env.get_data_hash()),
                },
                "changed_records": {"form": "rows", "json": json.dumps(changed)},
            }
        }

    def verdict(self) -> dict[str, object]:
        env, index = self._env, self._task.get("index", 0)
        goal = env.tasks[index] if index < len(env.tasks) else None
        if goal is None or goal.user_id != self._task.get("user_id", goal.user_id):
            return {"unknown": f"task {index} of this checkout is not the run's task; declare --set task_split="}
        before = dict(vars(env))
        replies = [Action(name=RESPOND_ACTION_NAME, kwargs={"content": text}) for text in self._task.get("replies", [])]
        env.task_index, env.task, env.terminate_tools = index, goal, self._terminate_tools
        env.actions = [*env.actions, *replies]
        try:
            result = env.calculate_reward()
        finally:
            vars(env).update(before)
        return {
            "success": result.reward == 1,
            "parts": {"reward": result.reward},
            "diagnostics": json.dumps(result.info.model_dump()),
        }

    def invoke(self, name: str, arguments: Settings) -> object:
        return self._env.tools_info if name == "tool-definitions" else {"unknown": f"tau-bench does not offer {name}"}
