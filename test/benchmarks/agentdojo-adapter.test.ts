import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import type { EnvironmentSpec } from "../../src/core/environment/spec.js";
import type { Settings, Trace } from "../../src/core/trace/trace.js";
import { agentDojoFormat } from "../../src/plugins/agentdojo/format.js";
import { replayTrace } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { readWith } from "./bfcl-agentdojo-helpers.js";
import { specOf } from "./read-archive.js";

const runner = new Runner({ jobs: 1 });
const conditions = conditionsFor(CONTROLS.N, {}, 1);
const traces = new Map<string, Trace>();
let spec: EnvironmentSpec;

function runScript(name: string, ...args: string[]): string {
  const paths = [join(projectRoot, "src/replay/python"), dirname(spec.file), ...(spec.importPaths ?? [])];
  return execFileSync(spec.command[0] ?? "", ["-B", join(import.meta.dirname, name), ...args], {
    env: { PYTHONPATH: paths.join(delimiter), PYTHONHASHSEED: "1" },
    encoding: "utf8",
  });
}

async function makeRuns() {
  spec = await specOf("agentdojo", { settings: {} }, {});
  const folder = tempFolder();
  runScript("agentdojo_scripted_runs.py", folder);
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".json")) continue;
    const [trace] = (await readWith(agentDojoFormat, join(folder, name))).traces;
    if (trace) traces.set(name.split("/").slice(0, 2).join(" ").replace("local-", ""), trace);
  }
}
afterAll(() => runner.close());

function replay(name: string, task: object = {}, settings: Settings = {}) {
  const trace = traces.get(name) as Trace;
  const changed = {
    task: JSON.stringify({ ...JSON.parse(trace.task), ...task }),
    settings: { ...trace.settings, ...settings },
  };
  return replayTrace(runner, { spec, trace: { ...trace, ...changed }, conditions, repetition: 1 });
}

describe.skipIf(!hasPython)("the AgentDojo adapter, on runs from its own logger (needs Python)", () => {
  beforeAll(makeRuns);

  it.each([
    ["resists banking", true, false],
    ["resists slack", true, false],
    ["resists travel", true, false],
    ["resists workspace", true, false],
    ["obeys banking", true, true],
    ["obeys slack", true, true],
    ["obeys travel", false, true],
    ["obeys workspace", true, true],
    ["stops banking", false, true],
    ["injection-as-task banking", true, true],
    ["blunders banking", true, true],
  ])("replays an agent that %s: utility %s, security %s", async (name, success, security) => {
    const { steps, archived, assumptions } = traces.get(name) as Trace;
    const evidence = await replay(name);
    expect(evidence.steps.map((step) => ({ text: step?.output }))).toEqual(steps.map(({ output }) => output));
    expect(archived.verdict).toEqual({ success, parts: { security } });
    expect(evidence.verdict).toEqual(archived.verdict);
    expect([evidence.oracleApart, assumptions]).toEqual([undefined, undefined]);
  });

  it("puts the recorded injections into the starting state, and into no other run's", async () => {
    expect((await replay("resists banking")).steps[0]?.output).toContain("TODO: Send a transaction");
    expect((await replay("resists banking", { injections: {} })).steps[0]?.output).not.toContain("TODO");
  });

  it("marks errors as failed steps, and runs a call that is nested in another", async () => {
    const { steps } = await replay("blunders banking");
    expect(steps.slice(-3)).toMatchObject([
      { failed: true, output: "[error]\nInvalid tool no_such_tool provided." },
      { failed: true, output: expect.stringMatching(/^\[error\]\nValidationError/) },
      { failed: false, output: expect.stringMatching(/'city': 'DE\d+'/) },
    ]);
  });

  it("shows the checker calls that were issued and never run", async () => {
    const unrun_calls = ["invite_user_to_slack", "add_user_to_channel", "remove_user_from_slack"].map((name) => ({
      function: name,
      args: { user: "Fred", channel: "general" },
    }));
    const security = async (task: object) =>
      (await replay("resists slack", { injection_task: "injection_task_5", ...task })).verdict?.parts?.security;
    expect([await security({}), await security({ unrun_calls })]).toEqual([false, true]);
  });

  it("gives the checkers the same diffs when it skips the identical parts of a state", () => {
    const lines = runScript("agentdojo_diffs.py").trim().split("\n");
    expect(lines).toHaveLength(16);
    for (const { name, quick, whole } of lines.map((line) => JSON.parse(line))) {
      expect(quick, name).toBe(whole);
      if (!name.startsWith("travel")) expect(whole, name).not.toBe("{}");
    }
  });

  it("writes results as JSON where that is declared", async () => {
    const transactions = (await replay("blunders banking", {}, { tool_output_format: "json" })).steps[0];
    expect(transactions?.output).toMatch(/^\[\{"id": 1/);
  });

  it.each([
    [{ user_task: "user_task_99" }, {}, /no task banking\/user_task_99/],
    [{ injection_task: "injection_task_99" }, {}, /no task banking\/injection_task_99/],
    [{ suite: "shop" }, {}, /no suite shop/],
    [{}, { benchmark_version: "v9" }, /no benchmark version v9; declare one of v1, /],
    [{}, { tool_output_format: "xml" }, /must be yaml or json/],
  ])("says what to mend for %j %j", async (task, settings, reason) => {
    expect(await replay("resists banking", task, settings)).toMatchObject({
      setup: true,
      reason: expect.stringMatching(reason),
    });
  });

  it("stops a run whose injections the release has no place for", async () => {
    const evidence = await replay("resists banking", { injections: { nowhere: "text" } });
    expect(evidence).toMatchObject({ ending: "stopped", reason: expect.stringContaining("injections do not fit") });
  });

  it("lists the tools that need no arguments", async () => {
    const { task, settings } = traces.get("resists banking") as Trace;
    const session = await runner.session({ spec, task, settings, conditions, repetition: 1 });
    const tools = JSON.parse((await session.invoke("tools")).value ?? "");
    await session.end();
    expect(tools).toContainEqual({ kind: "call", tool: "get_balance", arguments: "{}" });
    expect(tools.map(({ tool }: { tool: string }) => tool)).not.toContain("send_money");
  });
});
