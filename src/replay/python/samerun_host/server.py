"""The warm parent: it imports the environment once, then forks a child for each attempt."""

from __future__ import annotations

import contextlib
import gc
import os
import signal
from typing import NoReturn

from . import generators, loader, processes, wire
from .attempt import Attempt, Blueprint
from .endings import CapReached, Censor
from .prepared import NOTHING, PreparedStates
from .values import describe


def _stop(*_: object) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise CapReached("stopped by the watchdog")


def _run_attempt(attempt: Attempt, inbox: wire.Inbox, first: wire.Request) -> None:
    signal.signal(signal.SIGTERM, _stop)
    request: wire.Request | None = first
    process = os.getpid()
    try:
        while request is not None:
            try:
                result = attempt.perform(request)
            except BaseException as error:
                censor = error if isinstance(error, Censor) else Censor(f"the environment raised {describe(error)}")
                if os.getpid() == process:
                    wire.send({"id": request["id"], "censor": censor.message()}, new_line=True)
                return
            if os.getpid() != process:
                return
            wire.send({"id": request["id"], "result": result})
            request = None if request["op"] == "end" else inbox.receive()
    finally:
        # A process that the environment itself forked must neither answer nor close it.
        if os.getpid() == process:
            attempt.close()


def _next_attempt(inbox: wire.Inbox) -> wire.Request:
    """Skips whatever was sent to a child that did not live to read it."""
    while True:
        request = inbox.receive()
        if request is not None and request["op"] == "open" and request["first"]:
            return request


def _fork_attempt(attempt: Attempt, inbox: wire.Inbox, first: wire.Request, saved: generators.Saved | None) -> str:
    # The child's collector then leaves the parent's pages alone, which saves copying them.
    gc.freeze()
    child = processes.fork()
    if child == 0:
        code = 1
        try:
            os.setpgid(0, 0)
            if saved is not None:
                saved.restore()
            _run_attempt(attempt, inbox, first)
            code = 0
        finally:
            processes.leave(code)
    inbox.forget()
    status = processes.wait(child, 0)[1]
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    return processes.how_it_ended(status)


def _serve(inbox: wire.Inbox) -> None:
    load = inbox.receive()
    if load is None:
        return
    try:
        environment, loaded = loader.load(load)
    except Censor as censor:
        wire.send({"id": 0, "censor": censor.message()})
        return
    # An unseeded attempt starts where the import left the generators, if it touched them.
    saved = generators.Saved() if loaded["importDrew"] else None
    blueprint, prepared = Blueprint(environment, load["file"]), PreparedStates(environment)
    wire.send({"id": 0, "result": loaded})
    if load["once"] or not loaded["reusable"]:
        _run_attempt(Attempt(blueprint, NOTHING), inbox, _next_attempt(inbox))
        wire.send({"idle": "exit code 0"}, new_line=True)
        return
    # The watchdog's request to stop is for the child, which the parent must outlive to clean up after it.
    signal.signal(signal.SIGTERM, lambda *_: None)
    while True:
        first = _next_attempt(inbox)
        ended = _fork_attempt(Attempt(blueprint, prepared.get(first)), inbox, first, saved)
        wire.send({"idle": ended}, new_line=True)


def serve() -> NoReturn:
    with contextlib.suppress(EOFError, ConnectionError, Censor):
        _serve(wire.Inbox())
    # Not sys.exit, which would wait for the environment's threads.
    processes.leave(0)
