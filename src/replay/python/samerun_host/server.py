"""The warm parent: it imports the environment once, then forks a child for each attempt."""

from __future__ import annotations

import contextlib
import functools
import gc
import json
import os
import signal
from typing import NoReturn

from . import generators, loader, processes, wire
from .attempt import Attempt, Blueprint, Preparation
from .endings import CapReached, Censor
from .results import describe
from .state import exact_json

_MOST_PURE_STATES = 32
_RUNNER_GONE = b"gone"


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


class _ImportingAttempt(Attempt):
    """Imports the user's file for itself, in the fork of a parent that has imported only their framework."""

    def __init__(self, blueprint: Blueprint, load: wire.Request) -> None:
        super().__init__(blueprint)
        self._load = load

    def perform(self, request: wire.Request) -> dict[str, object]:
        if request["op"] == "open" and request["first"]:
            environment = loader.import_for_attempt(self._load, request["conditions"])
            super().__init__(Blueprint(environment, self._load["file"]))
        return super().perform(request)


class _Parent:
    """Serves attempts, each in a fork of this process."""

    def __init__(self, blueprint: Blueprint, inbox: wire.Inbox, import_drew: bool) -> None:
        self._blueprint = blueprint
        self._inbox = inbox
        # An unseeded attempt starts where the import left the generators, if it touched them.
        self._generators = generators.Saved() if import_drew else None
        self._folders = processes.scratch_paths()
        self._attributes = processes.extended_attributes(self._folders)

    def serve(self, loaded: dict[str, object]) -> NoReturn:
        environment = self._blueprint.environment
        prepares = self._blueprint.takes_prepared and hasattr(environment, "prepare_key")
        if prepares and not getattr(environment, "prepare_is_pure", False):
            self._serve_through_holders(loaded)
        wire.send({"id": 0, "result": loaded})
        preparations: dict[bytes, Preparation | None] = {}
        while True:
            first, attempt = _next_attempt(self._inbox), Attempt(self._blueprint)
            if prepares and (preparation := self._pure_preparation(first, preparations)):
                attempt.start_from(preparation)
            self._say_idle(self._fork_attempt(attempt, first))

    def serve_importing(self, load: wire.Request, loaded: dict[str, object]) -> NoReturn:
        wire.send({"id": 0, "result": loaded})
        while True:
            first = _next_attempt(self._inbox)
            self._say_idle(self._fork_attempt(_ImportingAttempt(self._blueprint, load), first))

    def _key_of(self, request: wire.Request) -> bytes:
        """Empty if the attempt is to prepare its own state."""
        try:
            key = self._blueprint.environment.prepare_key(json.loads(request["task"]), request["settings"])  # type: ignore[attr-defined]
            return b"" if key is None else exact_json(key).encode()
        except (Exception, Censor):
            return b""

    def _pure_preparation(self, request: wire.Request, known: dict[bytes, Preparation | None]) -> Preparation | None:
        """Prepares in this very process, and keeps the states that were used last."""
        key = self._key_of(request)
        if not key:
            return None
        if key not in known:
            preparation = Preparation(self._blueprint, request)
            known[key] = preparation if preparation.can_be_shared else None
        known[key] = known.pop(key)
        if len(known) > _MOST_PURE_STATES:
            del known[next(iter(known))]
        return known[key]

    def _serve_through_holders(self, loaded: dict[str, object]) -> NoReturn:
        """What `prepare` changes in a module must not reach the cases of another key, so it runs in a fork: a holder.

        A holder serves attempts until the key changes, and hands that request back. There is always exactly one when
        the runner hears from us, because the runner takes any further process for one that an attempt left.
        """
        greeting: dict[str, object] | None = {"id": 0, "result": loaded}
        while True:
            handed_back, ended = processes.run_forked(functools.partial(self._hold_until_gone, greeting))
            if handed_back == _RUNNER_GONE:
                raise EOFError
            self._inbox.replace(handed_back)
            greeting = None if handed_back else self._idle_message(ended)

    def _hold_until_gone(self, greeting: dict[str, object] | None) -> bytes:
        try:
            return self._hold(greeting)
        except (EOFError, ConnectionError):
            return _RUNNER_GONE

    def _hold(self, greeting: dict[str, object] | None) -> bytes:
        """Gives the requests that are for the next holder. With none, it ended as an attempt's own process."""
        if self._generators is not None:
            self._generators.restore()
        if greeting:
            wire.send(greeting, new_line=True)
        held: tuple[bytes, Preparation] | None = None
        while True:
            first, attempt = _next_attempt(self._inbox), Attempt(self._blueprint)
            key, _ = processes.run_forked(functools.partial(self._key_of, first))
            if held and held[0] != key:
                return wire.line_of(first) + self._inbox.unread()
            if key:
                held = held or (key, Preparation(self._blueprint, first))
                attempt.start_from(held[1])
            if held and not held[1].can_be_shared:
                _run_attempt(attempt, self._inbox, first)
                return b""
            self._say_idle(self._fork_attempt(attempt, first))

    def _fork_attempt(self, attempt: Attempt, first: wire.Request) -> str:
        # The child's collector then leaves the parent's pages alone, which saves copying them.
        gc.freeze()
        child = processes.fork()
        if child == 0:
            code = 1
            try:
                os.setpgid(0, 0)
                if self._generators is not None:
                    self._generators.restore()
                _run_attempt(attempt, self._inbox, first)
                code = 0
            finally:
                processes.leave(code)
        self._inbox.replace(b"")
        status = processes.wait(child, 0)[1]
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        return processes.how_it_ended(status)

    def _idle_message(self, ended: str) -> dict[str, object]:
        """The host is spent if the attempt left something that the runner can neither see nor wipe."""
        is_spent = processes.has_ipc_objects() or processes.extended_attributes(self._folders) != self._attributes
        return {"idle": ended, "spent": True} if is_spent else {"idle": ended}

    def _say_idle(self, ended: str) -> None:
        wire.send(self._idle_message(ended), new_line=True)


def _serve(inbox: wire.Inbox) -> None:
    load = inbox.receive()
    if load is None:
        return
    if "preload" in load:
        loaded = loader.preload(load)
        signal.signal(signal.SIGTERM, lambda *_: None)
        _Parent(Blueprint(object, load["file"]), inbox, False).serve_importing(load, loaded)
    try:
        environment, loaded = loader.load(load)
    except Censor as censor:
        wire.send({"id": 0, "censor": censor.message()})
        return
    blueprint = Blueprint(environment, load["file"])
    if load["once"] or not loaded["reusable"]:
        wire.send({"id": 0, "result": loaded})
        _run_attempt(Attempt(blueprint), inbox, _next_attempt(inbox))
        wire.send({"idle": "exit code 0"}, new_line=True)
        return
    # The watchdog's request to stop is for the child, which the parent must outlive to clean up after it.
    signal.signal(signal.SIGTERM, lambda *_: None)
    _Parent(blueprint, inbox, bool(loaded["importDrew"])).serve(loaded)


def serve() -> NoReturn:
    with contextlib.suppress(EOFError, ConnectionError, Censor):
        _serve(wire.Inbox())
    # Not sys.exit, which would wait for the environment's threads.
    processes.leave(0)
