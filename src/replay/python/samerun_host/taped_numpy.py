"""Sends NumPy's draws through the tape, element by element: the global generator's, and an unseeded `default_rng`'s.

Each function lets NumPy check the arguments and make the pinned result, and then replaces its elements.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import sys
from collections.abc import Callable, MutableSequence
from types import ModuleType
from typing import cast

from . import reads, tape
from .reads import Function
from .tape import Call, Menu
from .taped_random import normal, options_of, range_menu, rearrange

_BELOW_ONE = 1 - 2.0**-53
_BELOW_ONE_AS_FLOAT32 = 1 - 2.0**-24

_is_seeded = False


class _Draws:
    """One call of one of NumPy's functions. The methods take that function's arguments, by NumPy's names."""

    def __init__(self, call: Call, original: Function, pinned: Callable[[], object], *, is_legacy: bool) -> None:
        self._numpy = sys.modules["numpy"]
        self._call = call
        self._original = original
        self._pinned = pinned
        self._is_legacy = is_legacy

    def _replace(self, result: object, draw: object, *parameters: object) -> object:
        """Calls `draw` with each element and its parameters. The result keeps its type and shape."""
        array = self._numpy.asarray(result)
        count = min(array.size, self._call.room())
        columns = [self._numpy.broadcast_to(each, array.shape).flat[:count].tolist() for each in (array, *parameters)]
        values = list(map(cast(Function, draw), *columns))
        if array is not result:
            return cast(Function, type(result))(*values or [result])
        self._numpy.put(array, range(count), values)
        return array

    def _integer(self, pinned: int, low: int, high: int, extra: int) -> int:
        low, end = int(low), int(high) + extra
        return low + self._call.below(end - low, pinned - low, range_menu(range(low, end)))

    def integers(
        self, low: object, high: object = None, size: object = None, dtype: object = None, endpoint: bool = False
    ) -> object:
        bounds = (0, low) if high is None else (low, high)
        return self._replace(self._pinned(), self._integer, *bounds, int(endpoint))

    def random_integers(self, low: object, high: object = None, size: object = None) -> object:
        return self.integers(1, low, endpoint=True) if high is None else self.integers(low, high, endpoint=True)

    def random(self, *_: object, **__: object) -> object:
        result = self._pinned()
        is_double = self._numpy.asarray(result).dtype == self._numpy.float64
        highest = _BELOW_ONE if is_double else _BELOW_ONE_AS_FLOAT32
        return self._replace(result, lambda pinned: min(self._call.fraction(pinned), highest))

    def _between(self, pinned: float, low: float, high: float) -> float:
        fraction = min(abs((pinned - low) / (high - low)), _BELOW_ONE) if high != low else 0.0
        served = self._call.fraction(fraction)
        return pinned if served == fraction else low + (high - low) * served

    def uniform(self, low: object = 0.0, high: object = 1.0, size: object = None) -> object:
        return self._replace(self._pinned(), self._between, low, high)

    def _around(self, pinned: float, mean: float, deviation: float) -> float:
        score = (pinned - mean) / deviation if deviation else 0.0
        served = normal(self._call, score)
        return pinned if served == score else mean + deviation * served

    def normal(self, loc: object = 0.0, scale: object = 1.0, size: object = None) -> object:
        return self._replace(self._pinned(), self._around, loc, scale)

    def standard_normal(self, *_: object, **__: object) -> object:
        return self.normal()

    def bytes(self, length: int) -> object:
        return self._call.random_bytes(cast("bytes", self._pinned()))

    def _menu(self, items: object) -> Menu:
        array = self._numpy.asarray(items) if isinstance(items, self._numpy.ndarray) else None
        return Menu(options_of(items if array is None or array.size > tape.MOST_OPTIONS else array.tolist()))

    def _indices(self, count: int, pinned: object, menu: Menu, replace: bool, weights: object) -> object:
        numpy, call = self._numpy, self._call
        if not replace:
            barred = [] if weights is None else numpy.flatnonzero(numpy.asarray(weights) == 0).tolist()
            chosen = iter(call.distinct(count, numpy.ravel(pinned).tolist(), menu, barred))
            if isinstance(pinned, numpy.ndarray):
                pinned.flat = list(chosen)
                return pinned
            return cast(Function, type(pinned))(next(chosen))
        if weights is None:
            return self._replace(pinned, lambda index: call.below(count, index, menu))
        ends = numpy.cumsum(weights, dtype=float)
        ends /= ends[-1]
        weighted = Menu(menu.options, ends.tolist() if count <= tape.MOST_OPTIONS else None)

        def pick(index: int) -> int:
            # NumPy does not show the float behind its pick, so the middle of that share stands for it.
            middle = min(float((ends[index - 1] if index else 0) + ends[index]) / 2, _BELOW_ONE)
            return int(ends.searchsorted(call.fraction(middle, weighted), side="right"))

        return self._replace(pinned, pick)

    def choice(self, a: object, size: object = None, replace: bool = True, p: object = None, **named: object) -> object:
        is_count = isinstance(a, (int, self._numpy.integer))
        items = range(cast(int, a)) if is_count else self._numpy.asarray(a)
        dimensions = 1 if is_count else self._numpy.ndim(items)
        if dimensions == 0 or (dimensions > 1 and self._is_legacy) or not len(items) or named.get("axis"):
            return self._pinned()
        with tape.muted():
            pinned = self._original(len(items), size, replace, p, **named)
        indices = self._indices(len(items), pinned, self._menu(items), replace, p)
        return indices if is_count else items[cast(int, indices)]

    def _order(self, count: int, items: object, permute: Callable[[], object]) -> list[int]:
        with tape.muted():
            pinned = self._numpy.asarray(permute()).tolist()
        return self._call.distinct(count, pinned, self._menu(items))

    def shuffle(self, x: object, axis: int = 0) -> object:
        is_array = isinstance(x, self._numpy.ndarray) and x.ndim > 0 and x.flags.writeable
        if axis or not (is_array or isinstance(x, MutableSequence)):
            return self._pinned()
        items = cast(MutableSequence[object], x)
        pinned = self._numpy.arange(len(items))
        order = self._order(len(items), x, lambda: self._original(pinned) or pinned)
        if is_array:
            items[:] = self._numpy.take(x, order, axis=0) if order else items
        else:
            rearrange(items, order)
        return None

    def permutation(self, x: object, axis: int = 0) -> object:
        items = self._numpy.arange(x) if isinstance(x, (int, self._numpy.integer)) else self._numpy.asarray(x)
        if axis or items.ndim == 0 or not len(items):
            return self._pinned()
        return items[self._order(len(items), items, lambda: self._original(len(items)))]


