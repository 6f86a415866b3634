"""Tools whose behaviour is a table: what each run prints, stores and is graded."""

import json
import pathlib

from values import LEAVES, ORDINARY, REFUSED, WRAPPERS

BEHAVIOUR = json.loads(pathlib.Path(__file__).with_name("behaviour.json").read_text())


class Environment:
    def __init__(self, task):
        self.behaviour = BEHAVIOUR.get(task.get("run"), {})
        self.tables = {"rows": []}

    def call(self, tool, arguments):
        if tool == "names":
            return {"leaves": list(LEAVES), "wrappers": list(WRAPPERS), "refused": list(REFUSED)}
        if tool == "ordinary":
            self.tables = {f"{kind} {at}": [each] for kind, all in ORDINARY.items() for at, each in enumerate(all)}
        if tool == "refused":
            self.tables["rows"].append(REFUSED[arguments["name"]]())
        if tool == "store":
            value = LEAVES[self.behaviour["leaf"]](self.behaviour["number"])
            for name in self.behaviour["wrappers"]:
                value = WRAPPERS[name](value)
            self.tables["rows"].append(value)
        if tool == "print" and self.behaviour["raises"]:
            raise ValueError(self.behaviour["output"])
        return self.behaviour["output"] if tool == "print" else "ok"

    def state(self):
        return self.tables

    def verdict(self):
        return self.behaviour.get("verdict", {"success": True})
