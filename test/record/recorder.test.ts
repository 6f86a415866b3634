import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { runsIn } from "../../src/record/output.js";
import { Recorder, type RecorderOptions } from "../../src/record/recorder.js";
import { auditJson } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { SHOPS, task } from "./shops.js";

async function open(shop: keyof typeof SHOPS, options: RecorderOptions = {}) {
  const folder = tempFolder(SHOPS);
  const [env, out] = [join(folder, shop), join(folder, "runs.jsonl")];
  const recorder = await Recorder.open({ env, out, sandbox: false, ...options });
  onTestFinished(() => recorder.close());
  return { recorder, env, out, written: async () => (await runsIn(out))?.traces };
}

describe("the recorder in a user's own loop", () => {
  test.for([
    ["shop.py", " (needs Python)"],
    ["shop.mjs", ""],
  ] as const)("%s, recorded under C, replays under C and not under N%s", async ([shop], { skip }) => {
    skip(shop === "shop.py" && !hasPython);
    const { recorder, env, out, written } = await open(shop, { control: "C", rows: true });
    const run = await recorder.start({ id: "bill", task });
    run.note("replies", "Paying in two parts.");
    const outputs = await Promise.all([
      run.call("pay", '{"amount": 25.0}'),
      run.call("pay", { amount: 5 }),
      run.call("x"),
    ]);
    expect(outputs[2]).toMatch(/Error: no tool x$/);
    const trace = await run.finish();
    expect(trace).toMatchObject({
      settings: { seed: 123 },
      steps: [{ action: { arguments: '{"amount": 25.0}' }, output: { text: outputs[0] } }, {}, {}],
      archived: { verdict: { success: true, tests: [{ name: "paid in full", passed: true }] } },
    });
    expect(trace.archived.states?.[0]?.tables.payments?.json).toContain("receipt");
    expect(await written()).toEqual([trace]);

    const [{ controls } = { controls: {} }] = (await auditJson([out, "--env", env, "--no-sandbox", "--repeat", "1"]))
      .cases;
    expect(controls.C?.checks).toMatchObject({
      output: "match",
      state: "match",
      tests: "match",
      requests: "unknown",
    });
    expect(controls.N?.checks).toMatchObject({ output: "difference", state: "difference", verdict: "match" });
  });

  test("runs that overlap share a file, and one left unfinished is incomplete", async () => {
    const { recorder, written } = await open("shop.mjs");
    const [left, done] = [await recorder.start({ id: "left", task }), await recorder.start({ id: "done", task })];
    for (const run of [done, left, done]) await run.call("pay", { amount: 15 });
    const trace = await done.finish();
    expect(() => done.note("late", 1)).toThrow(/has finished/);
    await expect(recorder.start({ id: "done", task })).rejects.toThrow(/already has a run "done"/);
    await recorder.close();
    expect(await written()).toEqual([expect.objectContaining({ incomplete: expect.stringMatching(/closed/) }), trace]);
    expect(trace.archived.states?.[0]?.tables.payments).toEqual({ form: "rows", fingerprint: expect.any(String) });
  });

  test.skipIf(!hasPython)("the short cuts for deterministic environments change no trace (needs Python)", async () => {
    const [plain, short] = await Promise.all(
      [false, true].map((deterministic) => open("shop.py", { deterministic, rows: true, out: undefined })),
    );
    const record = async (recorder: Recorder | undefined, owed: number, seed: number, amounts: number[]) => {
      const run = await recorder?.start({ id: "run", task: { owed }, settings: { seed } });
      for (const amount of amounts) await run?.call("pay", { amount });
      return run?.finish();
    };
    const small = fc.integer({ min: 1, max: 2 });
    await fc.assert(
      fc.asyncProperty(small, small, fc.array(small, { maxLength: 3 }), async (...run) => {
        expect(await record(short?.recorder, ...run)).toEqual(await record(plain?.recorder, ...run));
      }),
      { numRuns: 40 },
    );
  });
});

test("a value that a trace cannot hold is refused, and costs the run nothing", async () => {
  const { recorder, written } = await open("shop.mjs");
  await expect(recorder.start({ id: "bill", task, settings: { seed: undefined } })).rejects.toThrow(/settings\.seed/);
  const run = await recorder.start({ id: "bill", task });
  expect(() => run.note("replies", undefined)).toThrow(/note of "bill" is not JSON/);
  expect(() => run.note("replies", { parse() {} })).toThrow(/note of "bill" is not JSON/);
  await expect(run.call(undefined)).rejects.toThrow(/action\.tool/);
  await expect(run.execute(undefined)).rejects.toThrow(/action\.code/);
  await expect(run.call("pay", {}, 1.5)).rejects.toThrow(/turn/);
  expect(() => run.finish({ incomplete: true })).toThrow(/incomplete/);
  await run.call("pay", { amount: 5 });
  const trace = await run.finish();
  expect([trace.steps.length, await written()]).toEqual([1, [trace]]);
});
