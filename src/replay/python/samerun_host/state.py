"""Writes an environment's state as JSON in which values that differ never look the same.

One rule covers every object. It is written as its usual view (a dict's items, a dataclass's fields, what `to_dict`
gives), followed by each attribute that the view does not show. Content that lives in C is written as `pickle` would
take it, and a value that cannot hand it over is refused.

Stored fingerprints depend on the views, so a value with nothing to add must keep its form.
"""

from __future__ import annotations

import array
import dataclasses
import datetime
import enum
import functools
import json
import os
import struct
import sys
import typing
import uuid
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Set, Sized
from numbers import Number
from types import FunctionType, MemberDescriptorType, ModuleType, SimpleNamespace

from .reads import is_installed, is_library

Attributes = dict[str, object]

_PLAIN = frozenset({str, int, float, bool, type(None)})
_SHOWN_BY_REPR = (Number, uuid.UUID, datetime.date, datetime.time, datetime.timedelta, os.PathLike, range)
_DUMP_METHODS = ("model_dump", "tolist", "to_dict")
# Objects carry these for their own working. They hold no data, and a logger leads to the whole process.
_EQUIPMENT = {("_thread", "lock"), ("_thread", "RLock"), ("logging", "Logger"), ("logging", "RootLogger")}
_INFERRED_DTYPES = ("int64", "float64", "bool", "object", "str", "datetime64", "timedelta64")
# In a dense graph of objects, the paths that lead back grow faster than any timeout.
_MOST_CYCLES = 100_000

_Fact = typing.TypeVar("_Fact")


def _for_each_class(find: Callable[[type], _Fact]) -> Callable[[type], _Fact]:
    return functools.cache(find)


@_for_each_class
def _is_users(cls: type) -> bool:
    """Whether the class is the environment's own, and not Python's or an installed package's."""
    module = sys.modules.get(cls.__module__)
    file = getattr(module, "__file__", None)
    return module is None or (isinstance(file, str) and not is_library(file) and not is_installed(file))


def _definer(cls: type, name: str) -> type:
    return next(base for base in cls.__mro__ if name in vars(base))


@_for_each_class
def _slots(cls: type) -> list[tuple[str, MemberDescriptorType]]:
    members = (member for base in cls.__mro__ if "__slots__" in vars(base) for member in vars(base).items())
    return [(name, member) for name, member in members if isinstance(member, MemberDescriptorType)]


@_for_each_class
def _has_native_content(cls: type) -> bool:
    """Whether instances are larger than their attributes need, which is how `pickle` tells too."""
    pointers = len(_slots(cls)) + (cls.__dictoffset__ > 0) + (cls.__weakrefoffset__ > 0)
    return cls.__itemsize__ > 0 or cls.__basicsize__ > object.__basicsize__ + pointers * struct.calcsize("P")


@_for_each_class
def _descriptors(cls: type) -> dict[str, object]:
    """The properties and other data descriptors that the user wrote."""
    members = (member for base in cls.__mro__ if _is_users(base) for member in vars(base).items())
    return {
        name: member
        for name, member in members
        if type(member) is property or (_is_users(type(member)) and hasattr(type(member), "__set__"))
    }


def _plain_name(name: object) -> str:
    """One spelling for `_order_id`, `order_id` and `orderId`."""
    return str(name).replace("_", "").lower()


def _attributes(value: object) -> Attributes:
    cls = type(value)
    found: Attributes = dict(vars(value)) if cls.__dictoffset__ else {}
    for name, slot in _slots(cls):
        try:
            found[name] = slot.__get__(value)
        except AttributeError:
            continue
    if "__pydantic_fields_set__" in found:
        del found["__pydantic_fields_set__"]
        for name in ("__pydantic_extra__", "__pydantic_private__"):
            found.update(typing.cast("Attributes | None", found.pop(name, None)) or {})
    found.pop("__orig_class__", None)
    stores_nothing = not found and not _has_native_content(cls)
    for name, descriptor in _descriptors(cls).items():
        # A descriptor may keep its values outside the instance. A property seldom does, unless nothing else is there.
        is_elsewhere = (
            stores_nothing if type(descriptor) is property else _plain_name(name) not in map(_plain_name, found)
        )
        if is_elsewhere and hasattr(value, name):
            found[name] = getattr(value, name)
    return {
        name: each for name, each in found.items() if (type(each).__module__, type(each).__name__) not in _EQUIPMENT
    }


