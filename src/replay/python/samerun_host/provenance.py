"""What was imported: versions of installed packages, and hashes of the environment's own source."""

from __future__ import annotations

import hashlib
import importlib.util
import os
import sys
from collections.abc import Iterable

from .reads import is_installed, is_library


def _file_hash(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.sha256(file.read()).hexdigest()


def _folder_hash(folder: str) -> str:
    """SHA-256 over a line `<hash>  <relative path>` for each file, in order of path, without caches and dotfiles."""
    paths = []
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__" and not name.startswith(".")]
        paths += [os.path.relpath(os.path.join(parent, name), folder) for name in files if not name.startswith(".")]
    lines = (f"{_file_hash(os.path.join(folder, path))}  {path}\n" for path in sorted(paths))
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def module_sources(names: Iterable[str]) -> dict[str, str]:
    sources = {}
    for name in names:
        # Not getattr: lazy modules import more when asked for what they lack.
        path = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if isinstance(path, str) and not is_library(path) and not is_installed(path) and os.path.isfile(path):
            sources[os.path.abspath(path)] = _file_hash(path)
    return sources


def package_sources(packages: list[str]) -> dict[str, str]:
    sources = {}
    for package in packages:
        spec = importlib.util.find_spec(package)
        for folder in (spec and spec.submodule_search_locations) or []:
            sources[folder] = _folder_hash(folder)
    return sources


def versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0]}
    for folder in filter(os.path.isdir, sys.path):
        for entry in sorted(os.listdir(folder)):
            if entry.endswith(".dist-info"):
                name, _, version = entry.removesuffix(".dist-info").partition("-")
                found.setdefault(name.lower().replace("_", "-"), version)
    # Which installer made a virtualenv says nothing about what runs in it.
    return {name: version for name, version in found.items() if name not in ("pip", "setuptools", "wheel")}
