"""The least that replays BFCL cases natively: calls, snapshots and grading, for each line of standard input."""

from __future__ import annotations

import copy
import functools
import importlib
import json
import sys
from pathlib import Path

PACKAGE = "bfcl_eval.eval_checker.multi_turn_eval"
executor = importlib.import_module(f"{PACKAGE}.multi_turn_utils")
checker = importlib.import_module(f"{PACKAGE}.multi_turn_checker")
DATA = Path(importlib.import_module("bfcl_eval").__path__[0]) / "data"


@functools.cache
def lines(folder: str, category: str) -> list[bytes]:
    [path] = (DATA / folder).glob(f"BFCL_v?_{category}.json")
    return path.read_bytes().splitlines()


def replay(number: int, line: str) -> None:
    case = json.loads(line)
    task = case["task"]
    category, index = task["id"].rsplit("_", 1)
    entry = json.loads(lines(".", category)[int(index)])
    truth = json.loads(lines("possible_answer", category)[int(index)])["ground_truth"]
    # The executor keeps instances by name, so each case needs a name of its own.
    model = f"model_{number}"

    def run(calls: list[str]) -> dict[str, object]:
        arguments = (calls, entry["initial_config"], entry["involved_classes"], model, task["id"])
        return dict(executor.execute_multi_turn_func_call(*arguments, long_context="long_context" in category)[1])

    done = 0
    for after in case["snapshots"]:
        backends = run([action["code"] for action in case["actions"][done:after]])
        done = after
        for backend in backends.values():
            public = {name: value for name, value in vars(backend).items() if not name.startswith("_")}
            json.dumps(copy.deepcopy(public), default=str)
    if len(task["calls"]) == len(truth):
        calls = [[step for step in turn if step] for turn in task["calls"]]
        json.dumps(checker.multi_turn_checker(calls, truth, entry, category, model), default=str)


for position, text in enumerate(sys.stdin):
    replay(position, text)
