"""Imports an environment's file under the controls."""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import operator
import os
import sys
import traceback
from typing import cast

from . import controls, processes, provenance, reads, tape, wire
from .endings import SetupError
from .results import describe

_METHODS = {"step_details": "stepDetails"} | {
    name: name for name in ("call", "execute", "state", "snapshot", "verdict", "decode", "invoke", "databases", "close")
}


def place_of(error: BaseException) -> str:
    """The last line of the user's own code that the error passed, as ` (file:line)`."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not reads.is_library(frame.filename)]
    frames = [frame for frame in frames if not reads.is_installed(frame.filename)] or frames
    return f" ({reads.short_path(frames[-1].filename)}:{frames[-1].lineno})" if frames else ""


def _import_file(file: str) -> object:
    """Imports it as a member of its package, if it lies in one, so that relative imports work."""
    folder, parts = os.path.dirname(file), [os.path.splitext(os.path.basename(file))[0]]
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    if len(parts) > 1:
        return importlib.import_module(".".join(parts).removesuffix(".__init__"))
    name = parts[0] if parts[0] not in sys.modules else "samerun_environment"
    loader = importlib.machinery.SourceFileLoader(name, file)
    module = sys.modules[name] = importlib.util.module_from_spec(
        importlib.util.spec_from_file_location(name, file, loader=loader)  # type: ignore[arg-type]
    )
    loader.exec_module(module)
    return module


def _module_of(file: str) -> object:
    try:
        return _import_file(file)
    except ModuleNotFoundError as error:
        remedy = f"install it for {sys.executable}, or name an interpreter that has it with --python"
        raise SetupError(f"{file} failed to load: {error}{place_of(error)}; {remedy}") from None
    except (Exception, SystemExit) as error:
        raise SetupError(f"{file} failed to load: {describe(error)}{place_of(error)}; mend that line") from None


def _member(file: str, module: object, name: str) -> object:
    try:
        return operator.attrgetter(name)(module)
    except AttributeError:
        alike = "".join(f", perhaps to {each}" for each in dir(module) if each.lower() == name.lower())
        raise SetupError(f"{file} defines nothing named {name}; mend the name after the colon{alike}") from None


def _adapted_class(file: str, adapter: wire.Adapter) -> type:
    """The class that the adapter makes of the tools in `file`."""
    make = _member(adapter["file"], _module_of(adapter["file"]), "environment_for")
    module = _module_of(file)
    tools = _member(file, module, adapter["tools"]) if "tools" in adapter else module
    context = None
    if "context" in adapter:
        path = os.path.normpath(os.path.join(os.path.dirname(file), adapter["context"]["file"]))
        # A second import of one file would give the context other globals than the tools have.
        known = (each for each in list(sys.modules.values()) if getattr(each, "__dict__", {}).get("__file__") == path)
        context = _member(path, next(known, None) or _module_of(path), adapter["context"]["name"])
    return cast(type, cast(reads.Function, make)(tools, context, file))


def _environment_class(file: str, adapter: wire.Adapter | None) -> type:
    if adapter:
        return _adapted_class(file, adapter)
    found = getattr(_module_of(file), "Environment", None)
    if not isinstance(found, type):
        remedy = "define one with a method call(tool, arguments), or name plain functions with --tools FILE:NAME"
        raise SetupError(f"{file} has no class named Environment; {remedy}")
    if not any(callable(getattr(found, name, None)) for name in ("call", "execute")):
        raise SetupError(f"{file}: Environment has no method call; add def call(self, tool, arguments)")
    return found


def _begin(request: wire.Request) -> processes.Footprint:
    if request["version"] != wire.VERSION:
        raise SetupError(f"this host speaks protocol {wire.VERSION}, not {request['version']}; reinstall samerun")
    sys.path[:0] = request["importPaths"]
    tape.adapted_packages.update(request["packages"])
    footprint = processes.Footprint()
    controls.install(request["conditions"])
    controls.apply(request["conditions"], "import")
    if os.environ.pop("SAMERUN_WATCH_LINES", None):
        from . import lines

        lines.watch()
    return footprint


def preload(request: wire.Request) -> dict[str, object]:
    """Imports the framework alone, for a file whose own import leaves something that attempts must not share."""
    footprint = _begin(request)
    _module_of(request["adapter"]["file"])
    for name in request["preload"]:
        # The file's own import reports whatever matters.
        with contextlib.suppress(Exception):
            importlib.import_module(name)
    return {"reusable": not footprint.has_grown(on_disk=False)}


def import_for_attempt(request: wire.Request, conditions: wire.Conditions) -> type:
    """What `preload` left undone."""
    controls.apply(conditions, "import")
    environment = _environment_class(request["file"], request["adapter"])
    reads.take()
    tape.end_import()
    return environment


def load(request: wire.Request) -> tuple[type, dict[str, object]]:
    """The environment's class, and the reply to `load`."""
    modules_before = set(sys.modules)
    footprint = _begin(request)
    environment = _environment_class(request["file"], request.get("adapter"))
    used = {read["source"] for read in reads.take()}
    used_tape = tape.end_import()
    sources = provenance.package_sources(request["packages"])
    inside = tuple(folder + os.sep for folder in sources)
    modules = provenance.module_sources(set(sys.modules) - modules_before)
    sources.update({path: digest for path, digest in modules.items() if not path.startswith(inside)})
    return environment, {
        "version": wire.VERSION,
        "provenance": {"versions": provenance.versions(), "sources": sources},
        "methods": [wire_name for name, wire_name in _METHODS.items() if callable(getattr(environment, name, None))],
        "importDrew": "rng" in used,
        "importReadClock": "clock" in used,
        "importUsedEntropy": "entropy" in used,
        "importUsedTape": used_tape,
        "preloadable": [name for name in sys.modules if name.partition(".")[0] in reads.harness_packages],
        # The runner looks at the scratch folder itself, and keeps folders that the import made.
        "reusable": not footprint.has_grown(on_disk=False),
    }
