"""Runs a call in a graph of one node: the agent's own ToolNode, so that its middleware and error handling apply."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from typing import cast

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, ToolMessage, convert_to_messages
from langgraph.errors import ParentCommand
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.store.memory import InMemoryStore
from samerun_host.endings import SetupError

from .caller import Call, Run, cannot_replay, items_of, only_owner, text_of

State = dict[str, object]


class _Watcher(BaseCallbackHandler):  # type: ignore[misc]
    """Sees the tool's exception before a handler or middleware words it."""

    run_inline = True

    def __init__(self, call: Call) -> None:
        self._call = call
        self._tool_runs: set[object] = set()

    def on_tool_start(self, *_: object, run_id: object, **__: object) -> None:
        self._tool_runs.add(run_id)

    def on_tool_error(self, error: BaseException, *, parent_run_id: object = None, **_: object) -> None:
        if parent_run_id not in self._tool_runs:
            self._call.raised.append(error)


def _is_sync_only(wrapper: object, seen: set[int]) -> bool:
    """Whether a chain of middleware has a link without an async form, whose base class would raise."""
    if id(wrapper) in seen:
        return False
    seen.add(id(wrapper))
    if inspect.ismethod(wrapper):
        return wrapper.__func__.__qualname__ == "AgentMiddleware.awrap_tool_call"
    links = inspect.getclosurevars(wrapper).nonlocals.values() if inspect.isfunction(wrapper) else ()
    return any(_is_sync_only(link, seen) for link in links)


def _unwrapped(node: object) -> ToolNode:
    """`with_fallbacks` is a common way to handle a ToolNode's errors."""
    return getattr(node, "runnable", node)


class _Node:
    def __init__(self, tools: ToolNode, agent: Pregel | None = None, store: object = None) -> None:
        builder = getattr(agent, "builder", None)
        graph = StateGraph(
            getattr(builder, "state_schema", MessagesState), context_schema=getattr(builder, "context_schema", None)
        )
        runnable, tools = tools, _unwrapped(tools)
        self.tools = tools.tools_by_name
        self.messages_key: str = getattr(tools, "_messages_key", "messages")
        self.is_sync = _is_sync_only(getattr(tools, "_awrap_tool_call", None), set()) or bool(
            getattr(tools, "_wrap_tool_call", None) and not getattr(tools, "_awrap_tool_call", None)
        )
        self.graph = graph.add_node("tools", runnable).add_edge(START, "tools").compile(store=store)


def _nodes_in(agent: Pregel, store: object) -> Iterator[_Node]:
    for node in agent.nodes.values():
        if isinstance(_unwrapped(node.bound), ToolNode):
            yield _Node(node.bound, agent, store)
        for subgraph in node.subgraphs:
            yield from _nodes_in(subgraph, store)


class LangGraphCaller:
    def __init__(self, tools: object, file: str) -> None:
        items = [each.compile() if isinstance(each, StateGraph) else each for each in items_of(tools)]
        agents = [each for each in items if isinstance(each, Pregel)]
        self._store = next((agent.store for agent in agents if agent.store is not None), None) or InMemoryStore()
        self._nodes = [node for agent in agents for node in _nodes_in(agent, self._store)]
        if not agents:
            node = tools if isinstance(_unwrapped(tools), ToolNode) else ToolNode(items)
            self._nodes = [_Node(node, store=self._store)]
        if not self._nodes:
            raise SetupError(f"{file}: this graph has no ToolNode; name its list of tools with --tools")
        self._state: State = {}
        self._current: Call | None = None
        for tool in {id(tool): tool for node in self._nodes for tool in node.tools.values()}.values():
            if tool.handle_tool_error and tool.handle_tool_error is not True:
                tool.handle_tool_error = self._watching(tool.handle_tool_error)

    def _watching(self, handler: str | Callable[[Exception], object]) -> Callable[[Exception], object]:
        """No callback hears of an error that the tool's own handler words."""

        def handle(error: Exception) -> object:
            if self._current:
                self._current.raised.append(error)
            return handler if isinstance(handler, str) else handler(error)

        return handle

    def call(self, call: Call, run: Run) -> object:
        self._current = call
        owners = ((node, node.tools[call.tool]) for node in self._nodes if call.tool in node.tools)
        node = only_owner(call, owners) or self._nodes[0]
        asked = AIMessage("", tool_calls=[{"name": call.tool, "args": call.arguments, "id": call.id}])
        earlier = cast("list[object]", self._state.get(node.messages_key, []))
        state = {**run.task, **self._state, node.messages_key: [*earlier, asked]}
        # Tools from before LangGraph had a context read the same things from `configurable`.
        given = {**run.task, **(run.context if isinstance(run.context, dict) else {})}
        configurable = {key: value for key, value in given.items() if not str(key).startswith(("__", "checkpoint_"))}
        options = {"config": {"configurable": configurable, "callbacks": [_Watcher(call)]}, "context": run.context}

        async def invoke_async() -> str:
            try:
                return self._result(call, run, node, await node.graph.ainvoke(state, **options))
            except ParentCommand as hand_off:
                return self._result(call, run, node, hand_off.args[0].update or {})

        if not node.is_sync:
            return invoke_async()
        try:
            return self._result(call, run, node, node.graph.invoke(state, **options))
        except ParentCommand as hand_off:
            return self._result(call, run, node, hand_off.args[0].update or {})

    def _result(self, call: Call, run: Run, node: _Node, state: State) -> str:
        self._state.update(state)
        run.kept["graph"] = {
            name: value
            for name, value in self._state.items()
            if name != node.messages_key and value != run.task.get(name) and value not in (None, [], {})
        }
        if isinstance(self._store, InMemoryStore):
            items = self._store.search((), limit=2**31)
            run.kept["store"] = {"/".join([*item.namespace, item.key]): item.value for item in items}
        for message in reversed(convert_to_messages(self._state.get(node.messages_key, []))):
            if isinstance(message, ToolMessage) and message.tool_call_id == call.id:
                return text_of(message.content)
        raise cannot_replay(call, "gave no message, as when it waits for a person's answer")
