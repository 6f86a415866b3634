import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { describe, expect, test } from "vitest";
import { readStudy } from "../../src/studies/shared/study-traces.js";
import { cliPath, samerun } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { calls, modelServer, status } from "./model-server.js";
import { pay, SHOPS, task } from "./shops.js";

const SHOP = ["--env", "shop.mjs", "--no-sandbox"];

function project(files: Record<string, string> = {}) {
  const cwd = tempFolder({ ...SHOPS, ...files });
  return {
    cwd,
    record: (args: string[], options = {}) => samerun(["record", ...SHOP, ...args], { cwd, ...options }),
    admit: async (contract: string) =>
      (await samerun(["admit", "recorded", ...SHOP, "--repeat", "1", "--contract", contract], { cwd })).code,
    traces: async () => (await readStudy([join(cwd, "recorded")], (trace) => trace)).runs,
  };
}

describe("samerun record FILE", () => {
  test("cells in the built-in world are recorded with every channel", async () => {
    const [shipped] = (await readStudy([join(projectRoot, "traces")], (trace) => trace)).runs;
    const run = { id: "look", task: shipped?.task, calls: [{ code: "const n = 6" }, { code: "print(n * 7)" }] };
    const { cwd, traces } = project({ "runs.jsonl": jsonLines([run]) });
    expect((await samerun(["record", "runs.jsonl", "--environment", "world"], { cwd })).code).toBe(0);
    expect(await traces()).toMatchObject([
      { synthetic: true, steps: [{}, { output: { text: expect.stringMatching(/^42/) } }] },
    ]);
    expect((await samerun(["admit", "recorded", "--contract", "complete"], { cwd })).code).toBe(0);
  });

  test("a step that hangs, or a task that the constructor rejects, costs only its run", async () => {
    const runs = [
      { id: "hangs", task, calls: [pay(1), { tool: "hang" }, pay(2)] },
      { id: "no-task", calls: [] },
      { id: "fine", task, calls: [pay(30)] },
    ];
    const { record, traces } = project({ "runs.jsonl": jsonLines(runs) });
    const { code, stdout } = await record(["runs.jsonl", "--timeout", "4", "--grace", "0.1", "--json"]);
    expect([code, JSON.parse(stdout)]).toMatchObject([
      3,
      {
        recorded: 2,
        incomplete: [{ id: "hangs" }],
        unstarted: [{ id: "no-task", reason: expect.stringContaining("nothing is owed") }],
      },
    ]);
    expect(await traces()).toMatchObject([
      { id: "fine", archived: { verdict: { success: true } } },
      { id: "hangs", steps: [{}, { output: { unknown: expect.stringMatching(/ran past 4 s/) } }] },
    ]);
  });

  test.each([
    [
      '{"id":"a","calls":[]}\n{"id":"b","calls":[{"tool":"pay","arguments":[]}]}',
      [],
      /line 2: field "calls\[0\].arguments"/,
    ],
    ['{"id":"a","calls":[]}\n{"id":"a","calls":[]}', [], /line 2: the id "a" is used twice/],
    ['{"id":"a","calls":[],"settings":{"seed":"x"}}', [], /run "a": setting "seed"/],
    ['{"id":"a","calls":[{"tool":"pay","args":{}}]}', [], /field "calls\[0\]": .*"args"/],
    ['{"id":"a","prompt":"Pay."}', [], /needs --model/],
    ['{"id":"a","prompt":"Pay."}', ["--model", "m"], /no default endpoint/],
    ['{"id":"a","calls":[]}', ["--out", "runs.jsonl"], /runs.jsonl is not a samerun trace file/],
    ["", [], /runs.jsonl: it has no runs/],
  ])("%j with %j is refused before anything is recorded", async (content, args, message) => {
    const { cwd, record } = project({ "runs.jsonl": content });
    expect(await record(["runs.jsonl", ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    expect([existsSync(join(cwd, "recorded")), readFileSync(join(cwd, "runs.jsonl"), "utf8")]).toEqual([
      false,
      content,
    ]);
  });
});

describe("samerun record -", () => {
  test("answers every line, and a refused line changes nothing", async () => {
    const lines = [
      pay(1),
      { id: "bill", task },
      { note: "replies", value: "ok" },
      { tool: 5 },
      pay(30),
      { finish: true },
    ];
    const { record, traces, admit } = project();
    const { code, stdout } = await record(["-"], { input: `${jsonLines(lines)}{broken\n` });
    expect(code).toBe(2);
    expect(
      stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
    ).toMatchObject([
      { error: expect.stringMatching(/^line 1: no run is under way/) },
      { started: "bill" },
      {},
      { error: expect.stringMatching(/^line 4: field "tool"/) },
      { output: expect.stringContaining("receipt"), failed: false },
      { finished: "bill", steps: 1, verdict: { success: true } },
      { error: expect.stringMatching(/^line 7/) },
    ]);
    expect(await traces()).toMatchObject([{ annotations: '{"replies":["ok"]}' }]);
    expect(await admit("materialized")).toBe(0);
  });

  test.each(["the recorder is killed", "the agent goes"])(
    "if %s, the run is readable and never admitted",
    async (how) => {
      const { cwd, traces, admit } = project();
      const child = spawn(process.execPath, [cliPath, "record", "-", ...SHOP], { cwd });
      const answers = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
      for (const line of [{ id: "bill", task }, pay(30)]) {
        child.stdin.write(jsonLines([line]));
        await answers.next();
      }
      if (how === "the agent goes") child.stdin.end();
      else child.kill("SIGKILL");
      await once(child, "exit");
      expect(await traces()).toMatchObject([{ incomplete: expect.any(String), steps: [{ action: { tool: "pay" } }] }]);
      expect(await admit("output")).toBe(3);
    },
  );
});

describe("samerun record --model", () => {
  const tools = JSON.stringify([{ type: "function", function: { name: "pay", parameters: { type: "object" } } }]);
  const tasks = (...ids: string[]) => jsonLines(ids.map((id) => ({ id, task, prompt: id })));
  const live = (baseUrl: string) => ["tasks.jsonl", "--model", "m", "--base-url", baseUrl, "--tools", "tools.json"];

  test("runs the model's calls, and keeps its replies and token counts but not the key", async () => {
    const { baseUrl, seen } = await modelServer([
      calls(["pay", '{"amount": 25.0}'], ["pay", '{"amount":'], ["pay", '{"amount":5}']),
      { content: "Paid." },
    ]);
    const { cwd, record, traces, admit } = project({ "tasks.jsonl": tasks("bill"), "tools.json": tools });
    const { code, stdout } = await record([...live(baseUrl), "--json"], { env: { SAMERUN_API_KEY: "made-up-key" } });
    expect([code, JSON.parse(stdout).tokens]).toEqual([0, { input: 20, output: 6 }]);
    expect(seen[0]).toMatchObject({
      headers: { authorization: "Bearer made-up-key" },
      body: { tools: JSON.parse(tools) },
    });
    const [trace] = await traces();
    expect(trace?.steps).toMatchObject([{ turn: 1, action: { arguments: '{"amount": 25.0}' } }, { turn: 1 }]);
    expect(seen[1]?.body.messages.slice(2)).toMatchObject([
      { tool_call_id: "c0", content: expect.stringContaining("receipt") },
      { tool_call_id: "c1", content: expect.stringContaining("was not run") },
      { tool_call_id: "c2" },
    ]);
    expect(JSON.parse(trace?.annotations ?? "")).toMatchObject({
      replies: [{ tokens: { input: 10, output: 3 } }, { message: { content: "Paid." } }],
      endings: [{ ending: "answered", calls: 3 }],
    });
    expect(readFileSync(join(cwd, "recorded/bill.jsonl"), "utf8")).not.toContain("made-up-key");
    expect(await admit("materialized")).toBe(0);
  });

  test("an environment that runs cells needs no list of tools", async () => {
    const { baseUrl } = await modelServer([calls(["execute", '{"code":"6 * 7"}']), { content: "42" }]);
    const cells = "export class Environment { execute(code) { return 'ran ' + code; } }";
    const { record, traces } = project({ "tasks.jsonl": tasks("sum"), "shop.mjs": cells });
    expect((await record(live(baseUrl).slice(0, -2))).code).toBe(0);
    expect(await traces()).toMatchObject([{ steps: [{ action: { kind: "cell" }, output: { text: "ran 6 * 7" } }] }]);
  });

  test("a command that lacks its tools can be mended and run again as it stands", async () => {
    const { baseUrl } = await modelServer([{ content: "No." }]);
    const { record, traces } = project({ "tasks.jsonl": tasks("bill"), "tools.json": tools });
    expect(await record(live(baseUrl).slice(0, -2))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--tools"),
    });
    expect((await record(live(baseUrl))).code).toBe(0);
    expect((await traces()).map(({ incomplete }) => incomplete)).toEqual([undefined]);
  });

  test.each([
    ["calls", ["--max-calls", "2"], calls(["pay", '{"amount":1}']), 2],
    ["time", ["--run-timeout", "0.3"], () => {}, 0],
  ])("a run ends at its limit on %s, and is graded", async (ending, limit, answer, steps) => {
    const { baseUrl } = await modelServer([answer]);
    const { record, traces } = project({ "tasks.jsonl": tasks("bill"), "tools.json": tools });
    expect((await record([...live(baseUrl), ...limit])).code).toBe(0);
    expect(await traces()).toMatchObject([
      {
        steps: { length: steps },
        annotations: expect.stringContaining(`"ending":"${ending}"`),
        archived: { verdict: { success: false } },
      },
    ]);
  });

  test("--jobs bounds the requests at once, and --resume asks again only for the run whose model failed", async () => {
    let [open, most, failing] = [0, 0, true];
    const gate = new EventEmitter();
    const twoAtOnce = once(gate, "open");
    const { baseUrl, seen } = await modelServer(async ({ body }) => {
      most = Math.max(most, ++open);
      if (open === 2) setTimeout(() => gate.emit("open"), 500);
      await twoAtOnce;
      open--;
      return failing && body.messages[0].content === "b" ? status(500) : { content: "No." };
    });
    const { cwd, record } = project({ "tasks.jsonl": tasks("a", "b", "c"), "tools.json": tools });
    const args = [...live(baseUrl), "--jobs", "2", "--retries", "0", "--out", "runs.jsonl"];
    expect(await record(args)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining("Incomplete: b: the model failed"),
    });
    expect(await record(args)).toMatchObject({ code: 2, stderr: expect.stringContaining("--resume") });
    failing = false;
    expect((await record([...args, "--resume"])).code).toBe(0);
    expect([most, seen.length]).toEqual([2, 4]);
    const { runs } = await readStudy([join(cwd, "runs.jsonl")], ({ id, incomplete }) => incomplete ?? id);
    expect(runs.sort()).toEqual(["a", "b", "c"]);
    expect(readFileSync(join(cwd, ".runs.jsonl.incomplete"), "utf8")).toContain('"id":"b"');
  });
});
