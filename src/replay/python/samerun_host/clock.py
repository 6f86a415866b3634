"""Watches the wall clock, and freezes it on request. Monotonic clocks stay real, or every timeout would hang."""

from __future__ import annotations

import ctypes
import datetime
import gc
import time

from . import reads, tape

_real_nanoseconds = time.time_ns
_datetime = datetime.datetime
_times: list[int] = []


def set_times(microseconds: list[int]) -> None:
    """The times of the next reads; the last one stays. None at all is the real clock."""
    _times[:] = microseconds
    tape.release_clock()


def read(api: str) -> int:
    """The time in nanoseconds."""
    reads.note("clock", api)
    return tape.instant(api, _pinned_time())


def _pinned_time() -> int:
    if not _times:
        return _real_nanoseconds()
    return 1000 * (_times.pop(0) if len(_times) > 1 else _times[0])


def _moment(cls: type[datetime.datetime], api: str, tz: datetime.tzinfo | None) -> datetime.datetime:
    seconds, nanoseconds = divmod(read(api), 10**9)
    return cls.fromtimestamp(seconds, tz).replace(microsecond=nanoseconds // 1000)


def _now(cls: type[datetime.datetime], tz: datetime.tzinfo | None = None) -> datetime.datetime:
    return _moment(cls, "datetime.now", tz)


def _utcnow(cls: type[datetime.datetime]) -> datetime.datetime:
    return _moment(cls, "datetime.utcnow", datetime.timezone.utc).replace(tzinfo=None)


def _today(cls: type[datetime.date]) -> datetime.date:
    if issubclass(cls, _datetime):
        return _moment(cls, "datetime.today", None)
    return cls.fromtimestamp(read("date.today") // 10**9)


def _replace_class_method(cls: type, name: str, function: object) -> None:
    # In place: with a subclass standing in for datetime, YAML, pydantic and `type(x) is` checks would change.
    gc.get_referents(cls.__dict__)[0][name] = classmethod(function)  # type: ignore[arg-type]
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))


def _default_to_now(name: str, position: int, *, as_struct: bool) -> None:
    """Covers a function of `time` that reads the clock when its argument at `position` is left out."""
    original, localtime = getattr(time, name), time.localtime

    def replacement(*args: object) -> object:
        if len(args) < position or (len(args) > position and args[position] is not None):
            return original(*args)
        seconds = read(f"time.{name}") // 10**9
        return original(*args[:position], localtime(seconds) if as_struct else seconds)

    reads.StandIn(time, name, replacement)


def _cover_clock_gettime(name: str, unit: float) -> None:
    original = getattr(time, name)

    def replacement(which: int) -> object:
        if which != time.CLOCK_REALTIME:
            return original(which)
        nanoseconds = read(f"time.{name}")
        return nanoseconds if unit == 1 else nanoseconds / unit

    reads.StandIn(time, name, replacement)


def install() -> None:
    reads.StandIn(time, "time", lambda: read("time.time") / 10**9)
    reads.StandIn(time, "time_ns", lambda: read("time.time_ns"))
    _cover_clock_gettime("clock_gettime", 10**9)
    _cover_clock_gettime("clock_gettime_ns", 1)
    _default_to_now("asctime", 0, as_struct=True)
    _default_to_now("strftime", 1, as_struct=True)
    for name in ("gmtime", "ctime", "localtime"):
        _default_to_now(name, 0, as_struct=False)
    _replace_class_method(datetime.datetime, "now", _now)
    _replace_class_method(datetime.datetime, "utcnow", _utcnow)
    _replace_class_method(datetime.date, "today", _today)