def _fields(cls: object) -> dict[str, object]:
    """The declared type of each field of a pydantic model or a dataclass."""
    if not isinstance(cls, type):
        return {}
    if dataclasses.is_dataclass(cls):
        return {field.name: field.type for field in dataclasses.fields(cls)}
    return {name: field.annotation for name, field in getattr(cls, "model_fields", {}).items()}


def _named_in(annotation: object) -> Iterator[object]:
    yield annotation
    for argument in typing.get_args(annotation):
        yield from _named_in(argument)


def _settles_class(annotation: object, cls: type) -> bool:
    """Whether a field's declared type and the fields of its value tell the value's class, which a dump leaves out."""
    named = list(_named_in(annotation))
    if annotation is None or any(isinstance(each, str) for each in named):
        return True
    return cls in named and not any(each is not cls and _fields(each) == _fields(cls) != {} for each in named)


def _library_of(value: object) -> str | None:
    """pandas and NumPy's masked arrays keep caches among their attributes, so they are asked for their content."""
    modules = [f"{base.__module__}." for base in type(value).__mro__]
    return next((name for name in ("pandas.", "numpy.ma.") if any(each.startswith(name) for each in modules)), None)


def _array_attributes(value: object, library: str) -> Attributes:
    """What `tolist` and `to_dict` leave out of such an array or frame, unless it is the default."""
    table = typing.cast(SimpleNamespace, value)
    internal = getattr(value, "_internal_names_set", None)
    found = {
        name: member
        for name, member in _attributes(value).items()
        if (name not in {*internal, "_attrs", "_name"} if internal else not name.startswith("_"))
    }
    if library == "numpy.ma.":
        return {**found, "data": table.data} if sys.modules["numpy.ma"].is_masked(value) else found
    if hasattr(type(value), "columns"):
        return {**found, **_frame_attributes(table)}
    if hasattr(table.dtype, "categories"):
        found["categories"] = [table.dtype.categories, table.dtype.ordered]
    if hasattr(type(value), "names") and _is_named(table):
        found["names"] = list(table.names)
    if hasattr(type(value), "attrs"):
        if _is_named(table.index) or table.index.tolist() != list(range(table.size)):
            found["index"] = table.index
        found.update(
            {name: each for name, each in (("name", table.name), ("attrs", table.attrs or None)) if each is not None}
        )
    return found


def _is_named(index: SimpleNamespace) -> bool:
    return any(name is not None for name in index.names)


def _frame_attributes(frame: SimpleNamespace) -> Attributes:
    found: Attributes = {"attrs": frame.attrs} if frame.attrs else {}
    index, columns = frame.index, frame.columns
    if _is_named(index) or not index.is_monotonic_increasing or (columns.empty and not index.empty):
        found["index"] = index
    if _is_named(columns):
        found["columns"] = columns
    # `to_dict` keeps one value for each pair of labels.
    labels_repeat = not index.is_unique or not columns.is_unique
    if labels_repeat or not all(str(dtype).startswith(_INFERRED_DTYPES) for dtype in frame.dtypes):
        found["series"] = [series for _, series in frame.items()]
    return found


def _captured(factory: object) -> list[object]:
    """The data that a defaultdict's factory holds. A class or a plain function is code, and holds none."""
    if not isinstance(factory, FunctionType):
        return [] if factory is None or isinstance(factory, type) else [factory]
    held = [*(cell.cell_contents for cell in factory.__closure__ or ()), *(factory.__defaults__ or ())]
    return [each for each in held if not isinstance(each, (type, FunctionType))]


def _reduced(value: object) -> object:
    """What `pickle` would take. The user's own `__reduce__` is passed over, since it may leave things out."""
    methods = (
        vars(base).get(name)
        for base in type(value).__mro__[:-1]
        if not _is_users(base)
        for name in ("__reduce_ex__", "__reduce__")
    )
    method = next((each for each in methods if each is not None), object.__reduce_ex__)
    protocol = [4] if method.__name__ == "__reduce_ex__" else []
    try:
        parts = method(value, *protocol)
    except Exception:
        raise TypeError(f"a {type(value).__name__} cannot be written as data") from None
    if isinstance(parts, str):
        return parts
    # The first part is the code that builds the value. The fourth and the fifth are iterators.
    return [*parts[1:3], *(list(items or ()) for items in parts[3:5])]


