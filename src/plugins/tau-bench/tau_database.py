"""A domain's starting data, and tau-bench's own hash of it without the cost of spelling out unchanged records."""

from __future__ import annotations

import marshal
from typing import cast

from tau_bench.envs.base import consistent_hash, to_hashable

Data = dict[str, dict[str, object]]


def _exact(value: object) -> bytes:
    """Bytes that tell 1, 1.0 and True apart. Version 2 does not depend on which objects are shared."""
    return marshal.dumps(value, 2)  # type: ignore[arg-type]


class _Spelled:
    """Stands for a value in the text that tau-bench hashes."""

    def __init__(self, value: object) -> None:
        self._text = repr(to_hashable(value))

    def __repr__(self) -> str:
        return self._text


class Database:
    """Never changes once it is built, so that attempts may share it."""

    def __init__(self, data: Data) -> None:
        self._bytes = {name: _exact(table) for name, table in data.items()}
        self._records = {
            name: {key: (_exact(record), _Spelled(record)) for key, record in table.items()}
            for name, table in data.items()
        }
        self._tables = {
            name: _Spelled({key: spelled for key, (_, spelled) in records.items()})
            for name, records in self._records.items()
        }

    def load(self) -> Data:
        return {name: marshal.loads(table) for name, table in self._bytes.items()}

    def _with_stand_ins(self, name: str, table: dict[str, object]) -> object:
        if _exact(table) == self._bytes.get(name):
            return self._tables[name]
        known = self._records.get(name, {})
        return {
            key: known[key][1] if key in known and known[key][0] == _exact(record) else record
            for key, record in table.items()
        }

    def examine(self, data: Data) -> tuple[str, list[object]]:
        """The hash of `data`, and its records that are not the starting ones (None for one that is gone)."""
        tables = {name: self._with_stand_ins(name, table) for name, table in data.items()}
        changed: list[object] = [
            {"table": name, "key": key, "record": table.get(key)}
            for name, table in tables.items()
            if isinstance(table, dict)
            for key in {**self._records.get(name, {}), **table}
            if not isinstance(table.get(key), _Spelled)
        ]
        return cast(str, consistent_hash(to_hashable(tables))), changed
