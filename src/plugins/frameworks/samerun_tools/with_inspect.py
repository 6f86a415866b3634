"""Runs a call through Inspect's own execute_tools."""

from __future__ import annotations

import inspect

from inspect_ai.model import ChatMessageAssistant, execute_tools
from inspect_ai.tool import ToolCall
from inspect_ai.util import store

from .caller import Call, Run, items_of


def _made(tool: object) -> object:
    """What `@tool` decorates is not the tool, but a function that makes it."""
    return tool() if inspect.isfunction(tool) and not inspect.iscoroutinefunction(tool) else tool


class InspectCaller:
    def __init__(self, tools: object, _: str) -> None:
        self._tools = [_made(each) for each in items_of(tools)]

    async def call(self, call: Call, run: Run) -> str:
        asked = ChatMessageAssistant(content="", tool_calls=[ToolCall(call.id, call.tool, call.arguments)])
        message = (await execute_tools([asked], self._tools)).messages[0]
        run.kept["store"] = dict(store().items())
        return str(message.error.message if message.error else message.text)
