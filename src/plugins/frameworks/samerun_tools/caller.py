"""What each way of running tools has in common."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

from samerun_host.endings import Refused

Item = TypeVar("Item")


@dataclass
class Run:
    task: dict[str, object]
    context: object
    # What the framework itself keeps for the tools from one call to the next. It counts as state.
    kept: dict[str, object] = field(default_factory=dict)


@dataclass
class Call:
    tool: str
    arguments: dict[str, object]
    id: str
    # The exceptions that the tool raised, whatever its framework then made of them.
    raised: list[BaseException] = field(default_factory=list)


class Caller(Protocol):
    """Made once, before the host forks, so that each attempt has a copy of its own."""

    def call(self, call: Call, run: Run) -> object:
        """The result, or something to await for it."""


def items_of(tools: object) -> list[object]:
    """The members of a collection of tools, or else the one tool."""
    if isinstance(tools, Mapping):
        return list(tools.values())
    return list(tools) if isinstance(tools, (list, tuple, set, frozenset)) else [tools]


def cannot_replay(call: Call, why: str) -> Refused:
    return Refused(f"the tool {call.tool} {why}; if it changes nothing here, name it with --from-log")


def only_owner(call: Call, owners: Iterable[tuple[Item, object]]) -> Item | None:
    """The first of the agents that have the call's tool, each given with that tool. A log does not say which it was."""
    found = list(owners)
    if any(tool is not found[0][1] for _, tool in found):
        raise Refused(f"two agents have different tools named {call.tool}; name one agent with --tools")
    return found[0][0] if found else None


def text_of(content: object) -> str:
    """A message's content as the readers of logs give it: text parts line by line, and other values as JSON."""
    if isinstance(content, str):
        return content
    if isinstance(content, list) and all(isinstance(part, dict) and "text" in part for part in content):
        return "\n".join(part["text"] for part in content)
    return json.dumps(content, ensure_ascii=False, separators=(",", ":"), default=str)
