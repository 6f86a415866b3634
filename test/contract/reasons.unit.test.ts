import { describe, expect, it } from "vitest";
import { type CheckName, runCheck } from "../../src/core/contract/checks.js";
import { Masking } from "../../src/core/contract/masks.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import type { Archived, Trace } from "../../src/core/trace/trace.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

function why(name: CheckName, trace: Trace, ...attempts: Evidence[]): string {
  const repetitions = attempts.map((evidence) => [evidence]);
  const result = runCheck(name, trace, repetitions, new Masking());
  return result.outcome === "unknown" ? `${result.kind}: ${result.reason}` : result.outcome;
}

const tables = { t: { form: "rows" as const, json: "[]" } };
const archived: Archived = {
  decoded: "[]",
  requests: [],
  deltas: { db: "" },
  states: [{ after: 1, tables }],
  verdict: { success: true, tests: [], diagnostics: "null" },
};
const whole = traceOf(["a"], { archived });
const seen = (more: Partial<Evidence> = {}) => evidenceOf(["a"], more);
const withStep = (change: object, more: Partial<Trace> = {}) => ({
  ...traceOf([], more),
  steps: [{ ...traceOf(["a"]).steps[0], ...change }],
});

describe("an unknown says what the archive lacks", () => {
  it.each([
    ["decode", "decode", "raw model replies with their decoded calls"],
    ["requests", "requests", "requests"],
    ["delta", "delta", "change streams"],
    ["state", "state", "state"],
    ["verdict", "verdict", "verdict"],
    ["tests", "verdict", "test results"],
  ] as const)("for %s, in the reader's words if it has any", (name, channel, what) => {
    expect(why(name, traceOf(["a"]), seen())).toBe(`not archived: the archive holds no ${what}`);
    const explained = traceOf(["a"], { archived: { absent: { [channel]: "it was lost" } } });
    expect(why(name, explained, seen())).toBe("not archived: it was lost");
  });

  it("where it holds a part", () => {
    const replayed = seen({ steps: [{ output: "a", requests: [] }], snapshots: [{ after: 1, tables }] });
    const partial = traceOf(["a"], { archived: { ...archived, absent: { state: "it was lost" } } });
    expect(why("state", partial, replayed)).toBe("not archived: it was lost");
    expect(why("tests", traceOf([], { archived: { verdict: {} } }), seen())).toBe(
      "not archived: the archive names no tests",
    );
    expect(why("output", withStep({ skip: "run elsewhere" }), seen())).toBe("not archived: run elsewhere");
    expect(why("output", withStep({ output: { unknown: "cut" } }), seen())).toBe("not archived: cut");
    for (const name of ["output", "requests"] as const) {
      expect(why(name, { ...whole, stepsUnknown: "no log" }, replayed)).toBe("not archived: no log");
    }
  });
});

describe("an unknown says what the replay did not show", () => {
  it.each([
    ["decode", {}, "nothing was decoded"],
    ["decode", { unavailable: { decode: "no decoder" } }, "no decoder"],
    ["requests", {}, "the environment shows no requests"],
    ["requests", { steps: [] }, "a step was not run"],
    ["delta", {}, "the environment shows no change streams"],
    ["state", {}, "the environment shows no state"],
    ["verdict", {}, "no verdict was given"],
    ["verdict", { unavailable: { verdict: "the oracle failed" } }, "the oracle failed"],
    ["verdict", { verdict: {} }, 'the environment\'s verdict has no "success"'],
    ["tests", { verdict: {} }, "the environment's verdict has no tests"],
    ["tests", { verdict: { tests: [] } }, "the environment's verdict has no diagnostics"],
    ["output", { steps: [] }, "the step was not run"],
    ["output", { start: undefined }, "the environment was not constructed"],
  ] as const)("for %s with %j", (name, more, reason) => {
    expect(why(name, whole, seen(more))).toBe(`not observed: ${reason}`);
  });

  it("when it did not get to the end, or never began", () => {
    const early = [{ after: 0, tables }];
    const trace = traceOf(["a"], { archived: { states: early } });
    expect(why("state", trace, seen({ snapshots: early }))).toBe("not observed: the last step was not reached");
    expect(why("output", whole)).toBe("not run: no attempt was made");
  });
});

describe("repeatable", () => {
  const twice = (trace: Trace, evidence: Evidence) => why("repeatable", trace, evidence, evidence);

  it("says why there is nothing to compare", () => {
    expect(why("repeatable", whole, seen())).toBe("not run: it takes two complete repetitions");
    expect(why("repeatable", whole, seen({ verdict: {} }), seen())).toBe(
      "not observed: only one repetition gave a verdict",
    );
    expect(twice(withStep({ skip: "run elsewhere" }), seen({ steps: [null] }))).toBe("not archived: run elsewhere");
  });

  it("compares whatever both repetitions ran", () => {
    expect(twice(traceOf([]), evidenceOf([]))).toBe("match");
    expect(twice(withStep({ skip: "run elsewhere" }), seen({ steps: [null, { output: "a" }] }))).toBe("match");
    const fewer = seen({ steps: [null], snapshots: [] });
    expect([why("repeatable", whole, seen(), fewer), why("repeatable", whole, fewer, seen())]).toEqual([
      "match",
      "match",
    ]);
  });

  it("takes no tests for an empty list of them", () => {
    const [none, empty] = [seen({ verdict: {} }), seen({ verdict: { tests: [] } })];
    expect([why("repeatable", whole, none, empty), why("repeatable", whole, empty, none)]).toEqual(["match", "match"]);
  });
});
