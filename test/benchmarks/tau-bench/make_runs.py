"""Prints retail runs made by tau-bench's own agents and grader, with a script in place of the model.

Usage: make_runs.py CHECKOUT
"""

import json
import sys
from types import SimpleNamespace

script = []


def completion(**_):
    reply = script.pop(0)
    message = SimpleNamespace(content=reply["content"], model_dump=lambda: reply)
    return SimpleNamespace(choices=[SimpleNamespace(message=message)], _hidden_params={"response_cost": 0})


def as_tool_call(name, arguments):
    if name == "respond":
        return {"role": "assistant", "content": arguments["content"]}
    call = {"id": "call", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def as_text(name, arguments):
    return {"role": "assistant", "content": "Action:\n" + json.dumps({"name": name, "arguments": arguments})}


def play(index, agent_class, spell, split="test", ending=None):
    env = get_env("retail", user_strategy="human", user_model="", task_split=split, task_index=index)
    env.user = SimpleNamespace(reset=lambda instruction: "Hi", step=lambda _: "###STOP###", get_total_cost=lambda: 0)
    goal = [(action.name, action.kwargs) for action in env.task.actions]
    actions = ending or [*goal, ("respond", {"content": " ".join(["Done.", *env.task.outputs])})]
    script[:] = [spell(*action) for action in actions]
    result = agent_class(env.tools_info, env.wiki, "scripted", "none").solve(env, task_index=index)
    return {"task_id": index, "reward": result.reward, "info": result.info, "traj": result.messages, "trial": 0}


sys.modules["litellm"] = SimpleNamespace(completion=completion)
sys.path.insert(0, sys.argv[1])

from tau_bench.agents.chat_react_agent import ChatReActAgent  # noqa: E402
from tau_bench.agents.tool_calling_agent import ToolCallingAgent  # noqa: E402
from tau_bench.envs import get_env  # noqa: E402

runs = [
    play(0, ToolCallingAgent, as_tool_call),
    play(1, ChatReActAgent, as_text),
    play(2, ToolCallingAgent, as_tool_call),
    play(5, ToolCallingAgent, as_tool_call, ending=[("fly", {}), ("transfer_to_human_agents", {"summary": "Help"})]),
    play(7, ToolCallingAgent, as_tool_call, split="dev"),
]
json.dump(runs, sys.stdout)