_COMMON = ("random", "uniform", "normal", "standard_normal", "choice", "shuffle", "permutation", "bytes")
_OF_A_GENERATOR = {name: name for name in (*_COMMON, "integers")}
_OF_THE_MODULE = {
    **{name: name for name in (*_COMMON, "random_integers")},
    **dict.fromkeys(("rand", "random_sample", "ranf", "sample"), "random"),
    "randint": "integers",
    "randn": "standard_normal",
}


def _draw(
    call: Call | None, method: str, original: Function, is_legacy: bool, /, *args: object, **named: object
) -> object:
    def pinned() -> object:
        with tape.muted():
            return original(*args, **named)

    if call is None:
        return original(*args, **named)
    try:
        _signature(method).bind(None, *args, **named)
    except TypeError:
        return pinned()
    return getattr(_Draws(call, original, pinned, is_legacy=is_legacy), method)(*args, **named)


@functools.cache
def _signature(method: str) -> inspect.Signature:
    return inspect.signature(getattr(_Draws, method))


def _cover_function(module: ModuleType, name: str, method: str) -> None:
    original: Function = getattr(module, name)

    def function(*args: object, **named: object) -> object:
        call = None if _is_seeded else tape.call("rng", f"numpy.random.{name}")
        return _draw(call, method, original, True, *args, **named)

    reads.StandIn(module, name, function)


def _watch_seeding(module: ModuleType, name: str) -> None:
    original: Function = getattr(module, name)

    def function(*args: object, **named: object) -> object:
        global _is_seeded
        with tape.muted():
            result = original(*args, **named)
        _is_seeded = any(value is not None for value in itertools.chain(args, named.values()))
        return result

    reads.StandIn(module, name, function)


def _stream_of(generator: object) -> object:
    """What tells one seeding of a generator from another, and does not change as it draws."""
    return generator.bit_generator.state["state"]["inc"]  # type: ignore[attr-defined]


def _taped_method(base: type, name: str) -> object:
    def method(self: object, /, *args: object, **named: object) -> object:
        is_unseeded = _stream_of(self) == getattr(self, "_stream", None)
        call = tape.call("entropy", f"numpy.random.Generator.{name}") if is_unseeded else None
        return _draw(call, name, functools.partial(getattr(base, name), self), False, *args, **named)

    return method


def _cover_default_rng(module: ModuleType) -> None:
    original: Function = module.default_rng
    methods = {name: _taped_method(module.Generator, name) for name in _OF_A_GENERATOR}
    taped_class = type("Generator", (module.Generator,), {**methods, "__slots__": ("_stream",)})

    def default_rng(seed: object = None) -> object:
        if seed is not None:
            return original(seed)
        with tape.muted():
            generator = taped_class(module.PCG64())
        generator._stream = _stream_of(generator)
        return generator

    reads.StandIn(module, "default_rng", default_rng)


def install(module: ModuleType) -> None:
    """`module` is `numpy.random`."""
    for name, method in _OF_THE_MODULE.items():
        if hasattr(module, name):
            _cover_function(module, name, method)
    for name in ("seed", "set_state", "set_bit_generator"):
        if hasattr(module, name):
            _watch_seeding(module, name)
    _cover_default_rng(module)
