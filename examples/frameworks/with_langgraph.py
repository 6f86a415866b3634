"""Run this file to save its conversations in each form that LangChain and LangGraph offer."""

import json
from pathlib import Path

from langchain.agents import create_agent
from langchain.agents.middleware import wrap_tool_call
from langchain.tools import ToolRuntime, tool
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, ToolMessage, convert_to_openai_messages, messages_to_dict

from library import CONVERSATIONS, Library, save


@tool
def borrow(title: str, weeks: float, runtime: ToolRuntime[Library]) -> dict:
    """Lends a book."""
    return runtime.context.borrow(title, weeks)


@tool
def loans(runtime: ToolRuntime[Library]) -> list[str]:
    """Lists the books on loan."""
    return runtime.context.loans()


@tool
def note(text: str, runtime: ToolRuntime[Library]) -> None:
    """Leaves a note for the librarian."""
    runtime.context.notes.append(text)


@wrap_tool_call
def apologize(request, handler):
    try:
        return handler(request)
    except Exception:
        return ToolMessage("Sorry, that failed.", tool_call_id=request.tool_call["id"], status="error")


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


model = ScriptedModel(messages=iter([]))
agent = create_agent(model, [borrow, loans, note], context_schema=Library, middleware=[apologize])

if __name__ == "__main__":
    from langgraph.checkpoint.sqlite import SqliteSaver

    Path("logs/langgraph").mkdir(parents=True)
    with SqliteSaver.from_conn_string("logs/langgraph/checkpoints.sqlite") as agent.checkpointer:
        for member, turns in CONVERSATIONS.items():
            library, config = Library(member), {"configurable": {"thread_id": member}, "metadata": {"member": member}}
            for turn, calls in enumerate(turns):
                asked = [{"name": name, "args": args, "id": f"{turn}-{at}"} for at, (name, args) in enumerate(calls)]
                model.messages = iter([*(AIMessage("", tool_calls=[call]) for call in asked), "Done."])
                messages = agent.invoke({"messages": [("user", "Hello")]}, config, context=library)["messages"]
            forms = {
                "dicts": json.dumps(messages_to_dict(messages)),
                "dumps": dumps(messages),
                "models": json.dumps([message.model_dump() for message in messages]),
                "openai": json.dumps(convert_to_openai_messages(messages)),
            }
            for form, text in forms.items():
                save(f"logs/langgraph/{form}/{member}.json", text)
