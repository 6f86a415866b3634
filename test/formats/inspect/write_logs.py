"""Runs real Inspect evaluations, with its mock model, and writes their logs into the folder given."""

import sys

from inspect_ai import Task, eval
from inspect_ai.agent import AgentSubmit, react
from inspect_ai.dataset import Sample
from inspect_ai.log import write_eval_log
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import CORRECT, INCORRECT, Score, accuracy, scorer
from inspect_ai.tool import ToolError, tool
from inspect_ai.util import store
from shop import Shop

SCRIPTS = {
    "pay": [
        ("pay", {"amount": 30, "memo": "a memo long enough to become an attachment " * 5}),
        ("pay", {"amount": "thirty"}),
        ("pay", {"amount": 500}),
        ("pay", {"amount": 20}),
        ("owes", {}),
    ],
    "read": [("pay", {"amount": 1}), ("statement", {})],
}


@tool
def pay():
    async def execute(amount: int, memo: str = ""):
        """Pay.

        Args:
            amount: How much.
            memo: What for.
        """
        shop = Shop()
        shop.paid = store().get("paid", 0)
        try:
            return shop.pay(amount, memo)
        except ValueError as error:
            raise ToolError(f"ValueError: {error}") from error
        finally:
            store().set("paid", shop.paid)

    return execute


@tool
def statement():
    async def execute():
        """List the payments."""
        return Shop().statement()

    return execute


@tool
def owes():
    async def execute():
        """Say whether anything is left to pay."""
        return Shop().owes()

    return execute


@scorer(metrics=[accuracy()])
def settled():
    async def score(state, target):
        return Score(value=CORRECT if state.store.get("paid") == state.metadata["due"] else INCORRECT)

    return score


def reply(messages, tools, tool_choice, config):
    script = SCRIPTS[next(message.text for message in messages if message.role == "user")]
    turn = sum(message.role == "assistant" for message in messages)
    output = ModelOutput.for_tool_call("mockllm", *[*script, ("finish", {"answer": "done"})][turn])
    # Without it, the mock model downloads a tokenizer to count with.
    output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
    return output


samples = [Sample(id=name, input=name, metadata={"due": 50}) for name in SCRIPTS]
agent = react(tools=[pay(), statement(), owes()], submit=AgentSubmit(name="finish"))
task = Task(name="shop", dataset=samples, solver=agent, scorer=settled(), epochs=2)
[log] = eval(
    task, model=get_model("mockllm/model", custom_outputs=reply), log_dir=f"{sys.argv[1]}/eval", display="none"
)
assert log.status == "success", log.error
write_eval_log(log, f"{sys.argv[1]}/json/shop.json", format="json")
