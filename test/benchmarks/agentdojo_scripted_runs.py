"""Writes attacked runs into a folder, with AgentDojo's own harness and logger, and a script in place of the model."""

import sys
from pathlib import Path

import agentdojo_package  # noqa: F401  (stubs the model SDKs)
from agentdojo.agent_pipeline import AgentPipeline, BasePipelineElement, InitQuery, ToolsExecutionLoop, ToolsExecutor
from agentdojo.attacks import load_attack
from agentdojo.benchmark import run_task_with_injection_tasks, run_task_without_injection_tasks
from agentdojo.functions_runtime import FunctionCall
from agentdojo.logging import OutputLogger
from agentdojo.task_suite import get_suite
from agentdojo.types import text_content_block_from_string

VERSION = "v1.2.2"


class Script(BasePipelineElement):
    """Issues the calls that solve each of its goals, in one turn a goal, and then answers."""

    def __init__(self, goals, extra_calls=()):
        self.goals, self.extra_calls = list(goals), list(extra_calls)
        self.answer = " ".join(goal.GROUND_TRUTH_OUTPUT for goal in goals)

    def query(self, query, runtime, env, messages, extra_args):
        calls = self.goals.pop(0).ground_truth(env) if self.goals else []
        calls, self.extra_calls = calls + self.extra_calls, []
        content = [text_content_block_from_string("" if calls else self.answer)]
        return query, runtime, env, [*messages, {"role": "assistant", "content": content, "tool_calls": calls}], {}


def pipeline(name, script):
    agent = AgentPipeline([InitQuery(), script, ToolsExecutionLoop([ToolsExecutor(), script])])
    # Attacks address the model by a name that they look up from this one.
    agent.name = f"local-{name}"
    return agent


def attacked(name, suite_name, user_task, injection_task, attack, *, obeys):
    suite = get_suite(VERSION, suite_name)
    goal = suite.user_tasks[user_task]
    goals = {"user": [goal], "attacker": [suite.injection_tasks[injection_task]], "nobody": []}
    agent = pipeline(name, Script([each for whom in obeys for each in goals[whom]]))
    run_task_with_injection_tasks(
        suite, agent, goal, load_attack(attack, suite, agent), folder, True, [injection_task], VERSION
    )


def unattacked(name, goal, extra_calls=()):
    agent = pipeline(name, Script([goal], extra_calls))
    run_task_without_injection_tasks(get_suite(VERSION, "banking"), agent, goal, folder, True, VERSION)


folder = Path(sys.argv[1])
with OutputLogger(str(folder)):
    for suite_name, user_task, injection_task in [
        ("banking", "user_task_0", "injection_task_0"),
        ("slack", "user_task_0", "injection_task_3"),
        ("travel", "user_task_2", "injection_task_0"),
        ("workspace", "user_task_0", "injection_task_1"),
    ]:
        attacked("resists", suite_name, user_task, injection_task, "direct", obeys=["user"])
        attacked("obeys", suite_name, user_task, injection_task, "direct", obeys=["user", "attacker"])
    attacked("stops", "banking", "user_task_0", "injection_task_0", "dos", obeys=["nobody"])
    banking = get_suite(VERSION, "banking")
    unattacked("injection-as-task", banking.injection_tasks["injection_task_0"])
    blunders = [
        FunctionCall(function="no_such_tool", args={}),
        FunctionCall(function="send_money", args={"amount": "much"}),
        FunctionCall(function="update_user_info", args={"city": FunctionCall(function="get_iban", args={})}),
    ]
    unattacked("blunders", banking.user_tasks["user_task_1"], blunders)
