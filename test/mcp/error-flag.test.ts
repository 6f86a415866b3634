import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { QUICK } from "./helpers.js";

/** Its tool always says "no", and marks that as an error if it is started with `--fail`. */
const SERVER = `import { createInterface } from "node:readline";
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const hello = { protocolVersion: params?.protocolVersion, capabilities: {}, serverInfo: { name: "s", version: "1" } };
  const answer = { content: [{ type: "text", text: "no" }], isError: process.argv.includes("--fail") || undefined };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : answer }));
}`;

const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "pay" } };
const logOf = (flag: object) =>
  jsonLines([call, { jsonrpc: "2.0", id: 1, result: { content: [{ type: "text", text: "no" }], ...flag } }]);
const files = {
  "server.mjs": SERVER,
  "env.mjs": 'export class Environment { call() { return "no"; } }',
  "logs/failed.jsonl": logOf({ isError: true }),
  "logs/passed.jsonl": logOf({}),
};

async function outputs(cwd: string, ...environment: string[]) {
  const { stdout } = await samerun(["audit", "logs", ...environment, "--json", ...QUICK], { cwd });
  return JSON.parse(stdout).cases.map(({ controls }) => controls.N.checks.output);
}

describe("MCP's isError", () => {
  it("is compared between a server and a log or a recording of it", async () => {
    const cwd = tempFolder(files);
    const record = ["record", "--out", join("logs", "recorded.jsonl"), "--", "node", "server.mjs", "--fail"];
    await samerun(record, { cwd, input: jsonLines([call]) });
    expect(await outputs(cwd, "--mcp", "node server.mjs")).toEqual(["difference", "match", "difference"]);
    expect(await outputs(cwd, "--mcp", "node server.mjs --fail")).toEqual(["match", "difference", "match"]);
  });

  it("is not asked of an environment that returns plain text", async () => {
    expect(await outputs(tempFolder(files), "--env", "env.mjs")).toEqual(["match", "match"]);
  });
});
