"""Forking, what makes it unsafe, and what outlasts a fork."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import stat
import threading
from collections.abc import Callable
from typing import cast

from . import generators
from .endings import Censor
from .wire import REPLIES, REQUESTS, write_all

# Bound now, because an environment may replace these while it runs.
fork, leave, wait = os.fork, os._exit, os.waitpid

# The runner starts a host in a folder of its scratch folder.
_SCRATCH = os.path.dirname(os.getcwd())
_IPC_TABLES = [
    path
    for path in ("/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg")
    if "SAMERUN_SANDBOX" in os.environ and os.access(path, os.R_OK)
]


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


def has_ipc_objects() -> bool:
    """System V's shared memory, semaphores and queues. Outside the sandbox they are the machine's, and not ours."""
    for path in _IPC_TABLES:
        with open(path, "rb", buffering=0) as table:
            if table.readall().count(b"\n") > 1:
                return True
    return False


def scratch_paths() -> list[str]:
    walk = os.walk(_SCRATCH)
    return [_SCRATCH, *(os.path.join(parent, name) for parent, folders, files in walk for name in folders + files)]


def extended_attributes(paths: list[str]) -> dict[tuple[str, str], bytes]:
    """Python can list them only on Linux."""
    found = {}
    for path in paths if hasattr(os, "listxattr") else ():
        with contextlib.suppress(OSError):
            found.update({(path, name): os.getxattr(path, name) for name in os.listxattr(path)})
    return found


class Footprint:
    """What this process has that its forks would share, or lose."""

    def __init__(self) -> None:
        self._files, self._memory, self._paths = open_files(), shared_memory(), set(scratch_paths())

    def has_grown(self, *, on_disk: bool = True) -> bool:
        return (
            has_threads()
            or has_children()
            or not open_files().keys() <= self._files.keys()
            or not shared_memory() <= self._memory
            or has_ipc_objects()
            or (on_disk and set(scratch_paths()) != self._paths)
        )


def can_fork() -> bool:
    """A fork loses threads, and would talk over its parent on a connection."""
    return not has_threads() and not any(map(stat.S_ISSOCK, open_files().values()))


def how_it_ended(status: int) -> str:
    code = os.waitstatus_to_exitcode(status)
    return f"signal {-code}" if code < 0 else f"exit code {code}"


def run_forked(work: Callable[[], bytes]) -> tuple[bytes, str]:
    """Runs `work` in a fork. Gives its text, which is empty if it failed, and how the fork ended."""
    reading, writing = os.pipe()
    child = fork()
    if child == 0:
        code = 1
        try:
            os.setpgid(0, 0)
            os.close(reading)
            write_all(writing, work() + b"\0")
            code = 0
        finally:
            leave(code)
    os.close(writing)
    result = bytearray()
    with open(reading, "rb", buffering=0) as pipe:
        # A zero byte ends the result, since a process that the fork left running holds the pipe open.
        while not result.endswith(b"\0") and (chunk := pipe.read(65536)):
            result += chunk
    status = wait(child, 0)[1]
    with contextlib.suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    return b"" if status else bytes(result[:-1]), how_it_ended(status)


def in_a_copy(work: Callable[[], dict[str, object]]) -> dict[str, object]:
    """Runs `work` in a fork, so that nothing it does to memory remains."""
    saved = generators.Saved()

    def answer() -> bytes:
        saved.restore()
        saved.forget_fork()
        try:
            return json.dumps({"result": work(), "untouched": generators.are_untouched()}).encode()
        except Censor as censor:
            return json.dumps({"censor": censor.message()}).encode()

    text, ended = run_forked(answer)
    if not text:
        raise Censor(f"the oracle's process ended with {ended}")
    reply = json.loads(text)
    if "censor" in reply:
        passed_on = Censor(reply["censor"]["reason"])
        passed_on.ending, passed_on.setup = reply["censor"]["ending"], reply["censor"]["setup"]
        raise passed_on
    if reply["untouched"]:
        saved.forget_fork()
    return cast(dict[str, object], reply["result"])
