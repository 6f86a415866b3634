"""Counts draws and clock reads by source line."""

from __future__ import annotations

import functools
import os
import sys
from types import FrameType
from typing import Protocol

_HOST = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + os.sep
_LIBRARY = os.path.dirname(os.__file__) + os.sep

_counts: dict[tuple[str, str, str, int], int] = {}

# What runs the calls under --tools: the adapter's folder, and the frameworks' packages.
_adapter_folders: list[str] = []
harness_packages: set[str] = set()


class Function(Protocol):
    def __call__(self, *args: object, **kwargs: object) -> object: ...


def is_installed(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path


@functools.cache
def is_library(path: str) -> bool:
    """Whether code at `path` is Python's own or this host's."""
    return path.startswith((_HOST, "<frozen", *_adapter_folders)) or (
        path.startswith(_LIBRARY) and not is_installed(path)
    )


@functools.cache
def short_path(path: str) -> str:
    """`path` as it is imported, which is the same on every machine."""
    roots = [root + os.sep for root in sys.path if root and path.startswith(root + os.sep)]
    return path[max(map(len, roots), default=0) :]


def declare_harness(adapter_folder: str, packages: tuple[str, ...]) -> None:
    """These make ids and timestamps for every call, which no tool sees. They are neither reported nor taped."""
    _adapter_folders.append(adapter_folder + os.sep)
    harness_packages.update(packages)
    is_library.cache_clear()


def is_harness_read() -> bool:
    """Whether the present draw or read is a framework's own or a package's import's, and not made for a tool."""
    frame: FrameType | None = sys._getframe(1) if harness_packages else None
    packages = []
    while frame is not None:
        path = frame.f_code.co_filename
        if is_installed(path):
            if frame.f_code.co_name == "<module>":
                return True
            packages.append(frame.f_globals.get("__name__", "").partition(".")[0])
        elif not is_library(path) and not path.startswith("<"):
            return False
        frame = frame.f_back
    return bool(packages) and packages[0] in harness_packages


def note(source: str, api: str) -> None:
    if is_harness_read():
        return
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and is_library(frame.f_code.co_filename):
        # What a library module reads while it is being imported is not the importer's doing.
        if frame.f_code.co_name == "<module>":
            return
        frame = frame.f_back
    if frame is not None:
        key = (source, api, frame.f_code.co_filename, frame.f_lineno)
        _counts[key] = _counts.get(key, 0) + 1


def take() -> list[dict[str, object]]:
    """The reads since the last call."""
    reads: list[dict[str, object]] = [
        {"source": source, "api": api, "where": f"{short_path(path)}:{line}", "count": count}
        for (source, api, path, line), count in list(_counts.items())
    ]
    _counts.clear()
    return reads


class StandIn:
    """Replaces a built-in function. Unlike a `def`, it does not become a method when a class stores it."""

    def __init__(self, module: object, name: str, replacement: object) -> None:
        self.__module__ = getattr(module, "__name__", "")
        self.__name__ = self.__qualname__ = name
        self.__doc__ = getattr(module, name).__doc__
        self._call: Function = replacement  # type: ignore[assignment]
        setattr(module, name, self)

    def __call__(self, *args: object, **kwargs: object) -> object:
        return self._call(*args, **kwargs)

    def __reduce__(self) -> str:
        return self.__name__
