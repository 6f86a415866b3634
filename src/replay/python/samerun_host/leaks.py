"""The inspections that look for state which one case leaves to the next."""

from __future__ import annotations

import copy
import itertools
import random
from collections import deque
from collections.abc import Callable, Iterator

from .lasting import Slot

_DEEPEST = 4
_WIDEST = 50
_CONTAINERS = (list, dict, set, deque)
_SHOWN_WHOLE = (str, bytes, int, float, type(None), itertools.count)

# By name: how a slot looked, and a copy of its value.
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
