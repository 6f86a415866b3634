"""Answers `inspect`: looks into the host's own process, and changes it, for the experiments of `explain`."""

from __future__ import annotations

import random
from collections.abc import Mapping
from typing import cast

from . import entropy, generators, reads


def _switch(source: str, after_reads: int, seed: int) -> None:
    """Seeds a source anew in the middle of a step, once it has been read so often."""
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


def inspect_process(name: str, arguments: object, instance: object) -> object:
    """Any JSON value, or `{"unknown": reason}`."""
    given = cast(Mapping[str, object], arguments)
    if name == "switch":
        _switch(str(given["source"]), cast(int, given["afterReads"]), cast(int, given["seed"]))
        return None
    if name == "shift":
        _shift(cast(int, given["draws"]))
        return None
    # Imported late, so that attempts which count never pay for it.
    from . import lasting, leaks

    if name not in leaks.INSPECTIONS:
        return {"unknown": f"this host cannot inspect {name}"}
    slots = lasting.lasting_slots(instance, cast(list[str], given.get("packages", [])))
    return leaks.INSPECTIONS[name](slots, cast("str | None", given.get("name")))
