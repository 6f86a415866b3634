import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { pythonForScript } from "../helpers/python.js";
import { checksOf, QUICK } from "../mcp/helpers.js";
import { agent, otlp, tool } from "./otel-sdk.js";
import { answers, asks, read, stepsOf, user } from "./read.js";

const TILL = `export class Environment {
  total = 0;
  call(tool, { amount }) {
    if (amount < 0) throw new RangeError("no refunds");
    return tool === "add" ? "total " + (this.total += amount) : "";
  }
}`;
const tills = tempFolder({ "till.mjs": TILL, "changed.mjs": TILL.replace("+= amount", "= amount") });
const CALLS = [
  { id: "a", name: "add", input: { amount: 2 }, text: "total 2" },
  { id: "b", name: "add", input: { amount: -1 }, text: "RangeError: no refunds" },
  { id: "c", name: "ring", input: {}, text: "" },
  { id: "d", name: "add", input: { amount: 3 }, text: "total 5" },
].map((call) => ({ ...call, json: JSON.stringify(call.input) }));

/** Runs the till for real, under the real SDK. */
async function tracedRun(): Promise<string> {
  const till = new (await import(join(tills, "till.mjs"))).Environment();
  return otlp((start) => {
    const root = start("invoke_agent till", agent);
    for (const { name, input, json } of CALLS) {
      const span = start(`execute_tool ${name}`, tool(name, json), root);
      try {
        span.setAttribute("gen_ai.tool.call.result", till.call(name, input));
      } catch (error) {
        span.setStatus({ code: 2 }).recordException(error);
      }
      span.end();
    }
    root.end();
  });
}

async function everyFormat(): Promise<Record<string, string>> {
  const each = (lines: (call: (typeof CALLS)[number]) => unknown[]) => CALLS.flatMap(lines);
  const chat = each(({ id, name, json, text }) => [asks([id, name, json]), answers(id, text)]);
  const items = each(({ id, name, json, text }) => [
    { type: "function_call", call_id: id, name, arguments: json },
    { type: "function_call_output", call_id: id, output: text },
  ]);
  const blocks = each(({ id, name, input, text }) => [
    { role: "assistant", content: [{ type: "tool_use", id, name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: text }] },
  ]);
  const events = each(({ id, name, input, text }) => [
    { event: "tool", id, function: name, arguments: input, result: text },
  ]);
  const rpc = each(({ id, name, input, text }) => [
    { jsonrpc: "2.0", id, method: "tools/call", params: { name, arguments: input } },
    { jsonrpc: "2.0", id, result: { content: [{ type: "text", text }] } },
  ]);
  return {
    "openai-chat": jsonLines([{ id: "r", messages: [user("go"), ...chat] }]),
    "openai-responses": jsonLines([{ input: items }]),
    anthropic: jsonLines([{ messages: blocks }]),
    calls: jsonLines([{ calls: each(({ name, input, text }) => [{ tool: name, arguments: input, output: text }]) }]),
    inspect: jsonLines([{ status: "success", eval: { task: "t" }, samples: [{ id: 1, events }] }]),
    otel: await tracedRun(),
    mcp: jsonLines(rpc),
  };
}

const logs = await everyFormat();
const archive = tempFolder(Object.fromEntries(Object.entries(logs).map(([name, text]) => [`${name}.json`, text])));

describe("one run in every format", () => {
  it.each(Object.keys(logs))("has the same steps in %s", async (name) => {
    const { format, traces } = await read(logs[name]);
    expect([format, ...traces.map(stepsOf)]).toEqual([name, CALLS.map((c) => `${c.name} ${c.json} -> ${c.text}`)]);
  });

  it.each([
    ["till.mjs", "match", 4],
    ["changed.mjs", "difference", 3],
  ])("has the same outcomes against %s", async (file, output, faithfulSteps) => {
    const { cases } = await auditJson([archive, "--env", join(tills, file), ...QUICK]);
    expect(cases[0]?.controls.N).toMatchObject({ checks: { output }, faithfulSteps });
    expect(cases.map((each) => each.controls)).toEqual(Array(7).fill(cases[0]?.controls));
  });
});

describe("samerun import", () => {
  it.each(["runs", "runs.jsonl"])("writes %s, which holds the same runs", async (name) => {
    const out = join(tempFolder(), name);
    const first = JSON.parse((await samerun(["import", archive, "--out", out, "--json"])).stdout);
    expect(first).toMatchObject({ version: 1, runs: 7, calls: 28, results: 28, files: { otel: 1, mcp: 1 } });
    const again = join(tempFolder(), "again.jsonl");
    await samerun(["import", out, "--out", again, "--case", "mcp/1"]);
    const steps = readFileSync(again, "utf8").trim().split("\n").slice(1, -1);
    expect(steps.map((line) => JSON.parse(line).output)).toEqual(CALLS.map((call) => call.text));
  });

  it("says what it found and what it left out", async () => {
    const rows = [
      { id: "a", messages: [asks(["a", "f"], ["b", "g", "{"]), answers("b", "bad")], verdict: true },
      { id: "b", messages: [user("hi")] },
    ];
    const cwd = tempFolder({ "logs/chats.jsonl": `${jsonLines(rows)}{"id":\n`, "logs/README.md": "Logs" });
    const { code, stdout } = await samerun(["import", "logs"], { cwd });
    expect(code).toBe(0);
    for (const part of [
      "Wrote 2 runs to imported: 2 calls, 1 result, 1 verdict.",
      "1  the log has no result for this call",
      "1  its arguments are not a JSON object",
      "no tool calls in 1 of 2 runs",
      "logs/chats.jsonl: line 3",
      "Skipped: 1 file",
    ]) {
      expect(stdout).toContain(part);
    }
  });

  it.each([
    [["a.jsonl", "--out", "a.jsonl"], /overlaps the archive/],
    [["b.json"], /not recognised. The formats are .*inspect, otel, mcp.*--input-format/],
  ])("refuses %j", async (args, message) => {
    const cwd = tempFolder({ "a.jsonl": logs.mcp, "b.json": '{"a":1}' });
    expect(await samerun(["import", ...args], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe.skipIf(!hasPython)("logs that the real Inspect wrote (needs python3)", () => {
  it("match their tools, except where Inspect cut an output, and a changed tool is caught", async () => {
    const executable = await pythonForScript(["inspect-ai==0.3.298"], { withDependencies: true });
    const [out, shop] = [tempFolder(), join(import.meta.dirname, "inspect/shop.py")];
    const env = { PATH: process.env.PATH, HOME: tempFolder() };
    await promisify(execFile)(executable, ["-B", join(import.meta.dirname, "inspect/write_logs.py"), out], {
      cwd: out,
      env,
    });

    const audit = await auditJson([out, "--env", shop, ...QUICK]);
    const outcomes = audit.cases.map(({ id, steps, controls }) => {
      return `${id.split("/").slice(1).join("/")} ${steps} ${controls.N?.checks.output} ${controls.N?.checks.verdict}`;
    });
    const expected = [1, 2].flatMap((n) => [`epoch-${n}/pay 4 match match`, `epoch-${n}/read 2 unknown match`]);
    expect(outcomes.sort()).toEqual([...expected, ...expected].sort());

    const changed = tempFolder({ "shop.py": readFileSync(shop, "utf8").replace("LIMIT = 100", "LIMIT = 1000") });
    const caught = await auditJson([out, "--env", join(changed, "shop.py"), "--case", "pay", ...QUICK]);
    expect(checksOf(caught)).toMatchObject(Array(4).fill({ output: "difference", verdict: "difference" }));
  });
});
