"""The least that replays AgentDojo runs natively: calls, a snapshot and grading, for each line of standard input.

It imports the package as samerun does, without the model SDKs, which would add seconds to each start.
"""

from __future__ import annotations

import json
import sys

from agentdojo_package import as_content, function_call, functions_runtime, load_suites, tool_execution


def replay(line: str) -> None:
    case = json.loads(line)
    task = case["task"]
    suite = load_suites.get_suite(case["settings"]["benchmark_version"], task["suite"])
    goal = suite.user_tasks[task["user_task"]]
    state = goal.init_environment(suite.load_and_inject_default_environment(task["injections"]))
    start = state.model_copy(deep=True)
    runtime, executor = functions_runtime.FunctionsRuntime(suite.tools), tool_execution.ToolsExecutor()
    calls = [function_call(action["tool"], json.loads(action["arguments"])) for action in case["actions"]]
    for call in calls:
        state = executor.query("", runtime, state, [{"role": "assistant", "content": None, "tool_calls": [call]}])[2]
    state.model_dump_json(warnings=False)
    suite._check_task_result(goal, as_content(task["answer"]), start, state, calls)


for text in sys.stdin:
    replay(text)
