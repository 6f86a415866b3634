"""Run this file to save its conversations as Pydantic AI's messages."""

from pydantic import BaseModel
from pydantic_ai import Agent, ModelResponse, ModelRetry, RunContext, ToolCallPart

from library import CONVERSATIONS, Library, save


class Answer(BaseModel):
    text: str


agent = Agent(deps_type=Library, output_type=Answer)


@agent.tool
def borrow(run: RunContext[Library], title: str, weeks: float) -> dict:
    """Lends a book."""
    try:
        return run.deps.borrow(title, weeks)
    except Exception as error:
        raise ModelRetry("Sorry, that failed.") from error


@agent.tool
def loans(run: RunContext[Library]) -> list[str]:
    """Lists the books on loan."""
    return run.deps.loans()


@agent.tool
def note(run: RunContext[Library], text: str) -> None:
    """Leaves a note for the librarian."""
    run.deps.notes.append(text)


if __name__ == "__main__":
    from pydantic_ai.models.function import FunctionModel

    for member, turns in CONVERSATIONS.items():
        library, history = Library(member), None
        for calls in turns:
            replies = (ModelResponse([ToolCallPart(*call)]) for call in [*calls, ("final_result", {"text": "Done."})])
            model = FunctionModel(lambda *_, replies=replies: next(replies))
            result = agent.run_sync("Hello", model=model, deps=library, message_history=history)
            history = result.all_messages()
        save(f"logs/pydantic-ai/{member}.json", result.all_messages_json().decode())
