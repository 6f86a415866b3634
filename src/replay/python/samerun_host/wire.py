"""The protocol's lines: `["<CRC-32 of the message>",<message>]`."""

from __future__ import annotations

import json
import os
import zlib
from collections.abc import Mapping
from typing import TypedDict, cast

VERSION = 1
REQUESTS = 3
REPLIES = 4

# Bound now, because an environment may replace these while it runs.
_read, _write, _dumps, _loads = os.read, os.write, json.JSONEncoder(separators=(",", ":")).encode, json.loads


class Conditions(TypedDict):
    seed: int | None
    reseedEachStep: bool
    clock: int | None
    entropySeed: int | None


class Action(TypedDict):
    kind: str
    tool: str
    arguments: str
    code: str


class NamedFunction(TypedDict):
    file: str
    name: str


class Adapter(TypedDict):
    """Only `file` is always present."""

    file: str
    tools: str
    context: NamedFunction


class Request(TypedDict):
    """The members of every kind of request; `op` says which are present."""

    op: str
    id: int
    version: int
    file: str
    adapter: Adapter
    importPaths: list[str]
    packages: list[str]
    once: bool
    preload: list[str]
    conditions: Conditions
    first: bool
    inPlace: bool
    task: str
    settings: dict[str, object]
    action: Action
    name: str
    arguments: str
    seed: int
    reseedEachStep: bool
    clock: list[int]
    entropySeed: int


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[_write(descriptor, rest) :]


def line_of(message: Mapping[str, object]) -> bytes:
    text = _dumps(message).encode()
    return b'["%08x",%s]\n' % (zlib.crc32(text), text)


def send(message: dict[str, object], *, new_line: bool = False) -> None:
    """`new_line` first ends whatever line a killed child left unfinished."""
    write_all(REPLIES, b"\n" * new_line + line_of(message))


class Inbox:
    def __init__(self) -> None:
        for descriptor in (REQUESTS, REPLIES):
            os.set_blocking(descriptor, True)
            os.set_inheritable(descriptor, False)
        self._buffer = bytearray()

    def receive(self) -> Request | None:
        """The next request, or None for a damaged line. Raises EOFError once the runner has gone."""
        line = self._line()
        text = line[12:-1]
        return cast(Request, _loads(text)) if line[:12] == b'["%08x",' % zlib.crc32(text) else None

    def unread(self) -> bytes:
        return bytes(self._buffer)

    def replace(self, unread: bytes) -> None:
        """Replaces what was read ahead, once a fork has taken that over."""
        self._buffer[:] = unread

    def _line(self) -> bytes:
        searched = 0
        while (end := self._buffer.find(b"\n", searched)) < 0:
            searched = len(self._buffer)
            chunk = _read(REQUESTS, 65536)
            if not chunk:
                raise EOFError
            self._buffer += chunk
        line = bytes(self._buffer[:end])
        del self._buffer[: end + 1]
        return line
