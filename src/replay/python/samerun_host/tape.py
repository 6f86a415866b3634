"""Plays the tape of control R, and lists the draws of each phase. With no tape, nothing here has any effect.

A caller always draws the pinned value first, so that a taped draw never shifts what a later one gives by default.
"""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from types import FrameType
from typing import NamedTuple, Optional, TypedDict

from . import reads

IMPORT_PHASE = "import"
MOST_DRAWS_IN_A_PHASE = 5000
MOST_OPTIONS = 5000
_MOST_OPTION_CHARACTERS_IN_A_PHASE = 4_000_000
_MOST_BYTES = 65536
# Python refuses to write much longer numbers in decimal.
_MOST_BITS = 8192
_END_OF_TIME = 2**63

_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,2499}")
_DECIMAL = re.compile(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_HEX = re.compile(r"[0-9a-f]*")
# A draw is named after the function of these modules that the environment called, such as `uuid.uuid4`.
_NAMING_MODULES = ("random", "secrets", "uuid")

Draw = dict[str, object]
Values = dict[str, list[Optional[str]]]


class Tape(TypedDict):
    phases: dict[str, Values]


class Menu(NamedTuple):
    """What a draw chooses from, as far as that can be seen."""

    options: list[str] | None = None
    shares: list[float] | None = None


NO_MENU = Menu()


class _Phase:
    def __init__(self, values: Values) -> None:
        self.draws: list[Draw] = []
        self._values = values
        self._counts: dict[str, int] = {}
        self._option_characters = 0

    def room(self) -> int:
        return MOST_DRAWS_IN_A_PHASE - len(self.draws)

    def next_text(self, primitive: str) -> str | None:
        position = self._counts.get(primitive, 0)
        self._counts[primitive] = position + 1
        values = self._values.get(primitive, [])
        text = values[position] if position < len(values) and self.room() > 0 else None
        return text if isinstance(text, str) else None

    def report(self, draw: Draw, menu: Menu) -> None:
        if self.room() <= 0:
            return
        if self._option_characters < _MOST_OPTION_CHARACTERS_IN_A_PHASE:
            if menu.options is not None:
                draw["options"] = menu.options
                self._option_characters += len(menu.options) + sum(map(len, menu.options))
            if menu.shares is not None:
                draw["shares"] = menu.shares
                self._option_characters += len(menu.shares)
        self.draws.append(draw)


class _Thread(threading.local):
    is_muted = False


# The installed packages that the environment's file only adapts. A draw is placed in them, and not in the adapter.
adapted_packages: set[str] = set()

_thread = _Thread()
_tape: Tape | None = None
_phase: _Phase | None = None
_steps = 0
_last_time: int | None = None
_time_after_import: int | None = None
_import_draws: list[Draw] = []


def _whole_number_below(limit: int, text: str | None) -> int | None:
    return int(text) if text is not None and _WHOLE_NUMBER.fullmatch(text) and int(text) < limit else None


class Call:
    """A call that the environment made, whose draws come from the tape. Each method takes the pinned value."""

    def __init__(self, phase: _Phase, source: str, api: str, where: str) -> None:
        self._phase = phase
        self._origin = {"source": source, "api": api, "where": where}

    def room(self) -> int:
        """How many more draws the phase can take from the tape."""
        return self._phase.room()

    def _report(self, primitive: str, value: object, menu: Menu = NO_MENU) -> None:
        self._phase.report({"primitive": primitive, "value": str(value), **self._origin}, menu)

    def below(self, limit: int, pinned: int, menu: Menu = NO_MENU) -> int:
        if limit.bit_length() > _MOST_BITS:
            return pinned
        primitive = f"below:{limit}"
        taped = _whole_number_below(limit, self._phase.next_text(primitive))
        value = pinned if taped is None else taped
        self._report(primitive, value, menu)
        return value

    def fraction(self, pinned: float, menu: Menu = NO_MENU) -> float:
        text = self._phase.next_text("float")
        if text is None or not _DECIMAL.fullmatch(text) or float(text) >= 1:
            text = repr(pinned)
        self._report("float", text, menu)
        return float(text)

    def random_bytes(self, pinned: bytes) -> bytes:
        if len(pinned) > _MOST_BYTES:
            return pinned
        primitive = f"bytes:{len(pinned)}"
        text = self._phase.next_text(primitive)
        if text is None or len(text) != 2 * len(pinned) or not _HEX.fullmatch(text):
            text = pinned.hex()
        self._report(primitive, text)
        return bytes.fromhex(text)

    def instant(self, pinned: int) -> int:
        global _last_time
        taped = _whole_number_below(_END_OF_TIME, self._phase.next_text("time"))
        if taped is not None:
            _last_time = taped
        value = pinned if _last_time is None else _last_time
        self._report("time", value)
        return value

    def distinct(self, limit: int, pinned: list[int], menu: Menu, barred: Iterable[int] = ()) -> list[int]:
        """Different indices below `limit`, one draw each. An index that is taken gives way to the next free one."""
        primitive, taken = f"below:{limit}", set(barred)
        on_tape = range(min(len(pinned), self.room()))
        taped = {position: _whole_number_below(limit, self._phase.next_text(primitive)) for position in on_tape}

        def claim(index: int) -> int:
            while index in taken:
                index = (index + 1) % limit
            taken.add(index)
            return index

        chosen = {at: claim(index) for at, index in taped.items() if index is not None}
        # Pinned indices that are still free are claimed before the others move, so that few positions change.
        chosen.update({at: claim(index) for at, index in enumerate(pinned) if at not in chosen and index not in taken})
        indices = [chosen[at] if at in chosen else claim(index) for at, index in enumerate(pinned)]
        for position in on_tape:
            self._report(primitive, indices[position], menu)
        return indices


def _is_import(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"


def call(source: str, api: str) -> Call | None:
    """The present call, or None if it is not taped: outside a phase, within a primitive, or in a package's import."""
    phase = _phase
    if phase is None or _thread.is_muted or phase.room() <= 0 or reads.is_harness_read():
        return None
    caller: FrameType | None = None
    in_adapted: FrameType | None = None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        path = frame.f_code.co_filename
        is_library = reads.is_library(path)
        if path.startswith("<") and not is_library:
            # Generated code, such as a dataclass's constructor, has no line that a reader could look up.
            caller = caller or frame
        elif not is_library and not reads.is_installed(path):
            # When a script only launches an installed server, the draw is placed in the server's code.
            is_launcher = frame.f_code.co_name == "<module>" and not _is_import(frame)
            caller = caller if caller and is_launcher else frame
            break
        elif _is_import(frame):
            return None
        elif not is_library:
            caller = caller or frame
            if in_adapted is None and frame.f_globals.get("__name__", "").partition(".")[0] in adapted_packages:
                in_adapted = frame
        elif caller is None and (module := os.path.basename(path).removesuffix(".py")) in _NAMING_MODULES:
            api = f"{module}.{frame.f_code.co_name}"
        frame = frame.f_back
    caller = in_adapted or caller
    if caller is None:
        return None
    return Call(phase, source, api, f"{reads.short_path(caller.f_code.co_filename)}:{caller.f_lineno}")


@contextlib.contextmanager
def muted() -> Iterator[None]:
    """For drawing a pinned value, whose own draws are neither taped nor reported."""
    before, _thread.is_muted = _thread.is_muted, True
    try:
        yield
    finally:
        _thread.is_muted = before


def random_bytes(source: str, api: str, pinned: bytes) -> bytes:
    taped = call(source, api)
    return taped.random_bytes(pinned) if taped else pinned


def instant(api: str, pinned: int) -> int:
    """A read that is not taped, such as the oracle's, still sees the time at which the tape left the clock."""
    taped = call("clock", api)
    if taped:
        return taped.instant(pinned)
    return pinned if _last_time is None else _last_time


def release_clock() -> None:
    global _last_time
    _last_time = None


def _begin(name: str) -> None:
    global _phase
    _phase = None if _tape is None else _Phase(_tape["phases"].get(name, {}))


def start(tape: Tape | None, *, at_import: bool) -> None:
    """Begins the import or the constructor."""
    global _tape, _steps, _last_time
    _tape, _steps, _last_time = tape, 0, None if tape is None else _time_after_import
    _begin(IMPORT_PHASE if at_import else "0")


def begin_step() -> None:
    global _steps
    _steps += 1
    _begin(str(_steps))


def has_drawn() -> bool:
    return _phase is not None and bool(_phase.draws)


def end_phase() -> list[Draw] | None:
    """The phase's draws, or None if none was being played. Nothing is taped until the next one begins."""
    global _phase
    phase, _phase = _phase, None
    return None if phase is None else phase.draws


def end_import() -> bool:
    """Keeps what the import did for every attempt of this host, and says whether it drew."""
    global _time_after_import
    _import_draws[:], _time_after_import = end_phase() or [], _last_time
    return bool(_import_draws)


def import_usage() -> dict[str, object]:
    return {} if _tape is None else {"importDraws": _import_draws}