def _code_name(value: type | FunctionType) -> str:
    if isinstance(value, FunctionType) and ("<" in value.__qualname__ or value.__closure__):
        raise TypeError(f"the function {value.__qualname__} cannot be written as data")
    return f"{value.__module__}.{value.__qualname__}"


def _member_text(member: enum.Enum) -> str:
    """An enum's member is known by its name, which a `__repr__` of the user's may leave out."""
    text = repr(member)
    is_ambiguous = _is_users(_definer(type(member), "__repr__")) and [*map(repr, type(member))].count(text) != 1
    return f"{text} {member.name} {member.value!r}" if is_ambiguous else text


class _Encoder:
    def __init__(self) -> None:
        self._depth_of: dict[int, int] = {}
        self._cycles = 0

    def encode(self, value: object) -> object:
        cls = type(value)
        if cls in _PLAIN:
            return value
        if type(value) is list or type(value) is tuple:
            return [self.encode(item) for item in value]
        if type(value) is dict:
            return self._mapping(value.items())
        if id(value) in self._depth_of:
            self._cycles += 1
            if self._cycles > _MOST_CYCLES:
                raise TypeError(f"a {cls.__name__} is part of too many cycles to be written as data")
            return {"$cycle": len(self._depth_of) - self._depth_of[id(value)]}
        self._depth_of[id(value)] = len(self._depth_of)
        view, unshown = self._container(value) or self._object(value)
        whole = {"$view": view, "$attributes": self.encode(unshown)} if unshown else view
        del self._depth_of[id(value)]
        return whole

    def _sorted(self, items: Iterable[object]) -> list[object]:
        return sorted(map(self.encode, items), key=lambda item: json.dumps(item, sort_keys=True))

    def _mapping(self, items: Iterable[tuple[object, object]]) -> object:
        pairs = list(items)
        if all(type(key) is str and not key.startswith("$") for key, _ in pairs) and len(dict(pairs)) == len(pairs):
            return {key: self.encode(item) for key, item in pairs}
        return {"$map": self._sorted(pairs)}

    def _container(self, value: object) -> tuple[object, Attributes] | None:
        """Reads a built-in container past any methods of its subclass, which may show only a part."""
        if isinstance(value, (list, tuple)):
            items = list(list.__iter__(value) if isinstance(value, list) else tuple.__iter__(value))
            return self.encode(items), _attributes(value)
        if isinstance(value, Mapping):
            pairs = list(dict.items(value) if isinstance(value, dict) else value.items())
            unshown = self._unshown(value, dict(pairs))
            if isinstance(value, defaultdict) and (captured := _captured(value.default_factory)):
                unshown["default_factory"] = captured
            return self._mapping(pairs), unshown
        if isinstance(value, (bytes, bytearray, memoryview)):
            return {"$blob": value.hex()}, _attributes(value)
        if isinstance(value, Set):
            return {"$set": self._sorted(value)}, {} if isinstance(value, MappingView) else self._unshown(
                value, list(value)
            )
        return None

    def _object(self, value: object) -> tuple[object, Attributes]:
        view, unshown = self._view(value)
        return {f"${type(value).__name__}": self.encode(view)}, unshown

    def _view(self, value: object) -> tuple[object, Attributes]:
        """An object's usual view, and the attributes that it does not show."""
        cls = type(value)
        if cls is object or isinstance(value, ModuleType):
            raise TypeError(f"a bare {cls.__name__} cannot be written as data")
        if isinstance(value, (type, FunctionType)):
            return _code_name(value), {}
        if isinstance(value, enum.Enum):
            return _member_text(value), {}
        if (
            isinstance(value, _SHOWN_BY_REPR)
            and (shower := _definer(cls, "__repr__")) is not object
            and not _is_users(shower)
        ):
            inherited = dict(_slots(shower))
            unshown = {name: each for name, each in _attributes(value).items() if name not in inherited}
            zone = getattr(value, "tzinfo", None)
            if isinstance(value, (datetime.datetime, datetime.time)) and _is_users(type(zone)):
                naive = value.replace(tzinfo=None)
                return repr(naive), {**unshown, "tzinfo": zone, "offset": value.utcoffset()}
            return repr(value), unshown
        if isinstance(value, str):
            return str.__str__(value), _attributes(value)
        if (dumped := self._dump(value)) is not None:
            return dumped
        if dataclasses.is_dataclass(value):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return fields, {**self._unshown(value, fields), **self._native(value)}
        if isinstance(value, deque):
            bound: Attributes = {} if value.maxlen is None else {"maxlen": value.maxlen}
            return list(deque.__iter__(value)), {**_attributes(value), **bound}
        if isinstance(value, MappingView) and isinstance(value, Iterable):
            return list(value), {}
        if isinstance(value, Sized) and isinstance(value, Iterable):
            # Iterating over a container of the user's own may give only its keys.
            items = list(value)
            if getattr(value, "__dict__", None):
                return {"items": items, "fields": _attributes(value)}, self._native(value)
            return items, {**self._unshown(value, items), **self._native(value)}
        return _attributes(value), self._native(value)

    def _dump(self, value: object) -> tuple[object, Attributes] | None:
        """The view of an object that has a method for turning itself into plain data."""
        method = next((name for name in _DUMP_METHODS if callable(getattr(value, name, None))), None)
        if method is None:
            return None
        if hasattr(value, "dtype") and hasattr(value, "shape") and hasattr(value, "tolist"):
            dump: object = {"dtype": str(value.dtype), "shape": list(value.shape), "items": value.tolist()}
            holds_native_content = True
        else:
            dump, holds_native_content = getattr(value, method)(), isinstance(value, array.array)
        if library := _library_of(value):
            return dump, _array_attributes(value, library)
        return dump, {**self._unshown(value, dump), **({} if holds_native_content else self._native(value))}

    def _native(self, value: object) -> Attributes:
        if not _has_native_content(type(value)):
            return {}
        cause = value.__cause__ if isinstance(value, BaseException) else None
        return {"__reduce__": _reduced(value), **({} if cause is None else {"__cause__": cause})}

    def _unshown(self, value: object, view: object) -> Attributes:
        """The attributes that are neither a member of `view` under their name, nor the whole of it."""
        attributes = _attributes(value)
        if not attributes:
            return {}
        members = view if isinstance(view, dict) else {}
        spellings = {_plain_name(name): name for name in members}
        declared = _fields(type(value))
        # Two attributes with one spelling, or two that equal the view, could be swapped unseen.
        taken: set[object] = set()
        unshown = {}
        for name, attribute in attributes.items():
            key = name if name in members else spellings.get(_plain_name(name))
            shown = view if key is None else members[key]
            is_free = key not in taken and (key == name or key not in attributes)
            if is_free and self._shows(shown, attribute, declared.get(name)):
                taken.add(key)
            else:
                unshown[name] = attribute
        return unshown

    def _shows(self, shown: object, value: object, declared: object) -> bool:
        """Whether `shown`, a part of a view, holds all of `value`."""
        if shown is value:
            return True
        if type(value) in _PLAIN:
            return type(shown) is type(value) and repr(shown) == repr(value)
        if isinstance(value, enum.Enum):
            return type(shown) in _PLAIN and shown in (value.value, value.name)
        if isinstance(value, _SHOWN_BY_REPR) and isinstance(shown, str) and not _is_users(type(value)):
            return shown in (str(value), getattr(value, "isoformat", str)())
        if isinstance(value, (dict, list, tuple, deque)) and type(value) not in (dict, list, tuple):
            encoded = self.encode(value)
            if isinstance(encoded, dict) and "$attributes" in encoded:
                return False
        if isinstance(value, dict):
            if not isinstance(shown, dict) or not value.keys() <= shown.keys() or len(value) != len(shown):
                return False
            return all(self._shows(shown[key], member, declared) for key, member in value.items())
        if isinstance(value, (list, tuple, deque)):
            if not isinstance(shown, (list, tuple, deque)) or len(shown) != len(value):
                return False
            return all(self._shows(part, item, declared) for part, item in zip(shown, value))
        if type(value) in (set, frozenset) and isinstance(shown, (list, set, frozenset)):
            return self._sorted(shown) == self._sorted(typing.cast(Iterable[object], value))
        if type(shown) is type(value):
            return json.dumps(self.encode(shown)) == json.dumps(self.encode(value))
        if _has_native_content(type(value)) or id(value) in self._depth_of or not _attributes(value):
            return False
        # An object within a dump has become plain data.
        self._depth_of[id(value)] = len(self._depth_of)
        is_shown = _settles_class(declared, type(value)) and not self._unshown(value, shown)
        del self._depth_of[id(value)]
        return is_shown


def exact_json(value: object) -> str:
    """Raises a TypeError that names the type, or a RecursionError, for a value that cannot be written whole."""
    return json.dumps(_Encoder().encode(value), separators=(",", ":"))
