"""Finds what outlasts a case: module globals, class attributes, default arguments and closures."""

from __future__ import annotations

import contextlib
import functools
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FunctionType, ModuleType

from .reads import is_installed, is_library, short_path


@dataclass
class Slot:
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
