"""Writes an environment's values as JSON in which values that differ never look the same."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import json
import os
import uuid
from collections.abc import Iterable, Mapping, Set
from numbers import Number

_PLAIN = (str, int, float, bool, type(None))
_SHOWN_WHOLE = (Number, uuid.UUID, datetime.date, datetime.time, datetime.timedelta, enum.Enum, os.PathLike, range)


def _sorted(items: Iterable[object]) -> list[object]:
    return sorted((_encode(item) for item in items), key=lambda item: json.dumps(item, sort_keys=True))


def _encode_mapping(value: Mapping[object, object]) -> object:
    if all(type(key) is str and not key.startswith("$") for key in value):
        return {key: _encode(item) for key, item in value.items()}
    return {"$map": _sorted(value.items())}


def _content(value: object) -> object:
    if isinstance(value, _SHOWN_WHOLE):
        return repr(value)
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "dtype") and hasattr(value, "shape") and hasattr(value, "tolist"):
        return {"dtype": str(value.dtype), "shape": list(value.shape), "items": _encode(value.tolist())}
    for method in ("model_dump", "tolist", "to_dict"):
        if hasattr(value, method):
            return _encode(getattr(value, method)())
    if dataclasses.is_dataclass(value):
        return {field.name: _encode(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if hasattr(value, "__len__") and isinstance(value, Iterable):
        items = [_encode(item) for item in value]
        # Iterating over a container of the user's own may give only its keys.
        return {"items": items, "fields": _encode(vars(value))} if getattr(value, "__dict__", None) else items
    if getattr(value, "__dict__", None) and not hasattr(value, "__slots__"):
        return _encode(vars(value))
    raise TypeError(f"a {type(value).__name__} cannot be written as data")


def _encode(value: object) -> object:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, (list, tuple)):
        return [_encode(item) for item in value]
    if isinstance(value, Mapping):
        return _encode_mapping(value)
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"$blob": value.hex()}
    if isinstance(value, Set):
        return {"$set": _sorted(value)}
    return {f"${type(value).__name__}": _content(value)}


def exact_json(value: object) -> str:
    return json.dumps(_encode(value), separators=(",", ":"))


def _printable(value: object) -> object:
    """What stands in JSON for a value that has no form there. NumPy's own text leaves out an array's middle."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def as_output(value: object) -> str:
    """A tool's result as the text that an agent would have seen."""
    return value if isinstance(value, str) else json.dumps(value, default=_printable)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
