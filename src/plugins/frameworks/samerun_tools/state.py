"""The state of tools that do not say what their state is: the variables that they change."""

from __future__ import annotations

import contextlib
import datetime
import enum
import numbers
import pathlib
import sys
import uuid
from collections import deque
from collections.abc import Iterator, Mapping
from types import ModuleType

from samerun_host.reads import is_installed, is_library
from samerun_host.state import exact_json

from .caller import Run

_SCALARS = (type(None), str, bytes, numbers.Number, datetime.date, datetime.time, datetime.timedelta)
_NAMES = (enum.Enum, uuid.UUID, pathlib.PurePath)
_DEEPEST = 4

Variables = Iterator[tuple[str, object]]


def _is_users_module(module: object) -> bool:
    path = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(path, str) and not is_library(path) and not is_installed(path)


def users_modules() -> list[ModuleType]:
    return [module for _, module in sorted(sys.modules.items()) if _is_users_module(module)]


def _fields(value: object) -> dict[str, object]:
    slots = [name for kind in type(value).__mro__ for name in vars(kind).get("__slots__", ())]
    fields = {**getattr(value, "__dict__", {}), **{name: getattr(value, name, None) for name in slots}}
    return {name: each for name, each in fields.items() if not name.startswith("__")}


class InferredState:
    def __init__(self, run: Run, modules: list[ModuleType]) -> None:
        self._run = run
        self._modules = modules
        self._module_names = {module.__name__ for module in modules}
        self._at_start = {name: self._json_of(value) for name, value in self._variables()}

    def tables(self) -> dict[str, object]:
        """A variable counts only once a call has changed it, so that a new constant or setting is no change."""
        now = ((name, self._json_of(value)) for name, value in self._variables())
        return {
            name: {"form": "value", "json": json} for name, json in now if json not in (None, self._at_start.get(name))
        }

    def _is_users(self, value: object) -> bool:
        return type(value).__module__ in self._module_names and not isinstance(value, (*_SCALARS, *_NAMES))

    def _is_data(self, value: object) -> bool:
        if isinstance(value, dict):
            return all(map(self._is_data, value.values()))
        if isinstance(value, (list, tuple, set, frozenset, deque)):
            return all(map(self._is_data, value))
        if self._is_users(value):
            return all(map(self._is_data, _fields(value).values()))
        return isinstance(value, (*_SCALARS, *_NAMES))

    def _json_of(self, value: object) -> str | None:
        """None for what is not plain data, such as a client or a list of tools."""
        with contextlib.suppress(TypeError, RecursionError):
            return exact_json(value) if self._is_data(value) else None
        return None

    def _variables(self) -> Variables:
        seen: set[int] = set()

        def within(name: str, value: object, depth: int) -> Variables:
            if not isinstance(value, (*_SCALARS, *_NAMES)):
                if id(value) in seen:
                    return
                seen.add(id(value))
            is_container = isinstance(value, (dict, list, tuple, set, deque))
            if depth == 0 and isinstance(value, Mapping):
                members = dict(value)
            elif depth == 0 and isinstance(value, tuple) and hasattr(value, "_asdict"):
                members = value._asdict()
            elif depth < _DEEPEST and isinstance(value, type) and value.__module__ in self._module_names:
                members = {key: each for key, each in vars(value).items() if not key.startswith("__")}
            elif depth < _DEEPEST and not is_container and (depth == 0 or self._is_users(value)):
                members = _fields(value)
            else:
                members = {}
            if not members:
                yield name, value
            for key, member in members.items():
                yield from within(f"{name}.{key}", member, depth + 1)

        yield from within("context", self._run.context, 0)
        yield from ((name, value) for name, value in self._run.kept.items() if value)
        for module in self._modules:
            yield from within(module.__name__, module, 0)
