import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { toTerminal } from "../../src/report/document/terminal.js";
import { screen } from "../../src/report/formats/screen.js";
import { buildReport } from "../../src/report/model/report.js";
import { reportOptions } from "../../src/report/options.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";
import { censored, render, renderJson, run, storeAudit } from "./audits.js";

async function printed(runs, extras = {}, choices = {}): Promise<string> {
  const audit = StoredAudit.open(storeAudit(runs, extras));
  try {
    return toTerminal(screen(buildReport(audit, await reportOptions(choices)), "audit"), { color: false });
  } finally {
    audit.close();
  }
}

/** The lines that count the runs. */
const tallyOf = (text: string) =>
  (text.split("\n\n")[1] ?? "").split("\n").map((line) => line.trim().replace(/ +/g, " "));

/** A run that printed `a`, and prints this under each control. Without a text, the attempt hits a cap. */
const under = (id: string, outputs: Record<string, string | undefined>, more = {}) => ({
  trace: traceOf(["a"], { id }),
  replay: (control: string) =>
    outputs[control] === undefined ? censored(id).replay("N", 1) : evidenceOf([outputs[control]], more[control]),
});

describe("the first screen", () => {
  it("tells apart how each run replays, and says why the rest do not and what to do", async () => {
    const recovery = { values: 3, ids: [["x", "y"]], tape: {} };
    const runs = [
      run("plain", ["a"]),
      under("reseeded", { N: "b", C: "a", R: "a" }),
      under("recovered", { N: "b", C: "b", R: "a" }, { R: { recovery } }),
      run("idle", []),
      run("late", ["sent 2024-05-15T10:00:00Z"], ["sent 2025-01-01T00:00:07Z"]),
      censored("capped"),
    ];
    const text = await printed(runs, { controls: ["R", "N", "C"] });
    expect(tallyOf(text)).toEqual([
      "1 replays exactly: same outputs",
      "1 more replays when the random seed is reset before every step (control C)",
      "1 more replays with ids, random values and times recovered from the log (control R: 3 values recovered, 1 id renamed)",
      "1 made no call, so it matches with no output to compare",
      "1 differs",
      "1 is unknown: the evidence does not decide",
    ]);
    expect(text).toMatch(/t: a date or time differs.*\[-2024-05-15T10:00:00Z-\].*cut short: the step passed its cap/s);
    expect(text).toMatch(/samerun explain audit\n.*samerun show audit late\n.*\nLadder\n/s);
  });

  it("counts every run once, and as replaying only those that a control admits", async () => {
    const output = fc.constantFrom("a", "b", undefined);
    const property = fc.asyncProperty(fc.array(fc.record({ N: output, C: output }), { minLength: 1 }), async (all) => {
      const lines = tallyOf(await printed(all.map((outputs, id) => under(`run-${id}`, outputs))));
      const sum = (wanted: RegExp) =>
        lines.filter((line) => wanted.test(line)).reduce((total, line) => total + Number.parseInt(line, 10), 0);
      expect(sum(/./)).toBe(all.length);
      expect(sum(/exactly/)).toBe(all.filter(({ N }) => N === "a").length);
      expect(sum(/^\d+ (more )?replay/)).toBe(all.filter(({ N, C }) => N === "a" || C === "a").length);
      expect(sum(/unknown/)).toBe(all.filter(({ N, C }) => !N && !C).length);
    });
    await fc.assert(property, { numRuns: 15, seed: 1 });
  });

  it("does not say exactly where another check differs, a mask applies or a control other than N ran", async () => {
    const failing = {
      trace: traceOf(["a"], { archived: { verdict: { success: true } } }),
      replay: () => evidenceOf(["a"], { verdict: { success: false } }),
    };
    expect(tallyOf(await printed([failing], {}, { contracts: ["output"] }))).toEqual([
      "1 replays: same outputs; 1 of them differs in verdict",
    ]);
    const contracts = [{ name: "mine", checks: ["output"], masks: [{ name: "digits", pattern: "\\d" }] }];
    const masked = await printed([run("a", ["1"], ["2"]), run("b", ["1", "x"], ["2", "y"])], {}, { contracts });
    expect(tallyOf(masked)).toEqual(["1 replays: same outputs; masked: digits", "1 differs"]);
    expect(masked).toMatch(/Mask: digits of mine.*at step 2.*\nNext\n/s);
    expect(tallyOf(await printed([run("a", ["a"])], { controls: ["H"] }))).toEqual([
      "1 replays when the clock, ids and random values are pinned (control H): same outputs",
    ]);
  });

  it("does not say that runs replay if only their repetitions were compared", async () => {
    const steps = traceOf(["a"]).steps.map((step) => ({ ...step, output: { unknown: "not logged" } }));
    expect(tallyOf(await printed([run("a", ["a"], ["a"], { steps })]))).toEqual([
      "1 matches: the replays agree with each other",
    ]);
  });

  it("shows assumed settings, and a run that another control loses, before the ladder", async () => {
    const assumed = run("a", ["a"], ["a"], { assumptions: [{ text: "version 1" }] });
    expect(await printed([assumed, under("b", { N: "a", C: "b" })])).toMatch(
      /1 only under N.*Assumed: version 1 \(1 run\).*\nLadder\n/s,
    );
  });

  it("gives one column to controls only if they agree on every run", async () => {
    expect(await printed([run("a", ["a"], ["b"])])).toMatch(
      /contract +N and C +a match means\n +output .*same outputs/,
    );
    const crossed = [under("a", { N: "a", C: "b" }), under("b", { N: "b", C: "a" })];
    expect(await printed(crossed)).toMatch(/contract +N +C +a match means/);
  });

  it("is the same in AUDIT.md and on the page, and no report sends its reader to the JSON", async () => {
    const many = Array.from({ length: 60 }, (_, id) => censored(`run-${id}`, `cap ${id}`));
    const folder = storeAudit([run("a", ["a"]), run("b", ["1"], ["2"]), ...many]);
    for (const format of ["md", "html"] as const) {
      const text = (await render(folder, format)).replace(/<(script|style).*?<\/\1>|<[^<>]*>|\*/gs, "");
      expect(text).toMatch(/1 replays exactly.*1 differs.*60 are unknown.*1 t: a number differs.*Next.*Ladder/s);
      expect(text).not.toMatch(/JSON report|the JSON/);
    }
  });
});

it("gives the reason for each censored attempt in JSON, and hides it if asked", async () => {
  const folder = storeAudit([run("a", ["a"]), censored("b")]);
  const { cases } = await renderJson(folder);
  expect(cases.map(({ controls }) => controls.N.censored)).toEqual([
    undefined,
    [1, 2].map((repetition) => ({ repetition, ending: "resource", steps: 0, reason: "the step passed its cap" })),
  ]);
  expect(await render(folder, "json", { redact: true })).not.toContain("passed its cap");
});
