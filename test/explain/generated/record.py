"""Records generated environments as chat logs, each in a plain Python process of its own, with no samerun in it."""

import datetime
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import types


def record(plan):
    def earlier():
        return time.time() - plan["ago"]

    class Earlier(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return cls.fromtimestamp(earlier(), tz)

    module = {}
    exec(plan["source"], module)
    module.update(datetime=Earlier, time=types.SimpleNamespace(time=earlier, perf_counter=time.perf_counter))
    exec(plan.get("before", ""), module)
    random.seed(plan["seed"])
    shop, messages = module["Shop"](), []
    for number, turn in enumerate(plan["turns"]):
        calls, results = [], []
        # The calls of one turn run in the opposite order to that in which they were issued.
        for tool in reversed(turn):
            arguments = {"id": shop.known[-1]} if tool == "lookup" else {}
            try:
                output = getattr(shop, tool)(**arguments)
            except ValueError as error:
                output = f"ValueError: {error}"
            function = {"name": tool, "arguments": json.dumps(arguments)}
            calls.insert(0, {"id": f"{tool}{number}", "type": "function", "function": function})
            results.insert(0, {"role": "tool", "tool_call_id": f"{tool}{number}", "content": output})
        messages += [{"role": "assistant", "tool_calls": calls}, *results]
    print(json.dumps({"id": plan["name"], "task": {"shop": plan["name"]}, "messages": messages}))


if len(sys.argv) > 1:
    record(json.loads(sys.argv[1]))
else:
    for each in json.load(sys.stdin):
        with tempfile.TemporaryDirectory() as folder:
            variables = {"TZ": each["zone"], "PYTHONHASHSEED": str(each["hashSeed"]), "PYTHONUTF8": "1"}
            command = [sys.executable, "-S", os.path.abspath(__file__), json.dumps(each)]
            subprocess.run(command, cwd=folder, env={**os.environ, **variables}, check=True)
