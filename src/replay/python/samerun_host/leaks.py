"""Finds state that one case leaves to the next: in module globals, class attributes, default arguments and closures."""

from __future__ import annotations

import contextlib
import copy
import functools
import itertools
import linecache
import random
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType

from .reads import is_installed, is_library, short_path


@dataclass
class Slot:
    """A variable that outlasts a case."""

    name: str
    kind: str
    value: object
    file: str
    # The line is the first one from `first_line` on that assigns to `variable`.
    first_line: int
    variable: str | None = None
    assign: Callable[[object], None] | None = None

    def line(self) -> int | None:
        """None for a name that is only imported here."""
        if self.variable is None:
            return self.first_line
        assignment = re.compile(rf"\s*{re.escape(self.variable)}\s*[:=]|\s*def {re.escape(self.variable)}\b")
        lines = enumerate(linecache.getlines(self.file), 1)
        return next((at for at, line in lines if at >= self.first_line and assignment.match(line)), None)

    def describe(self) -> dict[str, object]:
        where = f"{short_path(self.file)}:{self.line() or self.first_line}"
        return {"name": self.name, "kind": self.kind, "where": where}


def _of_function(function: FunctionType) -> Iterator[Slot]:
    code, positional = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[: code.co_argcount]
    place = (code.co_filename, code.co_firstlineno)
    for name, value in {**dict(zip(reversed(names), reversed(positional))), **(function.__kwdefaults__ or {})}.items():
        yield Slot(f"{function.__qualname__}({name})", "default argument", value, *place)
    for name, cell in zip(code.co_freevars, function.__closure__ or ()):
        with contextlib.suppress(ValueError):
            assign = functools.partial(setattr, cell, "cell_contents")
            yield Slot(f"{name} of {function.__qualname__}", "closure", cell.cell_contents, *place, assign=assign)


def _line_of_class(file: str, name: str) -> int:
    start = re.compile(rf"\s*class {re.escape(name)}\b")
    return next((at for at, line in enumerate(linecache.getlines(file), 1) if start.match(line)), 1)


def _of_namespace(owner: ModuleType | type, module: str, file: str) -> Iterator[Slot]:
    is_class = isinstance(owner, type)
    first_line = _line_of_class(file, owner.__name__) if is_class else 1
    for name, member in list(vars(owner).items()):
        value = member.__func__ if type(member) in (staticmethod, classmethod) else member
        if isinstance(value, FunctionType):
            while isinstance(inner := vars(value).get("__wrapped__"), FunctionType):
                value = inner
            if value.__module__ == module:
                yield from _of_function(value)
        elif isinstance(value, type):
            if value.__module__ == module and not is_class:
                yield from _of_namespace(value, module, file)
        elif not name.startswith("__") and not isinstance(value, ModuleType):
            kind = "class attribute" if is_class else "module global"
            assign = functools.partial(setattr, owner, name)
            yield Slot(f"{owner.__name__}.{name}", kind, value, file, first_line, name, assign)


def lasting_slots(instance: object, packages: list[str]) -> list[Slot]:
    """Of the environment's own modules, the named packages, and the packages whose objects the instance holds."""
    held = {type(value).__module__.partition(".")[0] for value in getattr(instance, "__dict__", {}).values()}
    slots: list[Slot] = []
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__")
        if not isinstance(file, str) or is_library(file):
            continue
        if not is_installed(file) or name.partition(".")[0] in {*packages, *held}:
            slots += _of_namespace(module, name, file)
    return slots


_DEEPEST = 4
_WIDEST = 50
_CONTAINERS = (list, dict, set, deque)
_SHOWN_WHOLE = (str, bytes, int, float, type(None), itertools.count)

# For each slot's name, a text that describes its earlier value, and a copy of that value.
_remembered: dict[str, tuple[str, object]] = {}
_UNCOPIED = object()


def _members(value: object) -> list[tuple[object, object]]:
    if isinstance(value, dict):
        return list(itertools.islice(reversed(dict.items(value)), _WIDEST))
    if isinstance(value, (list, tuple, set, deque)):
        return list(enumerate(list(value)[-_WIDEST:]))
    if callable(value) or type(value).__module__ in ("logging", "typing"):
        return []
    return list(getattr(value, "__dict__", {}).items())[:_WIDEST]


def _look(value: object, depth: int = _DEEPEST) -> str:
    """A text that changes when the value does, as far as a bounded look can tell."""
    if isinstance(value, _SHOWN_WHOLE):
        return repr(value)
    if type(value) is random.Random:
        return str(hash(value.getstate()[1]))
    if type(value).__name__ == "_lru_cache_wrapper":
        return str(value.cache_info().currsize)  # type: ignore[attr-defined]
    size = len(value) if isinstance(value, _CONTAINERS) else 0
    members = [(_look(key, 0), _look(member, depth - 1)) for key, member in _members(value)] if depth else []
    return f"{type(value).__name__} {size} {hash(tuple(members))}"


def _remember(slots: list[Slot], _: str | None) -> None:
    for slot in slots:
        try:
            kept = copy.deepcopy(slot.value) if isinstance(slot.value, _CONTAINERS + _SHOWN_WHOLE) else _UNCOPIED
        except Exception:
            kept = _UNCOPIED
        _remembered[slot.name] = (_look(slot.value), kept)


def _changed(slots: list[Slot], _: str | None) -> object:
    """The slots that are not as they were remembered. An object that is imported elsewhere counts once."""
    changed = [slot for slot in slots if slot.name in _remembered and _remembered[slot.name][0] != _look(slot.value)]
    defined = {id(slot.value) for slot in changed if slot.line() is not None}
    return [slot.describe() for slot in changed if slot.line() is not None or id(slot.value) not in defined]


def _reset(slots: list[Slot], name: str | None) -> bool:
    """Gives a slot its remembered value again, if that can be done."""
    slot = next((each for each in slots if each.name == name), None)
    kept = _remembered.get(name or "", ("", _UNCOPIED))[1]
    if slot is None or kept is _UNCOPIED:
        return False
    value = slot.value
    if isinstance(value, _CONTAINERS) and type(value) is type(kept):
        value.clear()
        getattr(value, "extend" if isinstance(value, (list, deque)) else "update")(kept)
    elif slot.assign is not None:
        slot.assign(kept)
    return isinstance(value, _CONTAINERS) or slot.assign is not None


def _fillable(slot: Slot) -> Iterator[tuple[str, object]]:
    """Containers that are there to be filled. One that holds data from the start is more likely a constant."""
    nested = [(f"{slot.name}[{key!r}]", value) for key, value in _members(slot.value)]
    for name, value in [(slot.name, slot.value), *nested]:
        if isinstance(value, _CONTAINERS) and (not value or (slot.kind == "default argument" and value is slot.value)):
            yield name, value


def _plant(slots: list[Slot], only: str | None) -> object:
    """Puts a marker of its own into each such container, or into the one that is named."""
    planted: dict[int, dict[str, object]] = {}
    for slot in slots:
        for name, value in _fillable(slot):
            if only not in (None, name) or id(value) in planted:
                continue
            marker = f"samerun_planted_{len(planted)}_"
            planted[id(value)] = {**slot.describe(), "name": name, "marker": marker}
            if isinstance(value, dict):
                value[marker] = marker
            else:
                getattr(value, "add" if isinstance(value, set) else "append")(marker)
    return list(planted.values())


INSPECTIONS: dict[str, Callable[[list[Slot], str | None], object]] = {
    "remember": _remember,
    "changed": _changed,
    "reset": _reset,
    "plant": _plant,
}
