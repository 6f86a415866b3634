"""Serves one Python tool file to log.ts: a JSON request on each line of stdin, a JSON reply on each line of stdout."""

import asyncio
import importlib.util
import inspect
import json
import sys

spec = importlib.util.spec_from_file_location("tools", sys.argv[1])
module = sys.modules["tools"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
environment = module.Environment({})


def run_tool(tool, arguments):
    try:
        result = environment.call(tool, arguments)
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
        return result if isinstance(result, str) else json.dumps(result)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


for line in sys.stdin:
    request = json.loads(line)
    if request == "verdict":
        reply = environment.verdict() if hasattr(environment, "verdict") else None
    else:
        reply = run_tool(request["tool"], request["arguments"])
    print(json.dumps(reply), flush=True)
