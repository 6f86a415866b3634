"""Puts a process's generators, clock and entropy under a control."""

from __future__ import annotations

from . import clock, entropy, generators, reads
from .wire import Conditions


def install() -> None:
    """Call once, before the environment is imported."""
    clock.install()
    entropy.install()
    generators.install()


def apply(conditions: Conditions, phase: str) -> None:
    clock.set_times([] if conditions["clock"] is None else [conditions["clock"]])
    entropy.pin(conditions["entropySeed"], phase)
    if conditions["seed"] is not None:
        generators.seed(conditions["seed"])
    reads.take()


def usage() -> dict[str, object]:
    """What was drawn and read since the last call, and where the generators now stand."""
    taken = reads.take()
    return {"rng": generators.position(), **({"reads": taken} if taken else {})}
