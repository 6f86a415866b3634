"""Runs one command, and keeps it within the caps that the watchdog outside does not cover."""

from __future__ import annotations

import contextlib
import os
import resource
import select
import signal
import subprocess
import time
from typing import NamedTuple

from samerun_host.endings import CapReached

MOST_PROCESSES = 512
MOST_OUTPUT_MIB = 8
CUT = f"[samerun kept only the first {MOST_OUTPUT_MIB} MiB]"
TIMED_OUT = -1
_LOOK_EVERY_MS = 20


class Finished(NamedTuple):
    text: str
    exit_code: int
    timed_out: bool = False


def _check_processes() -> None:
    if sum(name.isdigit() for name in os.listdir("/proc")) > MOST_PROCESSES:
        raise CapReached(f"the commands had over {MOST_PROCESSES} processes at once")


def _check_disk() -> None:
    for folder in os.environ["SAMERUN_CONFINED"].split(os.pathsep):
        usage = os.statvfs(folder)
        if usage.f_bavail == 0:
            raise _disk_full(f"the commands filled {folder}")


def _disk_full(what: str) -> CapReached:
    usage = os.statvfs("/tmp")
    return CapReached(f"{what}, at the cap of {usage.f_blocks * usage.f_frsize >> 20} MiB (--limit folder=N raises it)")


class _Output:
    """What a command's pipes have given so far. Past the cap they are still read, so that the command can finish."""

    def __init__(self, descriptors: list[int]) -> None:
        self._kept = {descriptor: bytearray() for descriptor in descriptors}
        self._poll = select.poll()
        self.open = set(descriptors)
        self.was_cut = False
        for descriptor in descriptors:
            self._poll.register(descriptor, select.POLLIN)

    def read(self, milliseconds: int) -> bool:
        """Whether there was anything to read in that time."""
        ready = self._poll.poll(milliseconds)
        for descriptor, _ in ready:
            chunk = os.read(descriptor, 1 << 20)
            if not chunk:
                self._poll.unregister(descriptor)
                self.open.remove(descriptor)
            elif len(self._kept[descriptor]) < MOST_OUTPUT_MIB << 20:
                self._kept[descriptor] += chunk
            else:
                self.was_cut = True
        return bool(ready)

    def texts(self) -> list[str]:
        return [kept.decode("utf-8", "replace") for kept in self._kept.values()]


class Shell:
    def __init__(
        self,
        folder: str,
        interpreter: list[str],
        variables: dict[str, str],
        *,
        in_container: bool,
        stderr_first: bool = False,
    ) -> None:
        self._folder, self._interpreter, self._variables = folder, interpreter, variables
        self._in_container, self._stderr_first = in_container, stderr_first
        # A process in the background may still write to its command's pipes, and would die if they were closed.
        self._with_open_pipes: list[subprocess.Popen[bytes]] = []
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # The kernel counts threads too, and exempts root, so the processes are also counted while a command runs.
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NPROC, (8 * MOST_PROCESSES, 8 * MOST_PROCESSES))

    def run(self, command: str, timeout: float | None) -> Finished:
        process = subprocess.Popen(
            [*self._interpreter, command],
            cwd=self._folder,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if self._stderr_first else subprocess.STDOUT,
            start_new_session=True,
        )
        output = _Output([pipe.fileno() for pipe in (process.stderr, process.stdout) if pipe])
        timed_out = not self._wait(process, output, timeout)
        if timed_out:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        code = process.wait()
        output.read(0)
        if output.open:
            self._with_open_pipes.append(process)
        text = "\n".join(filter(None, output.texts())) + (f"\n{CUT}" if output.was_cut else "")
        _check_processes()
        _check_disk()
        if "No space left on device" in text and code != 0 and "/dev/full" not in command:
            raise _disk_full("a command found no space")
        if code < 0 and self._in_container:
            code = 128 - code
        return Finished(text, TIMED_OUT if timed_out else code, timed_out)

    def _wait(self, process: subprocess.Popen[bytes], output: _Output, timeout: float | None) -> bool:
        """False if the time ran out. A local harness also waits for the end of the output; a container's does not."""
        # No control freezes this clock.
        began = looked = time.monotonic()
        while True:
            if output.open:
                output.read(_LOOK_EVERY_MS)
            else:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(_LOOK_EVERY_MS / 1000)
            if process.poll() is not None and (self._in_container or not output.open):
                return True
            now = time.monotonic()
            if timeout is not None and now - began > timeout:
                return False
            if now - looked > _LOOK_EVERY_MS / 1000:
                looked = now
                _check_processes()
