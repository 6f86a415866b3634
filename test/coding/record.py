"""Has the real mini-swe-agent 2 run scripted turns in a folder, and save the trajectory."""

import json
import sys
from pathlib import Path

from minisweagent.agents.default import DefaultAgent
from minisweagent.environments.local import LocalEnvironment
from minisweagent.models import test_models as scripted


def model_for(style, turns):
    if style == "text":
        outputs = [scripted.make_output("", [{"command": each} for each in turn], 0) for turn in turns]
        return scripted.DeterministicModel(outputs=outputs)
    turns = [
        [{"command": each, "tool_call_id": f"call_{number}_{index}"} for index, each in enumerate(turn)]
        for number, turn in enumerate(turns)
    ]
    if style == "tools":
        return scripted.DeterministicToolcallModel(outputs=[scripted.make_toolcall_output("", [], t) for t in turns])
    outputs = [scripted.make_response_api_output("", turn) for turn in turns]
    return scripted.DeterministicResponseAPIToolcallModel(outputs=outputs)


for run in json.loads(sys.argv[1]):
    environment = LocalEnvironment(cwd=run["cwd"], timeout=run.get("timeout", 60), env={"GREETING": "hello"})
    model = model_for(run["style"], run["turns"])
    agent = DefaultAgent(model, environment, system_template="Scripted.", instance_template="{{task}}", cost_limit=0)
    agent.run("Mend the sum.")
    agent.save(Path(run["file"]))
