"""SQLite's own randomness and clock lie beyond the tape, so each new connection gets functions that use ours."""

from __future__ import annotations

import datetime
import functools
import sqlite3
from typing import cast

from . import clock, entropy, memory_databases, reads, tape

_TIME_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_KEYWORDS = {"current_date": "date", "current_time": "time", "current_timestamp": "datetime"}
_EPOCH = datetime.datetime(1970, 1, 1)

_connect = sqlite3.connect


@functools.cache
def _plain() -> sqlite3.Connection:
    """A connection that still has SQLite's own functions."""
    return _connect(":memory:", check_same_thread=False)


def _call_own(name: str, values: list[object]) -> object:
    return _plain().execute(f"SELECT {name}({','.join('?' * len(values))})", values).fetchone()[0]


def _random() -> int:
    sign, magnitude = divmod(int.from_bytes(entropy.draw_apart("sqlite.random", 8), "big"), 2**63)
    if call := tape.call("entropy", "sqlite.random"):
        sign, magnitude = call.below(2, sign), call.below(2**63, magnitude)
    return magnitude if sign else -magnitude


def _randomblob(length: object) -> bytes:
    size = len(cast(bytes, _call_own("randomblob", [length])))
    return tape.random_bytes("entropy", "sqlite.randomblob", entropy.draw_apart("sqlite.randomblob", size))


def _time_function(name: str, *given: object) -> object:
    """Calls SQLite's own function, with our time wherever it would have read the clock."""
    values, position = list(given), 1 if name == "strftime" else 0
    time = values[position] if position < len(values) else "now"
    word = time.lower() if isinstance(time, str) and position <= len(values) else ""
    if word == "now" or (word in ("subsec", "subsecond") and sqlite3.sqlite_version_info >= (3, 42)):
        now = _EPOCH + datetime.timedelta(milliseconds=clock.read(f"sqlite.{name}") // 10**6)
        values[position : position + (word == "now")] = [f"{now.isoformat(timespec='milliseconds')}Z"]
    return _call_own(name, values)


def _connect_under_tape(*args: object, **named: object) -> object:
    connection = cast(reads.Function, _connect)(*args, **named)
    if not isinstance(connection, sqlite3.Connection):
        return connection
    memory_databases.note(connection)
    define = functools.partial(cast(reads.Function, sqlite3.Connection.create_function), connection)
    define("random", 0, _random)
    define("randomblob", 1, _randomblob)
    # As deterministic functions they stay allowed in indexes, and a statement reads the clock once for all its rows.
    for keyword, name in _KEYWORDS.items():
        define(keyword, 0, functools.partial(_time_function, name), deterministic=True)
    for name in _TIME_FUNCTIONS:
        if name != "unixepoch" or sqlite3.sqlite_version_info >= (3, 38):
            define(name, -1, functools.partial(_time_function, name), deterministic=True)
    return connection


def install() -> None:
    for module in (sqlite3, sqlite3.dbapi2):
        reads.StandIn(module, "connect", _connect_under_tape)
