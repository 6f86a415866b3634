"""A Pydantic AI agent that names a provider's model, with a tool that needs approval and a call of no tool."""

from datetime import date

from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, FunctionToolset, RunContext, Tool


def due(run: RunContext[None], weeks: int = 2) -> dict:
    return {"on": date(2030, 1, weeks), "rate": 1e-7}


def wipe() -> None:
    pass


TOOLS = [due, Tool(wipe, requires_approval=True)]
agent = Agent("openai:gpt-5", toolsets=[FunctionToolset(TOOLS)], output_type=[str, DeferredToolRequests], retries=3)

if __name__ == "__main__":
    from pydantic_ai import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    parts = iter([ToolCallPart("due"), ToolCallPart("missing"), ToolCallPart("wipe", {}, "w"), TextPart("Done.")])
    model = FunctionModel(lambda *_: ModelResponse([next(parts)]))
    paused = agent.run_sync("Hello", model=model).all_messages()
    approved = DeferredToolResults(approvals={"w": True})
    with open("toolset.json", "wb") as file:
        file.write(
            agent.run_sync(message_history=paused, deferred_tool_results=approved, model=model).all_messages_json()
        )
