import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { QUICK } from "../mcp/helpers.js";

const ENVIRONMENT = `export class Environment {
  paid = false;
  call(tool) { this.paid ||= tool === "pay"; return tool === "balance" ? String(this.paid) : "ok"; }
  verdict() { return { success: this.paid }; }
}`;

const result = (id: string, content: string) => ({ role: "tool", tool_call_id: id, content });
const call = (name: string, content: string, given = "{}") => [
  { role: "assistant", tool_calls: [{ id: name, type: "function", function: { name, arguments: given } }] },
  result(name, content),
];
const byProvider = (type: string) => ({
  role: "assistant",
  content: [{ type, id: "p", name: "web_search", input: {} }],
});

it("judges a log up to its first gap, and past a call that has no effect here", async () => {
  const paid = call("balance", "true");
  const runs = {
    redacted: [...call("pay", "ok", "<redacted>"), ...paid],
    "lost-call": [...call("ping", "ok"), result("lost", "ok"), ...paid],
    "differs-earlier": [...call("ping", "pong"), result("lost", "ok"), ...paid],
    "remote-mcp": [byProvider("mcp_tool_use"), ...paid],
    "in-doubt": [...call("ping", "ok"), ...call("ping", "ok"), ...paid],
    "in-doubt-but-same": [...call("pay", "ok"), ...call("pay", "ok"), ...paid],
    refused: [...call("pay", "Tool execution was not approved."), ...paid],
    "web-search": [byProvider("server_tool_use"), ...paid],
  };
  const rows = Object.entries(runs).map(([id, messages]) => ({ id, messages, verdict: true }));
  const cwd = tempFolder({ "env.mjs": ENVIRONMENT, "runs.jsonl": jsonLines(rows) });
  const args = ["audit", "runs.jsonl", "--env", "env.mjs", "--out", join(cwd, "out"), "--json", ...QUICK];
  const { cases } = JSON.parse((await samerun(args, { cwd })).stdout);
  const judged = cases.map(({ id, controls: { N } }) => [id.split("/").at(-1), [N.checks.output, N.checks.verdict]]);
  expect(Object.fromEntries(judged)).toEqual({
    redacted: ["unknown", "unknown"],
    "lost-call": ["unknown", "unknown"],
    "differs-earlier": ["difference", "unknown"],
    "remote-mcp": ["unknown", "unknown"],
    "in-doubt": ["unknown", "unknown"],
    "in-doubt-but-same": ["match", "unknown"],
    refused: ["difference", "difference"],
    "web-search": ["difference", "difference"],
  });
});
