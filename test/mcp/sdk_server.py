"""A till on either major release of the official Python SDK, over HTTP at the port given."""

import random
import sys

try:
    from mcp.server.mcpserver import MCPServer

    server, options = MCPServer("till"), {"port": int(sys.argv[1])}
except ImportError:
    from mcp.server.fastmcp import FastMCP

    server, options = FastMCP("till", port=int(sys.argv[1])), {}

paid = []


@server.tool()
def pay(amount: int | float) -> str:
    paid.append(amount)
    return repr(paid)


@server.tool()
def draw() -> str:
    return str(random.randrange(1000))


server.run("streamable-http", **options)
