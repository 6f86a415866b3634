"""Seeds and watches the global generators: `random`'s, and NumPy's if it is ever imported."""

from __future__ import annotations

import importlib.util
import os
import random
import sys
import zlib
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import reads

_NOT_DRAWS = ("getstate", "setstate", "get_state", "set_state")

_python: random.Random = random._inst
# Bound now, so that a tape does not take our own seeding for the environment's.
_seed_python, _restore_python = _python.seed, _python.setstate
_numpy: ModuleType | None = None
_on_numpy: list[Callable[[ModuleType], None]] = []
_seed: int | None = None
# Where `start` left the generators, for as long as nothing has touched them.
_as_started: str | None = None


def touch() -> None:
    global _as_started
    _as_started = None


def start(value: int) -> None:
    """Seeds them for a constructor, and watches them from there on."""
    global _as_started
    seed(value)
    _as_started = position()


def look() -> None:
    """The position also shows a draw that went past our stand-ins, as one in native code does."""
    if _as_started is not None and position() != _as_started:
        touch()


def are_untouched() -> bool:
    """Whether nothing has drawn, saved, restored, seeded or forked since `start`, and no look found them moved."""
    look()
    return _as_started is not None


def seed(value: int) -> None:
    global _seed
    touch()
    _seed = value
    _seed_python(value)
    if _numpy is not None:
        _numpy.mtrand._rand.seed(value % 2**32)


def position() -> str:
    _, words, spare = _python.getstate()
    mark = hash((words, spare or 0.0))
    if _numpy is not None:
        state = _numpy.mtrand._rand.get_state(legacy=False)
        key = state["state"].pop("key", None)
        mark ^= zlib.crc32(repr(state).encode() + (b"" if key is None else key.tobytes()))
    return f"{mark & 0xFFFFFFFFFFFFFFFF:016x}"


class Saved:
    """The generators' positions, to come back to. A fork reseeds `random`, and an oracle may draw."""

    def __init__(self) -> None:
        self._python = _python.getstate()
        self._numpy = _numpy and _numpy.mtrand._rand.get_state(legacy=False)
        self._as_started = _as_started

    def forget_fork(self) -> None:
        """Takes back the touch of a fork that is our own."""
        global _as_started
        _as_started = self._as_started

    def restore(self) -> None:
        _restore_python(self._python)
        if _numpy is not None and self._numpy:
            _numpy.mtrand._rand.set_state(self._numpy)


def _stand_in(module: ModuleType, name: str, target: reads.Function) -> None:
    api = f"{module.__name__}.{name}"

    def watched(*args: object, **kwargs: object) -> object:
        touch()
        if name not in _NOT_DRAWS:
            reads.note("rng", api)
        return target(*args, **kwargs)

    reads.StandIn(module, name, watched)


def _watch(module: ModuleType, generator: object) -> None:
    for name in module.__all__:
        if getattr(getattr(module, name), "__self__", None) is generator:
            _stand_in(module, name, getattr(generator, name))
        elif name in ("seed", "sample", "ranf", *_NOT_DRAWS):
            _stand_in(module, name, getattr(module, name))


def _adopt_numpy(module: ModuleType) -> None:
    global _numpy
    touch()
    _numpy = module
    _watch(module, module.mtrand._rand)
    for adopt in _on_numpy:
        adopt(module)
    if _seed is not None:
        module.mtrand._rand.seed(_seed % 2**32)


class _NumpyFinder:
    """Waits for `numpy.random`, which costs too much to import for an environment that never uses it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "numpy.random":
            return None
        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec is not None and spec.loader is not None:
            execute = spec.loader.exec_module

            def execute_and_adopt(module: ModuleType) -> None:
                execute(module)
                _adopt_numpy(module)

            spec.loader.exec_module = execute_and_adopt  # type: ignore[method-assign]
        return spec


def on_numpy(adopt: Callable[[ModuleType], None]) -> None:
    """Has `adopt` called with `numpy.random`, once that is imported and watched. Call it before `install`."""
    _on_numpy.append(adopt)


def install() -> None:
    _watch(random, _python)
    # A fork takes the generators along, and what it does with them is not seen here.
    os.register_at_fork(before=touch)
    if "numpy.random" in sys.modules:
        _adopt_numpy(sys.modules["numpy.random"])
    else:
        sys.meta_path.insert(0, _NumpyFinder())
