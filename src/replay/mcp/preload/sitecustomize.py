"""Preloaded into a Python server: puts it under the attempt's controls, and answers the host's control link."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import json
import os
import socket
import sys
import threading
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from samerun_host.wire import Conditions

_HERE = os.path.dirname(os.path.abspath(__file__))
_HOST = os.path.normpath(os.path.join(_HERE, "..", "..", "python"))


def _run_shadowed_module() -> None:
    sys.path[:] = [path for path in sys.path if os.path.abspath(path) != _HERE]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize")
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


def _reads_the_client() -> bool:
    """A launcher hands its stdin on to the server. A process with another one is the server's helper."""
    stdin = str(os.fstat(0).st_ino)
    return os.environ.setdefault("SAMERUN_STDIN", stdin) == stdin


def _serve(path: str, conditions: Conditions) -> None:
    sys.path.insert(0, _HOST)
    from samerun_host import clock, controls, entropy, generators, tape

    sys.path.remove(_HOST)
    controls.install(conditions)
    controls.apply(conditions, "attempt")
    link = socket.socket(socket.AF_UNIX)
    link.connect(path)

    def answer() -> None:
        seed, reseed = conditions["seed"], conditions["reseedEachStep"]
        for line in link.makefile(encoding="utf-8"):
            request = json.loads(line)
            changes = request.get("set", {})
            seed, reseed = changes.get("seed", seed), changes.get("reseedEachStep", reseed)
            if seed is not None and ("seed" in changes or (reseed and request.get("beforeStep"))):
                generators.seed(seed)
            if "clock" in changes:
                clock.set_times(changes["clock"])
            if "entropySeed" in changes:
                entropy.pin(changes["entropySeed"], "attempt")
            usage = controls.usage()
            if request.get("beforeStep"):
                tape.begin_step()
            link.sendall(json.dumps(usage).encode() + b"\n")

    threading.Thread(target=answer, name="samerun controls", daemon=True).start()


_link = json.loads(os.environ.get("SAMERUN_CONTROLS", "null"))
if _link and os.path.exists(_link["socket"]) and _reads_the_client():
    if "tapeFile" in _link:
        with open(_link["tapeFile"], encoding="utf-8") as _file:
            _link["conditions"]["tape"] = json.load(_file)
    _serve(_link["socket"], _link["conditions"])
_run_shadowed_module()
