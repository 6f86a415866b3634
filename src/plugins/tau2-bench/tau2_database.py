"""Builds a domain's environments without the cost of loading and hashing thousands of records that no call touches."""

from __future__ import annotations

import json
import pickle
from collections.abc import Iterator, MutableMapping
from types import SimpleNamespace
from typing import NamedTuple, cast

from tau2_package import makers_constructor, utils

# Their databases are large, and are made of tables from an id to a record.
_LARGE_DOMAINS = ("airline", "retail")


def _spelled(record: object) -> str:
    """A record's part of the text that tau2-bench hashes."""
    return json.dumps(cast(SimpleNamespace, record).model_dump(), sort_keys=True, default=str)


class _Stored(NamedTuple):
    pickled: bytes
    spelled: str


class _Table(MutableMapping[str, object]):
    """Builds each record when it is first asked for. It is no dict, so that nothing can read past it unnoticed."""

    def __init__(self, start: dict[str, _Stored]) -> None:
        self._start = start
        self._records: dict[str, object] = dict(start)

    def __getitem__(self, key: str) -> object:
        record = self._records[key]
        if isinstance(record, _Stored):
            record = self._records[key] = pickle.loads(record.pickled)
        return record

    def __setitem__(self, key: str, record: object) -> None:
        self._records[key] = record

    def __delitem__(self, key: str) -> None:
        del self._records[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._records)

    def __len__(self) -> int:
        return len(self._records)

    def changes(self) -> dict[str, object]:
        """The records that are not the starting ones, with None for one that is gone."""
        touched = {key: _spelled(record) for key, record in self._records.items() if not isinstance(record, _Stored)}
        changed = {key: text for key, text in touched.items() if key not in self._start or text != self._start[key][1]}
        gone = dict.fromkeys(key for key in self._start if key not in self._records)
        return {**{key: json.loads(text) for key, text in changed.items()}, **gone}


def content_of(database: SimpleNamespace) -> dict[str, object]:
    """A database by table: all of it, or for a large one, what has changed."""
    tables = vars(database)
    if any(isinstance(table, _Table) for table in tables.values()):
        return {f"changed_{name}": table.changes() for name, table in tables.items()}
    return cast(dict[str, object], database.model_dump())


class Domain:
    """Never changes once it is built, so that attempts may share it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._construct = makers_constructor(name)
        self._tables: dict[str, dict[str, _Stored]] = {}
        if name not in _LARGE_DOMAINS:
            return
        template = self._construct()
        database = template.tools.db
        self._database_class = type(database)
        # Comparing changes gives the same answers as comparing hashes only if the hash covers all of the data.
        hashes_everything = template.get_db_hash() == utils.get_dict_hash(database.model_dump())
        if hashes_everything and all(isinstance(table, dict) for table in vars(database).values()):
            self._tables = {
                name: {key: _Stored(pickle.dumps(record), _spelled(record)) for key, record in table.items()}
                for name, table in vars(database).items()
            }

    def environment(self, task: SimpleNamespace, **options: object) -> SimpleNamespace:
        """A new environment that has not been given the task's starting state yet."""
        rewrites_database = task.initial_state is not None and task.initial_state.initialization_data is not None
        if rewrites_database or not self._tables:
            return cast(SimpleNamespace, self._construct(**options))
        tables = {name: _Table(start) for name, start in self._tables.items()}
        database = self._database_class.model_construct(**tables)
        environment: SimpleNamespace = self._construct(db=database, **options)
        environment.tools.get_db_hash = lambda: utils.get_dict_hash(content_of(database))
        return environment
