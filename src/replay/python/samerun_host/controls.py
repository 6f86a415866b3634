"""Puts a process's generators, clock and entropy under a control."""

from __future__ import annotations

import contextlib
import os
from typing import cast

from . import clock, entropy, generators, reads, tape
from .wire import Conditions


def _install_tape() -> None:
    """These patches are imported only here, so that they cannot change a result under any other control."""
    from . import taped_numpy, taped_random

    taped_random.install()
    generators.on_numpy(taped_numpy.install)
    # Python can be built without SQLite.
    with contextlib.suppress(ImportError):
        from . import taped_sqlite

        taped_sqlite.install()


def install(conditions: Conditions) -> None:
    """Call once, before the environment is imported."""
    clock.install()
    entropy.install()
    if "tape" in conditions:
        _install_tape()
    generators.install()
    if "SAMERUN_HTTP" in os.environ:
        from . import network, network_tls

        network.install()
        network_tls.install()


def apply(conditions: Conditions, phase: str) -> None:
    clock.set_times([] if conditions["clock"] is None else [conditions["clock"]])
    entropy.pin(conditions["entropySeed"], phase)
    if conditions["seed"] is not None:
        generators.start(conditions["seed"])
    reads.take()
    tape.start(cast("tape.Tape | None", conditions.get("tape")), at_import=phase == "import")


def usage() -> dict[str, object]:
    """What was drawn and read since the last call, and where the generators now stand. Ends the tape's phase."""
    taken, draws = reads.take(), tape.end_phase()
    return {
        "rng": generators.position(),
        **({"reads": taken} if taken else {}),
        **({} if draws is None else {"draws": draws}),
    }
