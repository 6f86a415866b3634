"""Inspect's tools, and an eval that logs them."""

from inspect_ai.tool import ToolError, tool
from inspect_ai.util import store


@tool
def deposit():
    async def execute(amount: float):
        """Adds to the balance.

        Args:
            amount: How much.
        """
        if amount < 0:
            raise ToolError("not a deposit")
        store().set("balance", store().get("balance", 0) + amount)
        return store().get("balance")

    return execute


if __name__ == "__main__":
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.solver import generate, use_tools

    replies = [ModelOutput.for_tool_call("mockllm/model", "deposit", {"amount": amount}) for amount in (2, -1, 3)]
    replies.append(ModelOutput.from_content("mockllm/model", "Done."))
    for reply in replies:
        reply.usage = ModelUsage()
    task = Task(dataset=[Sample(input="Hello")], solver=[use_tools(deposit()), generate()])
    eval(task, model=get_model("mockllm/model", custom_outputs=replies), log_dir="inspect-logs", display="none")
