"""A small MCP server with tools that draw and read the clock."""

import json
import random
import sys
import uuid
from datetime import datetime, timezone

TOOLS = {
    "draw": lambda: random.random(),
    "now": lambda: datetime.now(timezone.utc).isoformat(),
    "uuid": lambda: uuid.uuid4(),
}

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "initialize":
        info = {"name": "odd", "version": "1"}
        result = {"protocolVersion": request["params"]["protocolVersion"], "capabilities": {}, "serverInfo": info}
    elif request["method"] == "tools/call":
        result = {"content": [{"type": "text", "text": str(TOOLS[request["params"]["name"]]())}]}
    else:
        continue
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
