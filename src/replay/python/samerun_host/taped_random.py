"""Sends the draws of `random`'s generators through the tape. Only a host that is loaded with a tape imports this."""

from __future__ import annotations

import contextlib
import functools
import itertools
import random
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterator, MutableSequence, Sequence
from statistics import NormalDist
from typing import cast

from . import tape
from .reads import Function
from .tape import NO_MENU, Call, Menu

_MOST_VALUES_OF_A_RANGE = 64
_LEAST_FRACTION = 2.0**-53
_PLAIN_SEQUENCES = (list, tuple, str, bytes, range, deque)
_NORMAL = NormalDist()

Generator = random.Random

# The generators that entropy seeded, by id. One that the environment seeded could have given no other values.
_unseeded: weakref.WeakValueDictionary[int, Generator] = weakref.WeakValueDictionary()


class _Thread(threading.local):
    menu: Menu | None = None


_thread = _Thread()


def _text_of(item: object) -> str | None:
    """Uses the built-in type's own method, since that of a subclass is the environment's code."""
    kind = type(item)
    if kind is bool:
        return str(item)
    if issubclass(kind, str):
        return str.__str__(cast(str, item))
    if issubclass(kind, float):
        return float.__repr__(cast(float, item))
    return int.__repr__(cast(int, item)) if issubclass(kind, int) and int.bit_length(cast(int, item)) < 1000 else None


def options_of(population: object) -> list[str] | None:
    """The items as text, if all of them are strings or numbers."""
    items = cast(Sequence[object], population)
    if type(population) not in _PLAIN_SEQUENCES or len(items) > tape.MOST_OPTIONS:
        return None
    options = [item if type(item) is str else _text_of(item) for item in items]
    return None if None in options else cast(list[str], options)


def range_menu(values: range) -> Menu:
    return NO_MENU if values[_MOST_VALUES_OF_A_RANGE:] else Menu(options_of(values))


def normal(call: Call, pinned: float) -> float:
    """A standard normal value, as one float through the inverse of the distribution function."""
    fraction = min(_NORMAL.cdf(pinned), 1 - _LEAST_FRACTION)
    served = call.fraction(fraction)
    return pinned if served == fraction else _NORMAL.inv_cdf(max(served, _LEAST_FRACTION))


def _call(generator: Generator, name: str) -> Call | None:
    is_system = isinstance(generator, random.SystemRandom)
    base = random.SystemRandom if is_system else Generator
    # A subclass with a source of its own is taped only where that source calls ours.
    has_own_source = type(generator).random is not base.random or type(generator).getrandbits is not base.getrandbits
    if not (is_system or id(generator) in _unseeded) or (has_own_source and name not in ("random", "getrandbits")):
        return None
    return tape.call("rng" if generator is random._inst else "entropy", f"random.{name}")


def _pinned(original: Function, *args: object) -> object:
    with tape.muted():
        return original(*args)


@contextlib.contextmanager
def _offering(menu: Menu) -> Iterator[None]:
    """Attaches `menu` to the draws that the library's own method is about to make."""
    before, _thread.menu = _thread.menu, menu
    try:
        yield
    finally:
        _thread.menu = before


def _random(call: Call, original: Function, generator: Generator) -> float:
    return call.fraction(cast(float, _pinned(original, generator)), _thread.menu or NO_MENU)


def _randbelow(call: Call, original: Function, generator: Generator, n: int) -> int:
    pinned = cast(int, _pinned(original, generator, n))
    return call.below(n, pinned, _thread.menu or NO_MENU) if n > 0 else pinned


def _getrandbits(call: Call, original: Function, generator: Generator, k: int) -> int:
    pinned = cast(int, _pinned(original, generator, k))
    return call.below(1 << int(k), pinned)


def _randbytes(call: Call, original: Function, generator: Generator, n: int) -> bytes:
    return call.random_bytes(cast(bytes, _pinned(original, generator, n)))


def _choice(_: Call, original: Function, generator: Generator, seq: object) -> object:
    with _offering(Menu(options_of(seq))):
        return original(generator, seq)


def _randrange(_: Call, original: Function, generator: Generator, *args: int, **named: int) -> object:
    given = dict(zip(("start", "stop", "step"), args), **named)
    bounds = [given[name] for name in ("start", "stop", "step") if name in given]
    is_range = bounds and all(type(bound) is int for bound in bounds) and given.get("step") != 0
    with _offering(range_menu(range(*bounds)) if is_range else NO_MENU):
        return original(generator, *args, **named)


