"""Has the real Inspect log a run of its own bash tool, with a scripted model."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash

COMMANDS = [
    "echo two >> notes.txt",
    "cat notes.txt",
    "echo first; echo warned >&2; echo last",
    "mkdir deep && cd deep && exit 3",
    "ls; cat missing.txt",
]

replies = [ModelOutput.for_tool_call("mockllm/model", "bash", {"command": command}) for command in COMMANDS]
replies.append(ModelOutput.from_content("mockllm/model", "Done."))
for reply in replies:
    reply.usage = ModelUsage()
sample = Sample(input="Add a note.", files={"notes.txt": "one\n"})
task = Task(dataset=[sample], solver=[use_tools(bash()), generate()], sandbox="local")
eval(task, model=get_model("mockllm/model", custom_outputs=replies), log_dir="inspect-logs", display="none")
