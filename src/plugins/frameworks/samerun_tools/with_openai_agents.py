"""Runs a call through the OpenAI Agents SDK's own Runner, with a stand-in for the model that makes just that call."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    Model,
    ModelResponse,
    RunConfig,
    Runner,
    ToolCallOutputItem,
    Usage,
    set_tracing_disabled,
)
from openai.types.responses import ResponseFunctionToolCall
from samerun_host.endings import SetupError

from .caller import Call, Run, cannot_replay, items_of, only_owner, text_of


class _OneCall(Model):  # type: ignore[misc]
    def __init__(self, call: Call) -> None:
        namespace, _, name = call.tool.rpartition(".")
        self._item = ResponseFunctionToolCall(
            type="function_call",
            call_id=call.id,
            name=name,
            arguments=json.dumps(call.arguments),
            **({"namespace": namespace} if namespace else {}),
        )

    async def get_response(self, *_: object, **__: object) -> ModelResponse:
        return ModelResponse(output=[self._item], usage=Usage(), response_id=None)

    def stream_response(self, *_: object, **__: object) -> object:
        raise NotImplementedError


def _tool_hooks(hooks: AgentHooks | None) -> AgentHooks | None:
    """The other hooks belong to a whole turn, and would run once for each call."""
    if hooks is None:
        return None
    kept = AgentHooks()
    kept.on_tool_start, kept.on_tool_end = hooks.on_tool_start, hooks.on_tool_end
    return kept


def _reachable(agents: list[Agent]) -> Iterator[Agent]:
    """These agents, and all that they can hand off to."""
    found = list(agents)
    for agent in found:
        yield agent
        for hand_off in agent.handoffs:
            target = (
                hand_off if isinstance(hand_off, Agent) else (getattr(hand_off, "_agent_ref", None) or type(None))()
            )
            if target is not None and not any(target is each for each in found):
                found.append(target)


def _name_of(tool: FunctionTool) -> str:
    return str(getattr(tool, "qualified_name", tool.name))


def _watched(tool: FunctionTool, call: Call) -> FunctionTool:
    """A copy that needs no approval, since the logged call ran, and that notes the exception behind its error text."""
    watched = copy.copy(tool)
    watched.needs_approval = False
    report = getattr(watched.on_invoke_tool, "_on_handled_error", None)

    def note(*arguments: object) -> None:
        call.raised.extend(each for each in arguments if isinstance(each, BaseException))
        if report:
            report(*arguments)

    if report:
        watched.on_invoke_tool._on_handled_error = note
    return watched


class OpenAiAgentsCaller:
    def __init__(self, tools: object, file: str) -> None:
        set_tracing_disabled(True)
        items = items_of(tools)
        agents = [each for each in items if isinstance(each, Agent)]
        self._agents = list(_reachable(agents or [Agent(name="replay", tools=items)]))
        if not any(isinstance(tool, FunctionTool) for agent in self._agents for tool in agent.tools):
            raise SetupError(f"{file}: --tools found no function tool there; name the agent or the list that has them")

    def _owner_and_tools(self, call: Call) -> tuple[Agent, list[FunctionTool]]:
        owners = [
            (agent, tool)
            for agent in self._agents
            for tool in agent.tools
            if isinstance(tool, FunctionTool) and _name_of(tool) == call.tool
        ]
        if owners and getattr(owners[0][1], "_is_agent_tool", False):
            raise cannot_replay(call, "runs another agent, and so a model")
        if not owners and any(agent.mcp_servers for agent in self._agents):
            raise cannot_replay(call, "may be one of an MCP server, which --tools does not start")
        return only_owner(call, owners) or self._agents[0], [_watched(tool, call) for _, tool in owners[:1]]

    async def call(self, call: Call, run: Run) -> str:
        owner, tools = self._owner_and_tools(call)
        agent = Agent(
            name=owner.name,
            tools=tools,
            model=_OneCall(call),
            hooks=_tool_hooks(owner.hooks),
            tool_use_behavior="stop_on_first_tool",
        )
        try:
            result = await Runner.run(agent, "", context=run.context, run_config=RunConfig(tracing_disabled=True))
        except Exception as error:
            call.raised.append(error.__cause__ or error)
            raise
        outputs = (item.raw_item["output"] for item in result.new_items if isinstance(item, ToolCallOutputItem))
        return text_of(next(outputs))