def _shares(population: object, weights: object, cum_weights: object) -> list[float] | None:
    given = cast(Sequence[float], weights if cum_weights is None else cum_weights)
    if given is None and type(population) in _PLAIN_SEQUENCES:
        given = [1] * min(len(cast(Sequence[object], population)), tape.MOST_OPTIONS + 1)
    if type(given) not in (*_PLAIN_SEQUENCES, type({}.values())) or not 0 < len(given) <= tape.MOST_OPTIONS:
        return None
    if not set(map(type, given)) <= {int, float}:
        return None
    ends = list(itertools.accumulate(given) if cum_weights is None else given)
    return [end / ends[-1] for end in ends] if 0 < ends[-1] < float("inf") else None


def _choices(
    _: Call, original: Function, generator: Generator, population: object, weights: object = None, **named: object
) -> object:
    shares = _shares(population, weights, named.get("cum_weights"))
    with _offering(Menu(options_of(population), shares) if shares else NO_MENU):
        return original(generator, population, weights, **named)


def _sample(
    call: Call, original: Function, generator: Generator, population: object, k: int, **named: object
) -> object:
    if any(value is not None for value in named.values()) or not isinstance(population, Sequence):
        # With `counts`, the library samples a range of its own, whose numbers are not what the caller gets.
        with _offering(NO_MENU):
            return original(generator, population, k, **named)
    pinned = cast(list[int], _pinned(original, generator, range(len(population)), k))
    menu = _thread.menu or Menu(options_of(population))
    return [population[index] for index in call.distinct(len(population), pinned, menu)]


def rearrange(items: MutableSequence[object], order: list[int]) -> None:
    for position, item in enumerate([items[index] for index in order]):
        items[position] = item


def _shuffle(call: Call, original: Function, generator: Generator, x: object, *args: object, **named: object) -> None:
    if args or named or not isinstance(x, MutableSequence):
        original(generator, x, *args, **named)
        return
    pinned = list(range(len(x)))
    _pinned(original, generator, pinned)
    rearrange(x, call.distinct(len(x), pinned, Menu(options_of(x))))


def _gauss(call: Call, original: Function, generator: Generator, mu: float = 0.0, sigma: float = 1.0) -> float:
    return mu + normal(call, cast(float, _pinned(original, generator, 0.0, 1.0))) * sigma


def _cover(owner: type, name: str, taped: object) -> None:
    original: Function = getattr(owner, name)

    @functools.wraps(original)
    def method(self: Generator, /, *args: object, **named: object) -> object:
        call = _call(self, name)
        if call is None:
            return original(self, *args, **named)
        try:
            return cast(Function, taped)(call, original, self, *args, **named)
        except TypeError as error:
            if error.__traceback__ is None or error.__traceback__.tb_next is not None:
                raise
        # The arguments did not fit, and an output may show the library's own words for that.
        return original(self, *args, **named)

    setattr(owner, name, method)


def _watch_seeding() -> None:
    seed: Callable[[Generator, object, int], None] = Generator.seed  # type: ignore[assignment]
    setstate = Generator.setstate

    def watched_seed(self: Generator, a: object = None, version: int = 2) -> None:
        with tape.muted():
            seed(self, a, version)
        if a is None:
            _unseeded[id(self)] = self
        else:
            _unseeded.pop(id(self), None)

    def watched_setstate(self: Generator, state: tuple[object, ...]) -> None:
        setstate(self, state)
        _unseeded.pop(id(self), None)

    Generator.seed = watched_seed  # type: ignore[method-assign]
    Generator.setstate = watched_setstate  # type: ignore[method-assign]
    random.setstate = random._inst.setstate
    _unseeded[id(random._inst)] = random._inst


def install() -> None:
    _watch_seeding()
    primitives = {"random": _random, "_randbelow": _randbelow, "getrandbits": _getrandbits, "randbytes": _randbytes}
    for name, primitive in primitives.items():
        _cover(random.SystemRandom, name, primitive)
        _cover(Generator, name, primitive)
    choosers = {"choice": _choice, "choices": _choices, "randrange": _randrange, "sample": _sample, "shuffle": _shuffle}
    for name, method in {**choosers, "gauss": _gauss, "normalvariate": _gauss}.items():
        _cover(Generator, name, method)
