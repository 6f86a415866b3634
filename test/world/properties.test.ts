import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { recordScript } from "../../scripts/sample-traces/record-script.js";
import { scripts } from "../../scripts/sample-traces/runs/runs.js";
import { loadContract } from "../../src/audit/contracts.js";
import { Environments } from "../../src/audit/environments.js";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { judge } from "../../src/core/contract/judge.js";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import type { Action, Trace } from "../../src/core/trace/trace.js";
import { encodeTrace } from "../../src/core/trace-format/encode.js";
import { replayTrace } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { tempFolder } from "../helpers/files.js";

const runner = new Runner({ jobs: 2 });
const spec = await new Environments().specFor({ environment: "world", settings: {} });
const complete = await loadContract("complete");
afterAll(() => runner.close());

const light = scripts().filter(({ harness }) => !harness);
const cell = (code: string): Action => ({ kind: "cell", code });
const action = fc.oneof(
  fc.constantFrom(...light.flatMap(({ actions }) => actions)),
  fc.constantFrom(
    cell("print(Math.random(), new Date().toString(), '\\ud800\\r\\n')"),
    cell("apis.mail.logout(mail)"),
    cell("apis.phone.send_password_reset_code({ email: 'coach@town.invalid' })"),
    { kind: "call", tool: "music.search_songs", arguments: '{"query":25.0}' } as const,
    { kind: "call", tool: "no.such", arguments: "{}" } as const,
  ),
  fc.string({ unit: "binary" }).map((text) => cell(`apis.supervisor.complete_task({answer: ${JSON.stringify(text)}})`)),
  fc.string().map(cell),
);

/** A scripted run with any actions mixed in, and any seed. */
const script = fc
  .tuple(fc.constantFrom(...light), fc.array(fc.tuple(fc.nat(8), action), { maxLength: 8 }), fc.nat())
  .map(([base, insertions, seed]) => ({
    ...base,
    declared: { seed },
    actions: insertions.reduce((all, [at, each]) => all.toSpliced(at, 0, each), base.actions),
  }));

async function recordAndReplay(made: (typeof light)[number]) {
  const recorded = await recordScript(runner, spec, made, CONTROLS.H);
  const archive = tempFolder({ "run.jsonl": encodeTrace(recorded) });
  const trace: Trace = (await readArchives([archive], { problems: noProblems() }).next()).value;
  const attempts = [1, 2].map((repetition) => {
    return replayTrace(runner, {
      spec,
      trace,
      repetition,
      conditions: conditionsFor(CONTROLS.H, trace.settings, repetition),
    });
  });
  return { trace, repetitions: (await Promise.all(attempts)).map((evidence): Evidence[] => [evidence]) };
}

const pick = <Item>(items: Item[], index: number) => items[index % items.length] as Item;
const altered = (text: string, index: number) => {
  const at = index % (text.length + 1);
  return `${text.slice(0, at)}~${text.slice(at)}`;
};

/** By check: ways of planting one change in a copy of the trace. */
const PLANTS: Record<string, ((trace: Trace, index: number) => void)[]> = {
  output: [
    (trace, index) => {
      const { output } = pick(trace.steps, index);
      if ("text" in output) output.text = altered(output.text, index);
    },
  ],
  requests: [
    ({ archived: { requests = [] } }, index) => requests.splice(index % requests.length, 1),
    ({ archived: { requests = [] } }, index) => requests.push(pick(requests, index)),
    ({ archived: { requests = [] } }, index) =>
      requests.splice(index % requests.length, 1, pick(requests, index).replace('"api":"', '"api":"~')),
  ],
  delta: [
    ({ archived: { deltas = {} } }, index) => {
      const [name, stream] = pick(Object.entries(deltas), index);
      deltas[name] = altered(stream, index);
    },
  ],
  state: [/"id":(\d+)/, /"seconds":(\d+)/].flatMap((pattern) =>
    ["$&1", "$&.0"].map((replacement) => (trace: Trace, index: number) => {
      const tables = Object.values(trace.archived.states?.[0]?.tables ?? {});
      const table = pick(
        tables.filter(({ json = "" }) => pattern.test(json)),
        index,
      );
      Object.assign(table, { json: table.json?.replace(pattern, replacement), fingerprint: undefined });
    }),
  ),
  verdict: [
    ({ archived: { verdict = {} } }) => Object.assign(verdict, { success: !verdict.success }),
    ({ archived: { verdict = {} } }, index) =>
      Object.assign(verdict, { [pick(["passed", "failed", "total"], index)]: 9 }),
  ],
  tests: [
    ({ archived }, index) => Object.assign(pick(archived.verdict?.tests ?? [], index), { name: "another" }),
    ({ archived }, index) => {
      const test = pick(archived.verdict?.tests ?? [], index);
      test.passed = !test.passed;
    },
  ],
};

it("any run recorded under H is admitted by `complete` under H, and no longer after one planted change", async () => {
  await fc.assert(
    fc.asyncProperty(script, fc.nat(), async (made, index) => {
      const { trace, repetitions } = await recordAndReplay(made);
      expect(judge(trace, repetitions, [complete]).contracts.complete).toEqual({ outcome: "match" });
      for (const [check, plants] of Object.entries(PLANTS)) {
        for (const plant of plants) {
          const changed = structuredClone(trace);
          plant(changed, index);
          expect(judge(changed, repetitions, [complete]).contracts.complete).toMatchObject({
            outcome: "difference",
            check,
          });
        }
      }
    }),
    { numRuns: 40 },
  );
});

it.each([
  ["for (;;);", "its budget"],
  ["(function down() { down() })()", "its stack cap"],
  ["for (const all = []; ; ) all.push(new Uint8Array(2 ** 20))", "its memory cap"],
])("a replay of %s keeps its earlier steps and is censored by %s", async (code, cap) => {
  const steps = ["print(1)", code].map((each) => ({ action: cell(each), output: { text: "1" } }));
  const trace = { id: "a", source: "", family: "a", task: "{}", settings: {}, steps, archived: {} };
  const evidence = await replayTrace(runner, {
    spec,
    trace,
    repetition: 1,
    conditions: conditionsFor(CONTROLS.H, {}, 1),
  });
  expect(evidence).toMatchObject({
    ending: "resource",
    reason: expect.stringContaining(cap),
    steps: [{ output: "1\n" }],
  });
});
