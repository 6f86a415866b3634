"""Bare tools of the OpenAI Agents SDK that a function makes. One needs approval, and is approved and then refused."""

import json

from agents import Agent, Runner, ToolOutputText, function_tool, set_tracing_disabled


def make_tools():
    left = ["a", "b"]

    @function_tool(needs_approval=True)
    def take():
        return ToolOutputText(text=left.pop())

    @function_tool(failure_error_function=lambda _, error: f"No: {error}")
    async def count(divisor: int):
        return len(left) / divisor

    return [take, count]


if __name__ == "__main__":
    from agents.testing import ScriptedModel, assistant_message, function_call

    set_tracing_disabled(True)
    calls = [("take", {}), ("take", {}), ("count", {"divisor": 0}), ("count", {"divisor": 1})]
    replies = [[function_call(name, args, call_id=f"call-{at}")] for at, (name, args) in enumerate(calls)]
    agent = Agent(name="Shop", tools=make_tools(), model=ScriptedModel([*replies, [assistant_message("Done.")]]))
    result = Runner.run_sync(agent, "Hello")
    for answer in ("approve", "reject"):
        state = result.to_state()
        getattr(state, answer)(result.interruptions[0])
        result = Runner.run_sync(agent, state)
    with open("approvals.json", "w") as file:
        json.dump(result.to_input_list(), file)
