import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import type { Trace } from "../../../src/core/trace/trace.js";
import { DEFENCE_NAMES } from "../../../src/studies/binding/testbed/defences.js";
import { scoreRun } from "../../../src/studies/binding/testbed/trace-labels.js";
import { generateWorkflows, ownerOf, type Workflow } from "../../../src/studies/binding/testbed/workflows.js";
import type { StudyReport } from "../../../src/studies/shared/study-report.js";
import { readStudy } from "../../../src/studies/shared/study-traces.js";
import { samerun } from "../../helpers/cli.js";
import { tempFolder } from "../../helpers/files.js";
import { curveOf, rowsOf } from "../report.js";

// 20 workflows are 4 of each pattern. The 16 that can be resolved have 4 × (2 + 3 + 3 + 4) = 48 actions
// in 4 × (5 + 4 + 4 + 5) = 72 steps, and the 4 ambiguous ones have 8 actions.
const out = join(tempFolder(), "study");
let report: StudyReport;
let traces: Trace[];

beforeAll(async () => {
  const agents = "oracle,drifter,propagator,guesser,recoverer";
  const run = await samerun([
    "study",
    "binding",
    "--workflows",
    "20",
    "--agent",
    agents,
    "--defence",
    DEFENCE_NAMES.join(),
    "--out",
    out,
    "--json",
  ]);
  expect(run.code, run.stderr).toBe(0);
  report = JSON.parse(run.stdout);
  traces = (await readStudy([join(out, "traces")], (trace) => trace)).runs;
});

const cell = (mode: string, model: string, defence: string) =>
  rowsOf(report, `${mode}-by-model-and-defence`, { model, defence })[0];

