"""Run this file to save its conversations in each form that the OpenAI Agents SDK offers."""

import json
from pathlib import Path

from agents import Agent, RunContextWrapper, Runner, SQLiteSession, function_tool, set_trace_processors, trace

from library import CONVERSATIONS, Library, save


@function_tool
def borrow(run: RunContextWrapper[Library], title: str, weeks: float) -> dict:
    """Lends a book."""
    return run.context.borrow(title, weeks)


@function_tool
def loans(run: RunContextWrapper[Library]) -> list[str]:
    """Lists the books on loan."""
    return run.context.loans()


@function_tool
def note(run: RunContextWrapper[Library], text: str) -> None:
    """Leaves a note for the librarian."""
    run.context.notes.append(text)


desk = Agent(name="Desk", tools=[borrow, loans, note])
agent = Agent(name="Reception", handoffs=[desk])


class TraceFile:
    """A tracing processor that takes the place of the one that uploads."""

    def write(self, item):
        with open("logs/openai-agents/traces.jsonl", "a") as file:
            print(json.dumps(item.export(), default=str), file=file)

    def ignore(self, *_, **__):
        pass

    on_trace_start = on_span_end = write
    on_trace_end = on_span_start = shutdown = force_flush = ignore


if __name__ == "__main__":
    from agents.testing import ScriptedModel, assistant_message, function_call

    Path("logs/openai-agents").mkdir(parents=True)
    set_trace_processors([TraceFile()])
    for member, turns in CONVERSATIONS.items():
        library, session = Library(member), SQLiteSession(member, "logs/openai-agents/sessions.sqlite")
        for turn, calls in enumerate(turns):
            numbered = enumerate([("transfer_to_desk", {}), *calls])
            replies = [[function_call(name, args, call_id=f"{turn}-{at}")] for at, (name, args) in numbered]
            agent.model = desk.model = ScriptedModel([*replies, [assistant_message("Done.", item_id=f"reply-{turn}")]])
            with trace("library", group_id=member, metadata={"member": member}):
                result = Runner.run_sync(agent, "Hello", context=library, session=session)
        save(f"logs/openai-agents/items/{member}.json", json.dumps(result.to_input_list()))
        session.close()
