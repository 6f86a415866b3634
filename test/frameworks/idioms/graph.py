"""A hand-built graph, whose tools use its state, its store and its config, and whose history is trimmed."""

import operator
import uuid
from datetime import datetime
from typing import Annotated

from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import ToolException, tool
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, ToolRuntime
from langgraph.store.memory import InMemoryStore
from langgraph.types import Command


class State(MessagesState):
    cart: Annotated[list[str], operator.add]


@tool
def add(item: str, runtime: ToolRuntime) -> Command:
    """Adds to the cart."""
    said = ToolMessage(f"{len(runtime.state['cart']) + 1} in the cart", tool_call_id=runtime.tool_call_id)
    return Command(update={"cart": [item], "messages": [said]})


@tool
def remember(value: object, config: RunnableConfig, runtime: ToolRuntime) -> list:
    """Keeps a value."""
    runtime.store.put(("memories",), config["configurable"]["user_id"], {"value": value})
    return [(item.key, item.value) for item in runtime.store.search(("memories",))]


@tool
def pay() -> str:
    """Always fails."""
    raise ToolException("no card")


@tool
def receipt() -> str:
    """Has a new id and the time."""
    return f"{uuid.uuid4()} at {datetime.now():%Y-%m-%d %H:%M:%S}"


pay.handle_tool_error = "Payment failed."
CALLS = [("add", {"item": "tea"}), ("add", {"item": "mug"}), ("remember", {"value": 10.0}), ("pay", {})]
CALLS += [("add", {}), ("missing", {}), ("receipt", {})]


def model(state: State):
    calls = [{"name": name, "args": args, "id": f"call-{len(CALLS)}"} for name, args in CALLS[:1]]
    del CALLS[:1]
    return {"messages": [*(RemoveMessage(old.id) for old in state["messages"]), AIMessage("", tool_calls=calls)]}


shop = StateGraph(State).add_node(model).add_node("tools", ToolNode([add, remember, pay, receipt]))
shop.add_edge(START, "model").add_edge("tools", "model")
shop.add_conditional_edges("model", lambda state: "tools" if state["messages"][-1].tool_calls else END)
builder = StateGraph(State).add_node("shop", shop.compile()).add_edge(START, "shop")
graph = builder.compile(store=InMemoryStore())

if __name__ == "__main__":
    from langgraph.checkpoint.sqlite import SqliteSaver

    with SqliteSaver.from_conn_string("graph.sqlite") as graph.checkpointer:
        graph.invoke({"messages": [("user", "Hello")]}, {"configurable": {"thread_id": "t", "user_id": "ada"}})
