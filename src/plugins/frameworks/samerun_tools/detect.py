"""Tells which framework the tools belong to, without importing any."""

from __future__ import annotations

from samerun_host.endings import SetupError

from .caller import Caller
from .plain import PlainCaller


def caller_for(tools: object, make_context: object, file: str) -> Caller:
    plain = PlainCaller(tools, make_context)
    if not plain.functions:
        raise SetupError(f"{file}: --tools found no tool there; name a list of tools, an agent, or a file of functions")
    return plain
