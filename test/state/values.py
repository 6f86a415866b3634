"""State as people write it. LEAVES hide a number, WRAPPERS hide any value, and ORDINARY hides nothing."""

import array
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import logging
import pathlib
import random
import threading
import types
import typing
import uuid
import weakref

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr, RootModel, computed_field, field_serializer

DAY = datetime.datetime(2025, 1, 2, 3, 4)


def tagged(value, hidden):
    value.tag = hidden
    return value


def subclass(base, *arguments):
    cls = type(f"My{base.__name__}", (base,), {})
    return lambda hidden: tagged(cls(*arguments), hidden)


class Status(enum.Enum):
    OPEN = "open"


class Plain:
    def __init__(self, value):
        self.value = value


class Slotted:
    __slots__ = ("__hidden", "unset")

    def __init__(self, value):
        self.__hidden = value


class SlottedList(list):
    __slots__ = ("tag",)


@dataclasses.dataclass
class Item:
    name: object = "tea"


class Guarded(Item):
    def __init__(self):
        super().__init__()
        self.lock, self.log = threading.Lock(), logging.getLogger("shop")


class Line:
    def __init__(self):
        self.price, self.status = decimal.Decimal("1.50"), Status.OPEN

    def to_dict(self):
        return {"price": str(self.price), "status": self.status.value}


class Invoice:
    def __init__(self, line=None):
        self._order_id, self.created, self.lines = 7, DAY, [line or Line()]

    def to_dict(self):
        lines = [line.to_dict() for line in self.lines]
        return {"orderId": self._order_id, "created": self.created.isoformat(), "lines": lines, "count": 1}


class Forgetful(Plain):
    def __getstate__(self):
        return {}


class FirstOnly(dict):
    def items(self):
        return [(key, values[0]) for key, values in super().items()]


class Bag(Plain):
    def __len__(self):
        return 1

    def __iter__(self):
        return iter(["key"])


class Outside:
    def __init__(self):
        self.values = weakref.WeakKeyDictionary()

    def __get__(self, instance, _):
        return self.values[instance]

    def __set__(self, instance, value):
        self.values[instance] = value


class Described(Plain):
    tag = Outside()


class Declined(Exception):
    def __init__(self, message):
        super().__init__(message)
        self.code = 402


class Money(decimal.Decimal):
    def __repr__(self):
        return "Money"


class Zone(datetime.tzinfo):
    def __init__(self, minutes=0):
        self.minutes = minutes

    def utcoffset(self, _):
        return datetime.timedelta(minutes=self.minutes)

    def __repr__(self):
        return "Zone"


class Mute(enum.Enum):
    def __repr__(self):
        return "Mute"


class Payment(BaseModel):
    amount: int = 1


class Card(Payment):
    number: typing.Any


class Refund(BaseModel):
    amount: int = 1


class Order(BaseModel):
    payment: Payment = Payment()
    last: typing.Union[Payment, Refund, None] = None


class User(BaseModel):
    model_config = ConfigDict(extra="allow")
    password: typing.Any = Field(None, exclude=True)


class Session(BaseModel):
    _token: typing.Any = PrivateAttr(None)


class Shop(BaseModel):
    opened: datetime.datetime = DAY
    status: Status = Status.OPEN
    tags: set[str] = {"a"}
    payments: dict[str, list[Payment]] = {"a": [Payment()]}
    either: typing.Union[Payment, Card, None] = Card(number=1)
    sizes: RootModel[list[int]] = RootModel[list[int]]([1])

    @computed_field
    def count(self) -> int:
        return 1

    @field_serializer("opened")
    def write_opened(self, opened):
        return opened.isoformat()


def with_attribute(value, name, hidden):
    setattr(value, name, hidden)
    return value


def in_a_cycle(hidden):
    parent = Plain([Item()])
    parent.value[0].parent = tagged(parent, hidden)
    return parent.value[0]


def generator_after(draws):
    generator = np.random.default_rng(1)
    generator.random(draws)
    return generator


WRAPPERS = {
    "list": lambda x: [1, x],
    "dict": lambda x: {"a": x},
    "colliding keys": lambda x: {1: x, "1": 0},
    "object": Plain,
    "slots": Slotted,
    "slots of a list": lambda x: tagged(SlottedList(), x),
    "dataclass field": Item,
    "dataclass extra": lambda x: tagged(Item(), x),
    "left out of to_dict": lambda x: tagged(Invoice(), x),
    "left out of a nested to_dict": lambda x: Invoice(tagged(Line(), x)),
    "left out of getstate": Forgetful,
    "left out of items": lambda x: FirstOnly(a=[0, x]),
    "left out of iteration": Bag,
    "descriptor": lambda x: tagged(Described(1), x),
    "cycle": in_a_cycle,
    "exception argument": Declined,
    "exception cause": lambda x: with_attribute(ValueError(), "__cause__", KeyError(x)),
    "namespace": lambda x: types.SimpleNamespace(a=x),
    "partial": lambda x: functools.partial(print, x),
    "defaultdict factory": lambda x: collections.defaultdict(lambda: x),
    "shadowed in a ChainMap": lambda x: collections.ChainMap({"a": 1}, {"a": x}),
    "UserDict": lambda x: tagged(collections.UserDict(), x),
    "pydantic subclass": lambda x: Order(payment=Card(number=x)),
    "pydantic excluded": lambda x: User(password=x),
    "pydantic extra": lambda x: User(more=x),
    "pydantic private": lambda x: with_attribute(Session(), "_token", x),
    "frame attrs": lambda x: with_attribute(pd.DataFrame({"a": [1]}), "attrs", {"a": x}),
    "array subclass": lambda x: tagged(np.arange(2).view(type("MyArray", (np.ndarray,), {})), x),
    **{f"{base.__name__} subclass": subclass(base) for base in (dict, list, tuple, set, str, bytes, int, float)},
    "deque subclass": subclass(collections.deque),
    "datetime subclass": subclass(datetime.datetime, 2025, 1, 2),
    "Decimal subclass": subclass(decimal.Decimal, "1.5"),
}

