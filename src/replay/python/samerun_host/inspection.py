"""Answers `inspect`: looks into the host's own process, and changes it, for the experiments of `explain`."""

from __future__ import annotations

import random
import sys
from collections.abc import Mapping
from types import FrameType
from typing import cast

from . import entropy, generators, reads

_entered: dict[str, None] = {}


def _switch(source: str, after_reads: int, seed: int) -> None:
    """Seeds a source anew in the middle of a step, after it has been read `after_reads` times."""
    note = reads.note

    def counting(read_source: str, api: str) -> None:
        nonlocal after_reads
        note(read_source, api)
        after_reads -= read_source == source
        if after_reads >= 0:
            return
        reads.note = note
        if source == "rng":
            generators.seed(seed)
        else:
            entropy.pin(seed, "attempt")

    reads.note = counting  # type: ignore[assignment]


def _shift(draws: int) -> None:
    """Moves the global generator by so many of its 32-bit words. It can go back only within its current block."""
    version, words, spare = random.getstate()
    if draws > 0:
        random._inst.getrandbits(32 * draws)
    elif words[-1] + draws >= 0:
        random.setstate((version, (*words[:-1], words[-1] + draws), spare))


def _watch() -> None:
    """Notes the installed packages whose code runs from now on."""

    def on_event(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and reads.is_installed(frame.f_code.co_filename):
            _entered.setdefault(str(frame.f_globals.get("__name__")).partition(".")[0])

    sys.setprofile(on_event)


def _distributions_that_ran() -> list[str]:
    """The packages whose code ran. The latest comes first, since it is the likeliest to have made the result."""
    sys.setprofile(None)
    import importlib.metadata

    owners: dict[str, list[str]] = {package: [] for package in reversed(_entered)}
    for distribution in importlib.metadata.distributions():
        for package in {file.parts[0].removesuffix(".py") for file in distribution.files or []} & owners.keys():
            owners[package].append(distribution.metadata["Name"].lower().replace("_", "-"))
    return list(dict.fromkeys(name for names in owners.values() for name in names))


def inspect_process(name: str, arguments: object, instance: object) -> object:
    """Any JSON value, or `{"unknown": reason}`."""
    given = cast(Mapping[str, object], arguments)
    if name == "switch":
        _switch(str(given["source"]), cast(int, given["afterReads"]), cast(int, given["seed"]))
        return None
    if name == "shift":
        _shift(cast(int, given["draws"]))
        return None
    if name == "watch":
        _watch()
        return None
    if name == "databases":
        # Only a host that plays a tape has taken note of connections.
        noted = sys.modules.get(f"{__package__}.memory_databases")
        return noted.read() if noted else []
    if name == "lines":
        from . import lines

        return lines.read()
    if name == "ran":
        return _distributions_that_ran()
    # Imported late, so that attempts which count never pay for it.
    from . import leaks

    if name not in leaks.INSPECTIONS:
        return {"unknown": f"this host cannot inspect {name}"}
    slots = leaks.lasting_slots(instance, cast(list[str], given.get("packages", [])))
    return leaks.INSPECTIONS[name](slots, cast("str | None", given.get("name")))
