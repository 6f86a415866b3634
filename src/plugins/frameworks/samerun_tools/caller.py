"""What each way of running tools has in common."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol


@dataclass
class Call:
    tool: str
    arguments: dict[str, object]
    id: str
    # The exceptions that the tool raised, whatever its framework then made of them.
    raised: list[BaseException] = field(default_factory=list)


class Caller(Protocol):
    """Made once, before the host forks, so it may keep only what an attempt's own copy can change."""

    def call(self, call: Call, context: object) -> object:
        """The result's text, or something to await for it."""


def items_of(tools: object) -> list[object]:
    """The members of a collection of tools, or else the one tool."""
    if isinstance(tools, Mapping):
        return list(tools.values())
    return list(tools) if isinstance(tools, (list, tuple, set, frozenset)) else [tools]
