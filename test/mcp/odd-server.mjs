// A small MCP server with tools that draw, read the clock and misbehave.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
let count = 0;

const tools = {
  count: () => String(++count),
  raw: (line) => /"arguments":(.*)\}\}$/.exec(line)[1],
  draw: () => String(Math.random()),
  now: () => new Date().toISOString(),
  uuid: () => crypto.randomUUID(),
  append: () => {
    appendFileSync("log.txt", "x");
    return `${process.cwd()}: ${readFileSync("log.txt")}`;
  },
  exit: () => {
    console.error("Error: out of stock");
    process.exit(3);
  },
  noise: () => console.log("debug: hello") ?? "said",
  hang: () => new Promise(() => {}),
  ask: () => send({ id: "q", method: "sampling/createMessage", params: {} }) ?? "asked",
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "odd", version: "1" };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    const name = params.cursor ?? "count";
    const more = params.cursor ? {} : { nextCursor: "draw" };
    send({ id, result: { tools: [{ name, inputSchema: { type: "object" } }], ...more } });
  } else if (method === "tools/call" && tools[params.name]) {
    send({ id, result: { content: [{ type: "text", text: await tools[params.name](line) }] } });
  } else if (id !== undefined && method) {
    send({ id, error: { code: -32602, message: "no such tool" } });
  }
}
