"""Finds which lines of the environment's own source have run, for `check --against`."""

from __future__ import annotations

import ast
import dis
import os
import sys
import threading
from collections.abc import Iterator
from types import CodeType, FrameType

from . import reads

_ran: dict[str, set[int]] = {}


def _on_event(frame: FrameType, event: str, _: object) -> object:
    path = frame.f_code.co_filename
    if event == "line":
        _ran.setdefault(path, set()).add(frame.f_lineno)
    elif event == "call" and (reads.is_library(path) or reads.is_installed(path)):
        return None
    return _on_event


def watch() -> None:
    """Call before the environment is imported."""
    sys.settrace(_on_event)  # type: ignore[arg-type]
    threading.settrace(_on_event)  # type: ignore[arg-type]


def _lines_with_code(code: CodeType) -> Iterator[int]:
    yield from (line for _, line in dis.findlinestarts(code) if line)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _lines_with_code(constant)


def _coverage(path: str, ran: set[int]) -> dict[str, list[int]]:
    """A statement counts with all of its lines, since those inside a long string have no code of their own."""
    with open(path, "rb") as file:
        tree = ast.parse(file.read())
    with_code = set(_lines_with_code(compile(tree, path, "exec", dont_inherit=True)))
    reached, missed = set(ran), with_code - ran
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt) and not hasattr(node, "body") and not hasattr(node, "cases"):
            lines = set(range(node.lineno, (node.end_lineno or node.lineno) + 1))
            if lines & ran:
                reached |= lines - missed
            elif lines & with_code:
                missed |= lines
    return {"ran": sorted(reached), "missed": sorted(missed)}


def read() -> dict[str, object]:
    """By path, the lines that ran and those that could have."""
    files = [(path, lines) for path, lines in list(_ran.items()) if path.endswith(".py") and os.path.isfile(path)]
    return {os.path.realpath(path): _coverage(path, lines) for path, lines in files}