LEAVES = {
    "number": lambda n: n,
    "number type": lambda n: [1, 1.0][n % 2],
    "generator": random.Random,
    "NumPy generator": generator_after,
    "slice": slice,
    "deque bound": lambda n: collections.deque([], n),
    "repr of the user's": Money,
    "enum without a name": lambda n: Mute("Level", "LOW HIGH")(n % 2 + 1),
    "fold": lambda n: DAY.replace(fold=n % 2),
    "offset": lambda n: DAY.replace(tzinfo=datetime.timezone(datetime.timedelta(minutes=n))),
    "zone of the user's": lambda n: DAY.replace(tzinfo=Zone(n)),
    "class in a union": lambda n: Order(last=[Payment, Refund][n % 2]()),
    "array dtype": lambda n: np.zeros(2, ["int32", "int64"][n % 2]),
    "array shape": lambda n: np.zeros((0, n)),
    "array middle": lambda n: np.insert(np.zeros(1100, int), 550, n),
    "under a mask": lambda n: np.ma.array([1, n], mask=[False, True]),
    "series index": lambda n: pd.Series({f"k{n}": 1}),
    "series name": lambda n: pd.Series([1], name=n),
    "unused category": lambda n: pd.Series(pd.Categorical(["a"], ["a", f"k{n}"])),
    "index name": lambda n: pd.Index([1], name=f"k{n}"),
    "repeated row label": lambda n: pd.DataFrame({"a": [n, 0]}, index=[0, 0]),
    "repeated column": lambda n: pd.DataFrame([[n, 0]], columns=["a", "a"]),
    "frame dtype": lambda n: pd.DataFrame({"a": [1]}, dtype=["int32", "int64"][n % 2]),
    "frame row order": lambda n: pd.DataFrame({"a": [1, 2]}).sort_values("a", ascending=n % 2 == 0),
    "period": lambda n: pd.Period("2025-01") + n,
}

ORDINARY = {
    "plain": [None, True, 25, 25.0, "é", (1, [2]), {"$a": 1}, {1: 2}, b"a", bytearray(1), {1, 2}, frozenset("a")],
    "numbers": [decimal.Decimal("1.50"), fractions.Fraction(1, 3), 1j, range(3), array.array("i", [1])],
    "times": [DAY, DAY.date(), DAY.time(), datetime.timedelta(1), DAY.replace(tzinfo=datetime.timezone.utc)],
    "names": [uuid.UUID(int=1), pathlib.PurePosixPath("a/b"), Status.OPEN, enum.IntFlag("Mode", "R W")(3)],
    "collections": [
        collections.Counter("aab"),
        collections.OrderedDict(a=1),
        collections.defaultdict(list, a=[1]),
        collections.defaultdict(lambda: 0),
        collections.deque([1]),
        collections.namedtuple("Point", "x")(1),
        collections.UserDict(a=1),
        types.MappingProxyType({"a": 1}),
        {"a": 1}.keys(),
        {"a": 1}.values(),
    ],
    "subclasses": [type("Name", (str,), {})("a"), type("Id", (int,), {})(1), type("Cart", (dict,), {})(a=1)],
    "objects": [Plain(Plain(1)), Bag(1), types.SimpleNamespace(a=1), Item(Item()), Guarded()],
    "to_dict": [Invoice()],
    "pydantic": [Order(), Card(number=Status.OPEN), Shop(), RootModel[list[int]]([1])],
    "numpy": [np.arange(4).reshape(2, 2), np.float64(1.5), np.bool_(True), np.str_("a"), np.ma.array([1])],
    "pandas": [
        pd.DataFrame({"a": [1, 2], "b": ["x", None], "c": [1.5, 2], "d": [DAY, DAY]}),
        pd.DataFrame({"a": [1, 2, 3]}).query("a != 2"),
        pd.DataFrame(),
        pd.Series([1, 2]),
        pd.Index(["a"]),
        pd.Timestamp(DAY),
    ],
}

REFUSED = {
    "generator": lambda: (n for n in [1]),
    "SystemRandom": random.SystemRandom,
    "function": lambda: lambda: 1,
    "object": object,
    "ReferenceType": lambda: weakref.ref(Plain),
}
