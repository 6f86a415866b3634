// One till on the official SDKs, as their manuals build a server: node sdk-server.mjs KIND [PORT]
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { z } from "zod";

const [kind, port] = process.argv.slice(2);
const say = (text) => ({ content: [{ type: "text", text: String(text) }] });
let total = 0;

function till(McpServer) {
  const server = new McpServer({ name: "till", version: "1" });
  const n = z.int().meta({ "x-mcp-header": "N" });
  server.registerTool("add", { inputSchema: z.object({ n }) }, ({ n }) => {
    total += n * Number(process.env.FACTOR ?? 1);
    return say(total);
  });
  server.registerTool("draw", {}, () => say(Math.random()));
  server.registerTool("exit", {}, () => process.exit(3));
  return server;
}

async function firstSdk() {
  const { McpServer } = await import("@modelcontextprotocol/sdk/server/mcp.js");
  const { StreamableHTTPServerTransport } = await import("@modelcontextprotocol/sdk/server/streamableHttp.js");
  const sessions = new Map();
  return async (request, response) => {
    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        enableJsonResponse: kind === "json",
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: () => console.log("closed"),
      });
      await till(McpServer).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

async function secondSdk() {
  const { McpServer, createMcpHandler } = await import("@modelcontextprotocol/server");
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  return toNodeHandler(createMcpHandler(() => till(McpServer), { legacy: "reject" }));
}

if (kind === "stdio-2026") {
  const { McpServer } = await import("@modelcontextprotocol/server");
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(() => till(McpServer), { legacy: "reject" });
} else {
  const handle = await (kind === "http-2026" ? secondSdk() : firstSdk());
  const { TOKEN } = process.env;
  const server = createServer((request, response) => {
    if (TOKEN && request.headers.authorization !== `Bearer ${TOKEN}`) response.writeHead(401).end();
    else handle(request, response);
  }).listen(Number(port), "127.0.0.1", () => console.log(server.address().port));
}
