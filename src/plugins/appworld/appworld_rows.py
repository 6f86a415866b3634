"""A database's rows, told as their difference from the base database, which has hundreds of thousands.

Two databases on one base have the same rows exactly if they have the same difference from it.
"""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

Tables = dict[str, dict[str, str]]

REMOVED = "(removed)"
# How a search index is laid out depends on when it was committed. Its rows are in the virtual table.
_INDEX_PARTS = ("config", "content", "data", "docsize", "idx")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _base_file(app: str) -> Path:
    return Path(f"data/base_dbs/{app}.db").resolve()


def _base_uri(app: str) -> str:
    return _base_file(app).as_uri() + "?mode=ro&immutable=1"


def _columns(database: sqlite3.Connection, schema: str) -> dict[str, list[str]]:
    tables = database.execute(f"SELECT name, rootpage FROM {schema}.sqlite_master WHERE type = 'table'").fetchall()
    hidden = {f"{name}_{part}" for name, page in tables if not page for part in _INDEX_PARTS}
    return {
        name: [column[1] for column in database.execute(f"PRAGMA {schema}.table_info({_quoted(name)})")]
        for name, _ in tables
        if name not in hidden and not name.startswith("sqlite_")
    }


def _rows(database: sqlite3.Connection, schema: str, table: str, columns: list[str], other: str | None) -> Counter[str]:
    """The table's rows in `schema`, without those that `other` has unchanged in the same place."""
    query = f"SELECT * FROM {schema}.{_quoted(table)} AS a"
    if other:
        same = [f"a.{c} IS b.{c} COLLATE BINARY AND typeof(a.{c}) = typeof(b.{c})" for c in map(_quoted, columns)]
        query += f" WHERE NOT EXISTS (SELECT 1 FROM {other}.{_quoted(table)} AS b WHERE b.rowid = a.rowid AND "
        query += " AND ".join(same) + ")"
    rows = database.execute(query) if columns else ()
    return Counter(json.dumps(dict(zip(columns, row)), default=lambda blob: {"hex": blob.hex()}) for row in rows)


def _untouched(database: sqlite3.Connection, image: bytes, base_image: bytes) -> set[str]:
    """Tables whose every page is still the base's, byte for byte, and whose rows therefore need no comparing."""
    size = database.execute("PRAGMA page_size").fetchone()[0]
    try:
        pages = database.execute("SELECT name, pageno FROM dbstat").fetchall()
    except sqlite3.OperationalError:  # Not every build of SQLite has dbstat.
        return set()
    spans = ((name, slice((page - 1) * size, page * size)) for name, page in pages)
    touched = {name for name, span in spans if image[span] != base_image[span]}
    same_root = "SELECT name FROM main.sqlite_master JOIN base.sqlite_master USING (name, rootpage) WHERE rootpage > 0"
    names = {name for (name,) in database.execute(same_root)} - touched
    return names | {name.removesuffix("_content") for name in names if name.endswith("_fts_content")}


def rows_of(app: str, connection: sqlite3.Connection) -> Tables:
    """Reads a copy, so that the connection is left as it was."""
    image = connection.serialize() if connection.execute("PRAGMA page_count").fetchone()[0] else b""
    tables: Tables = {}
    with closing(sqlite3.connect(":memory:", uri=True)) as copy:
        if image:
            copy.deserialize(image)
        copy.execute("ATTACH ? AS base", (_base_uri(app),))
        current, base = _columns(copy, "main"), _columns(copy, "base")
        untouched = _untouched(copy, image, _base_file(app).read_bytes())
        for table in {**base, **current}:
            alike = current.get(table) == base.get(table)
            rows: list[str] = []
            if not alike or table not in untouched:
                now = _rows(copy, "main", table, current.get(table, []), "base" if alike else None)
                before = _rows(copy, "base", table, base.get(table, []), "main" if alike else None)
                rows = [*(now - before).elements(), *(f'{{"{REMOVED}": {row}}}' for row in (before - now).elements())]
            tables[f"{app}.{table}"] = {"form": "rows", "json": f"[{', '.join(rows)}]"}
    return tables


def _stay_inside(action: int, *_: str | None) -> int:
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


def rows_after(app: str, stream: str) -> Tables:
    """The rows that a change stream leaves. A ValueError names the line that cannot be applied."""
    with closing(sqlite3.connect(":memory:", uri=True)) as copy:
        with closing(sqlite3.connect(_base_uri(app), uri=True)) as base:
            base.backup(copy)
        copy.set_authorizer(_stay_inside)
        for number, line in enumerate(stream.split("\n")[:-1], 1):
            try:
                statement, parameters, many = json.loads(line)
                (copy.executemany if many else copy.execute)(statement, parameters)
            except (sqlite3.Error, ValueError, TypeError, OverflowError) as error:
                kind = type(error).__name__
                raise ValueError(f"dbs/{app}.jsonl: change {number} does not fit the base database ({kind})") from None
        copy.commit()
        return rows_of(app, copy)
