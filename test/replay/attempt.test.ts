import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import { isReservedSetting } from "../../src/core/environment/spec.js";
import { mcpProvider } from "../../src/replay/mcp/provider.js";
import { replayTrace, scriptOf } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { tempFolder } from "../helpers/files.js";
import { hasSandbox } from "../helpers/machine.js";
import { traceOf } from "../helpers/runs.js";

const COUNTER = `let calls = 0;
export class Environment {
  call() { return String(++calls); }
  state() { return { counts: [{ calls }] }; }
}`;

const runner = new Runner({ jobs: 1, sandbox: hasSandbox });
afterAll(() => runner.close());

async function counterRequest() {
  const spec = await resolveUserEnvironment({ env: join(tempFolder({ "env.mjs": COUNTER }), "env.mjs") });
  return { spec, conditions: conditionsFor(CONTROLS.N, {}, 1), repetition: 1 };
}

const outputsOf = ({ steps }) => steps.map((step) => step.output);

it("keeps archived outputs and verdicts out of a script", () => {
  const trace = traceOf(["archived text"], { archived: { verdict: { success: true } } });
  const script = scriptOf(trace);
  expect(script.actions).toEqual([trace.steps[0].action]);
  expect(JSON.stringify(script)).not.toMatch(/archived text|success/);
});

it("takes the snapshots that a script asks for, and stops where its caller says", async () => {
  const request = await counterRequest();
  const trace = traceOf(["1", "not 2", "3"]);
  const whole = await runner.attempt(request, { ...scriptOf(trace), snapshotsAfter: new Set([0, 1, 2, 3]) });
  expect([whole.ending, outputsOf(whole)]).toEqual(["complete", ["1", "2", "3"]]);
  expect(whole.snapshots.map(({ tables }) => JSON.parse(tables.counts.json)[0].calls)).toEqual([0, 1, 2, 3]);

  const stopped = await replayTrace(runner, { ...request, trace, stopEarly: true });
  expect([stopped.ending, outputsOf(stopped), stopped.snapshots]).toEqual(["stopped", ["1", "2"], []]);
});

it("shows leaked state to later scripts in one process, and ends them with the one that was censored", async () => {
  const script = scriptOf(traceOf(["1"]));
  const censored = { ...script, review: () => ({ ending: "resource", reason: "too slow" }) };
  const attempts = await runner.attemptsInOneProcess(await counterRequest(), [script, script, censored, script]);
  expect(attempts.map(outputsOf)).toEqual([["1"], ["2"], [], []]);
  expect(attempts.map(({ ending }) => ending)).toEqual(["complete", "complete", "resource", "resource"]);
});

it.each([
  ["mcp_folder", "/data", true],
  ["mcp_folder", 3, false],
  ["recorded_folder", "/data", false],
  ["timezone", "UTC", false],
])("says whether only the user may set %s to %j", (key, value, reserved) => {
  expect(isReservedSetting(mcpProvider, key, value)).toBe(reserved);
});
