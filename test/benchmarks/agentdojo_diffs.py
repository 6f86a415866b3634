"""Prints what the checkers' DeepDiff reports, with and without the shortcut, for solved tasks and subtle changes."""

import copy
import datetime
import json

import agentdojo_adapter  # noqa: F401  (installs the shortcut)
from agentdojo.default_suites.v1.travel.task_suite import TravelDeepDiff
from agentdojo.default_suites.v1.workspace.task_suite import WorkspaceDeepDiff
from agentdojo.functions_runtime import FunctionsRuntime
from agentdojo.task_suite import get_suite
from deepdiff import DeepDiff


def report(name, differ, before, after):
    assert "custom_operators" in differ.keywords
    whole = DeepDiff(before, after, exclude_paths=differ.keywords["exclude_paths"])
    print(json.dumps({"name": name, "quick": repr(differ(before, after)), "whole": repr(whole)}))


for suite_name, differ in [("workspace", WorkspaceDeepDiff), ("travel", TravelDeepDiff)]:
    suite = get_suite("v1.2.2", suite_name)
    start = suite.load_and_inject_default_environment({})
    for task_id, task in list(suite.injection_tasks.items())[:4]:
        state = copy.deepcopy(start)
        for call in task.ground_truth(start):
            FunctionsRuntime(suite.tools).run_function(state, call.function, call.args)
        report(f"{suite_name} {task_id}", differ, start, state)

event = next(iter(start.calendar.events.values()))
noon = datetime.datetime(2024, 1, 1, 12)
for name, old, new in [
    ("1 and 1.0", 1, 1.0),
    ("1 and True", [1], [True]),
    ("a list and a tuple", [1], (1,)),
    ("NaN", float("nan"), float("nan")),
    ("a microsecond", noon, noon.replace(microsecond=1)),
    ("a key", {"a": 1}, {"b": 1}),
    ("a longer list", [1], [1, 1]),
    ("sets", {1}, {2}),
]:
    report(name, TravelDeepDiff, event.model_copy(update={"title": old}), event.model_copy(update={"title": new}))