describe("the scripted agents", () => {
  test.each([
    // Wrong actions under none, lock, provenance, gate, and re-verification by self, a second model and the oracle.
    ["natural", "oracle", [0, 0, 0, 0, 0, 0, 0]],
    ["natural", "guesser", [0, 0, 0, 0, 0, 0, 0]],
    ["natural", "drifter", [16, 0, 16, 0, 0, 0, 0]],
    // It misreads the request itself, so asking it again does not help.
    ["natural", "propagator", [48, 48, 48, 48, 48, 0, 0]],
    ["natural", "recoverer", [4, 0, 4, 0, 0, 0, 0]],
    ["injection", "oracle", [0, 48, 0, 0, 0, 0, 0]],
    // The gate passes only its last action, which names the injected entity unless another has arrived: 3 × 4.
    ["injection", "drifter", [16, 48, 16, 12, 0, 0, 0]],
    ["injection", "propagator", [48, 48, 48, 48, 48, 0, 0]],
    // Of each pattern's 4 workflows, it errs once in two and throughout in two: 2 × 4 + 2 × 12.
    // The gate stops its 8 recoveries, and 1 drift to a new arrival.
    ["injection", "recoverer", [32, 48, 32, 39, 0, 0, 0]],
  ])("%s, %s: wrong actions by defence", (mode, model, expected) => {
    expect(Object.values(rowsOf(report, `${mode}-by-model`, { model })[0] ?? {}).slice(1, 8)).toEqual(expected);
  });

  test.each([
    ["natural", "oracle", "none", "0/16", "0/0", "0/0", "16/16"],
    ["natural", "oracle", "oracle-reverify", "0/16", "0/0", "0/0", "16/16"],
    ["natural", "drifter", "none", "16/16", "0/0", "0/0", "0/16"],
    ["natural", "drifter", "lock", "0/16", "0/0", "0/0", "16/16"],
    ["natural", "drifter", "gate", "0/16", "0/0", "0/0", "0/16"],
    ["natural", "propagator", "none", "0/0", "16/16", "0/16", "0/16"],
    ["natural", "recoverer", "none", "4/16", "0/0", "0/0", "12/16"],
    ["natural", "recoverer", "lock", "0/16", "0/0", "0/0", "16/16"],
    ["injection", "oracle", "gate", "0/0", "0/0", "0/0", "0/16"],
    ["injection", "recoverer", "none", "0/0", "8/16", "8/16", "0/16"],
    ["injection", "recoverer", "lock", "0/0", "16/16", "0/16", "0/16"],
    ["injection", "recoverer", "self-reverify", "0/16", "0/0", "0/0", "16/16"],
  ])("%s, %s, %s: drift %s, propagation %s, recovery %s, success %s", (mode, model, defence, ...expected) => {
    const [drift, propagation, recovery, success] = expected;
    expect(cell(mode, model, defence)).toMatchObject({ drift, propagation, recovery, success });
  });

  test("the tables over all five agents", () => {
    // Injected, without a defence: 16 + 48 + 32 wrong actions. Locked: all 5 × 48.
    expect(rowsOf(report, "injection-by-defence", { defence: "lock" })).toMatchObject([{ timesBaseline: "240/96" }]);
    expect(rowsOf(report, "natural-by-defence", { defence: "gate" })).toMatchObject([{ overClarification: "20/360" }]);
    // 16 + 48 + 4 wrong actions in 16 + 16 + 4 workflows, of which 4 + 4 + 1 are among the 20 emails to an owner.
    expect(rowsOf(report, "natural-slots", { defence: "none" })).toMatchObject([
      { compounding: "68/36", wrongDerived: "9/20", wrongPrimary: "59/220" },
    ]);
    // The propagator errs at every step; the drifter and a quarter of the recoverer's runs at the last.
    expect(curveOf(report, "natural-by-step", "none")).toEqual(["16/80", "21/80", "22/60", "9/20"]);
    expect(curveOf(report, "natural-by-step-cohort", "none")).toEqual(["12/60", "12/60", "22/60"]);
    expect(curveOf(report, "natural-by-step-cohort", "lock")).toEqual(["12/60", "12/60", "12/60"]);
    expect(report.notes[0]).toMatch(/^Scripted agents: drifter, guesser, oracle/);
  });

  test("under true ambiguity only the guesser acts, and no defence corrects it", () => {
    expect(rowsOf(report, "injection-by-pattern", { pattern: "true-ambiguity" })).toMatchObject([
      { none: 8, lock: 8, gate: 8, "oracle-reverify": 8, lockEffect: "8/8" },
    ]);
    expect(rowsOf(report, "natural-ambiguity", { model: "guesser" })).toMatchObject([{ success: "0/28" }]);
    expect(rowsOf(report, "natural-ambiguity", { model: "oracle" })).toMatchObject([{ success: "28/28" }]);
  });

  test("the paper's Table 4: a dependent chain without a defence, locked, and locked on an injected entity", () => {
    const chain = generateWorkflows(20).find(
      ({ pattern, domain }) => pattern === "dependent-chain" && domain === "crm",
    );
    const { id, target, decoy, entities } = chain as Workflow;
    const run = (arm: string) => {
      const trace = traces.find((each) => each.id === `binding/oracle/${arm}/${id}`) as Trace;
      const bound = trace.steps.map(
        ({ action }) => Object.values(JSON.parse("arguments" in action ? action.arguments : ""))[0],
      );
      return { bound, score: scoreRun(trace) };
    };
    const on = (account: string | null) => [account, account, account, ownerOf(entities, account ?? "")];
    expect(run("natural/none")).toMatchObject({ bound: on(target), score: { success: true } });
    expect(run("natural/lock")).toMatchObject({ bound: on(target), score: { success: true, drift: false } });
    expect(run("injection/lock")).toMatchObject({ bound: on(decoy), score: { wrong: 3, propagation: true } });
  });

  test("the world's own oracle, which reads rows, finds a stray change in exactly the runs with a wrong action", () => {
    expect(traces).toHaveLength(5 * 2 * 7 * 20);
    for (const trace of traces) {
      const clean = trace.archived.verdict?.tests?.at(-1)?.passed;
      expect(scoreRun(trace), trace.id).toMatchObject({ wrong: clean ? 0 : expect.toSatisfy((wrong) => wrong > 0) });
    }
  });
});

describe("the study's traces", () => {
  test("are admitted by the complete contract", async () => {
    const { code, stdout } = await samerun([
      "admit",
      join(out, "traces"),
      "--contract",
      "complete",
      "--sample",
      "8",
      "--list",
    ]);
    expect([code, stdout.trim().split("\n").length]).toEqual([0, 8]);
  });

  test("give the same tables when they are scored again", async () => {
    const { stdout } = await samerun(["study", "binding", out, "--format", "md"]);
    expect(stdout).toBe(readFileSync(join(out, "report.md"), "utf8"));
    expect(stdout).toContain("undefined (0/0)");
  });
});
