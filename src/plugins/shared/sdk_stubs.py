"""Stand-ins for packages that a benchmark imports and a replay never calls, such as model SDKs.

They need not be installed, and cost nothing to import. A stand-in is a class, so it can be subclassed,
caught, called, subscripted and used in an annotation; used as a decorator, it leaves the function alone.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType


def _stand_in(name: str) -> type:
    if name.startswith("__"):
        raise AttributeError(name)
    return _StandIn(name, (Exception,), {"_is_stand_in": True})


class _StandIn(type):
    """A benchmark's own subclasses of a stand-in behave as ordinary classes."""

    def __getattr__(cls, name: str) -> type:
        if "_is_stand_in" not in vars(cls):
            raise AttributeError(name)
        return _stand_in(name)

    def __getitem__(cls, _parameters: object) -> type:
        return cls

    def __call__(cls, *arguments: object, **keywords: object) -> object:
        if "_is_stand_in" not in vars(cls):
            return super().__call__(*arguments, **keywords)
        if len(arguments) == 1 and isinstance(arguments[0], FunctionType):
            return arguments[0]
        return cls


class _StubModule(ModuleType):
    def __getattr__(self, name: str) -> type:
        value = _stand_in(name)
        setattr(self, name, value)
        return value


class _StubFinder:
    def __init__(self, packages: Iterable[str]) -> None:
        self.packages = frozenset(packages)

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] not in self.packages:
            return None
        return ModuleSpec(fullname, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StubModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        pass


def stub_packages(*packages: str) -> None:
    """From now on, these top-level packages and all below them import as stand-ins, installed or not."""
    sys.meta_path.insert(0, _StubFinder(packages))
