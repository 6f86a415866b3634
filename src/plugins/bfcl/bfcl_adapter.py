"""BFCL's multi-turn backends as an environment. Each step is one call string."""

from __future__ import annotations

import copy
import inspect
import json
from collections.abc import Mapping
from typing import TypedDict, cast

from bfcl_calls import call_string, named_call, tool_schemas
from bfcl_decoding import (
    Calls,
    NeedsClient,
    as_identifier,
    decode_replies,
    handler_model_name,
    native_decoder,
    standard_decoder,
)
from bfcl_eval_guard import is_backend, surfacing_refusals
from bfcl_logging import logged_state
from bfcl_package import Case, executor, find_case, load_category
from bfcl_scoring import score
from samerun_host.endings import Refused


class NamedCall(TypedDict):
    tool: str
    arguments: dict[str, object]


class _RequiredTask(TypedDict):
    id: str
    model: str


class Task(_RequiredTask, total=False):
    # The model's raw replies by turn, or the message of a failed inference.
    replies: list[list[object]] | str
    # The calls that the run made, where it has a log. Only a branch has some that are no strings.
    calls: list[list[list[str | NamedCall] | None]]
    # The replies have the standard function-calling shape.
    standard: bool


def _category(task: Task) -> str:
    return task["id"].rsplit("_", 1)[0]


def _as_string(call: str | NamedCall) -> str:
    return call if isinstance(call, str) else call_string(call["tool"], call["arguments"])


def _public(backend: object) -> dict[str, object]:
    return {name: value for name, value in vars(backend).items() if not name.startswith("_")}


def _held_backends() -> dict[str, object]:
    """The executor keeps its instances in its module's globals, for good."""
    return {name: value for name, value in vars(executor).items() if is_backend(value)}


class Environment:
    prepare_is_pure = True

    @staticmethod
    def prepare_key(task: Task, settings: Mapping[str, object]) -> str:
        return _category(task)

    @staticmethod
    def prepare(task: Task, settings: Mapping[str, object]) -> dict[str, Case]:
        return load_category(_category(task))

    def __init__(self, task: Task, settings: Mapping[str, object], prepared: dict[str, Case]) -> None:
        self._task = task
        self._case = find_case(prepared, task["id"])
        self._model = str(settings.get("model", task["model"]))
        self._instance_prefix = as_identifier(handler_model_name(self._model))
        self._failed = False
        self._start_afresh()

    def execute(self, code: str) -> str:
        [output] = self._run([code])
        self._failed = output.startswith("Error during execution:")
        return output

    def call(self, tool: str, arguments: dict[str, object]) -> str:
        return self.execute(call_string(tool, arguments))

    def step_details(self) -> dict[str, bool]:
        return {"failed": self._failed}

    def snapshot(self) -> dict[str, object]:
        tables = {
            name: {"form": "value", "json": logged_state(_public(backend))}
            for name, backend in self._backends.items()
            if name not in executor.STATELESS_CLASSES
        }
        return {"tables": tables}

    def decode(self) -> str | dict[str, str]:
        decoder, replies = native_decoder(self._model), self._task.get("replies")
        if not isinstance(replies, list):
            return {"unknown": "the row has no replies by turn"}
        if decoder is None:
            return {"unknown": f"this release has no handler for {self._model}; name one with --set model=NAME"}
        try:
            return json.dumps(decode_replies(decoder, replies), default=repr)
        except (Refused, NeedsClient) as error:
            return {"unknown": str(error)}

    def verdict(self) -> dict[str, object]:
        try:
            calls = self._calls_to_grade()
            if calls is None:
                return {"unknown": "the row has no log, and no decoder is known for its replies"}
            return score(self._case, calls, as_identifier(self._model), _category(self._task))
        except (Refused, NeedsClient) as error:
            return {"unknown": str(error)}

    def invoke(self, name: str, arguments: Mapping[str, object]) -> object:
        if name == "tools":
            return [{"kind": "cell", "tool": tool, "code": f"{tool}()"} for tool in self._tools_without_arguments()]
        if name == "tool-definitions":
            return tool_schemas(self._backends.values())
        if name == "cells-as-calls":
            return [named_call(code, self._backends.values()) for code in cast(list[str], arguments["cells"])]
        if name == "restore" and arguments.get("how") == "full-copy":
            vars(executor).update(copy.deepcopy(_held_backends()))
        elif name == "restore" and arguments.get("how") == "public-state":
            self._rebuild_from_public_state()
        else:
            return {"unknown": f"BFCL does not offer {name} with {json.dumps(arguments)}"}
        self._run([])
        return True

    def _run(self, calls: list[str]) -> list[str]:
        category = _category(self._task)
        with surfacing_refusals():
            outputs, backends = executor.execute_multi_turn_func_call(
                calls,
                self._case.entry.get("initial_config", {}),
                self._case.classes,
                self._instance_prefix,
                self._task["id"],
                long_context="long_context" in category or "composite" in category,
            )
        self._backends: dict[str, object] = backends
        return list(outputs)

    def _start_afresh(self) -> None:
        for name in _held_backends():
            del vars(executor)[name]
        self._run([])

    def _calls_to_grade(self) -> Calls | str | None:
        replies = self._task.get("replies")
        if isinstance(replies, str):
            return replies
        if "calls" in self._task:
            return [
                [None if reply is None else [_as_string(call) for call in reply] for reply in turn]
                for turn in self._task["calls"]
            ]
        decoder = native_decoder(self._model) or (standard_decoder if self._task.get("standard") else None)
        return decode_replies(decoder, replies) if decoder and replies is not None else None

    def _tools_without_arguments(self) -> list[str]:
        return [
            name
            for backend in self._backends.values()
            for name, method in inspect.getmembers(backend, inspect.ismethod)
            if not name.startswith("_")
            and all(each.default is not each.empty for each in inspect.signature(method).parameters.values())
        ]

    def _rebuild_from_public_state(self) -> None:
        saved = {name: copy.deepcopy(_public(backend)) for name, backend in self._backends.items()}
        self._start_afresh()
        for name, backend in self._backends.items():
            # A private attribute that starts as a public object, as the working folder does, follows that object.
            aliases = {
                private: saved[name][public]
                for private, value in vars(backend).items()
                for public, start in _public(backend).items()
                if private.startswith("_") and value is start and is_backend(value)
            }
            vars(backend).update(saved[name], **aliases)
