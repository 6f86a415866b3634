"""Forking, and what makes it unsafe."""

from __future__ import annotations

import contextlib
import json
import os
import stat
import threading
from collections.abc import Callable
from typing import cast

from . import generators
from .endings import Censor
from .wire import REPLIES, REQUESTS, write_all

# Bound now, because an environment may replace these while it runs.
fork, leave, wait = os.fork, os._exit, os.waitpid


def open_files() -> dict[int, int]:
    """The mode of each descriptor that is neither a standard one nor the protocol's."""
    modes = {}
    for descriptor in map(int, os.listdir("/dev/fd")):
        if descriptor > max(REQUESTS, REPLIES):
            with contextlib.suppress(OSError):
                modes[descriptor] = os.fstat(descriptor).st_mode
    return modes


def shared_memory() -> set[str]:
    """Writable mappings that a fork would share and not copy, such as a semaphore's. Only Linux lists them."""
    with contextlib.suppress(OSError), open("/proc/self/maps", errors="replace") as maps:
        return {line for line in maps if " rw-s " in line}
    return set()


def has_children() -> bool:
    try:
        wait(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def has_threads() -> bool:
    return threading.active_count() > 1


def can_fork() -> bool:
    """A fork loses threads, and would talk over its parent on a connection."""
    return not has_threads() and not any(map(stat.S_ISSOCK, open_files().values()))


def how_it_ended(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    return f"signal {-code}" if code < 0 else f"exit code {code}"


def in_a_copy(work: Callable[[], dict[str, object]]) -> dict[str, object]:
    """Runs `work` in a fork, so that nothing it does to memory remains."""
    saved = generators.Saved()
    reading, writing = os.pipe()
    child = fork()
    if child == 0:
        code = 1
        try:
            saved.restore()
            try:
                message = {"result": work()}
            except Censor as censor:
                message = {"censor": censor.message()}
            write_all(writing, json.dumps(message).encode())
            code = 0
        finally:
            leave(code)
    os.close(writing)
    with open(reading, "rb") as pipe:
        text = pipe.read()
    status = wait(child, 0)[1]
    if status != 0:
        raise Censor(f"the oracle's process ended with {how_it_ended(status)}")
    reply = json.loads(text)
    if "censor" in reply:
        passed_on = Censor(reply["censor"]["reason"])
        passed_on.ending, passed_on.setup = reply["censor"]["ending"], reply["censor"]["setup"]
        raise passed_on
    return cast(dict[str, object], reply["result"])
