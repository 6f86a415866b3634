"""Reads the SQLite databases that the environment keeps in memory, which the runner cannot see from outside."""

from __future__ import annotations

import sqlite3

from .state import exact_json

_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_stat*' ORDER BY name"

_connections: list[sqlite3.Connection] = []


def _select(connection: sqlite3.Connection, query: str) -> list[dict[str, object]]:
    cursor = sqlite3.Cursor(connection)
    rows = cursor.execute(query).fetchall()
    return [dict(zip((column[0] for column in cursor.description), row)) for row in rows]


def note(connection: sqlite3.Connection) -> None:
    """Takes note of a new connection, if it has no file."""
    if not _select(connection, "PRAGMA database_list")[0]["file"]:
        _connections.append(connection)


def _tables(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    try:
        names = [str(row["name"]) for row in _select(connection, _TABLES)]
        quoted = [name.replace('"', '""') for name in names]
        return [(name, exact_json(_select(connection, f'SELECT * FROM "{each}"'))) for name, each in zip(names, quoted)]
    except sqlite3.ProgrammingError as error:
        if "closed" in str(error):
            return []
        return [("(not compared)", exact_json(["only the thread that opened this database may read it"]))]


def read() -> list[list[tuple[str, str]]]:
    """The rows of each table of each database, as JSON text."""
    return [_tables(connection) for connection in _connections]
