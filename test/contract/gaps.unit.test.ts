import { describe, expect, it } from "vitest";
import { type CheckName, runCheck } from "../../src/core/contract/checks.js";
import { judgeOutputs } from "../../src/core/contract/judge.js";
import { Masking } from "../../src/core/contract/masks.js";
import { firstGap } from "../../src/core/trace/gap.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const tables = (value: string) => ({ t: { form: "value", json: JSON.stringify(value) } });

/** A run of three steps, of which everything was archived. */
function archive(second = {}, more = {}) {
  const states = [0, 1, 2, 3].map((after) => ({ after, tables: tables("same") }));
  const verdict = { success: true, tests: [{ name: "a", passed: true }] };
  const archived = { states, verdict, deltas: { db: "same" }, requests: ["1", "3"], decoded: "[]" };
  const trace = traceOf(["same", "same", "same"], { archived, ...more });
  Object.assign(trace.steps[1], second);
  return trace;
}

/** A replay in which everything differs once `from` steps have run. */
function replay(from: number, more = {}) {
  const seen = (after: number) => (after >= from ? "other" : "same");
  const requests = (step: number) => (step === 2 ? [] : [{ request: step >= from ? "0" : String(step) }]);
  return evidenceOf([], {
    steps: [1, 2, 3].map((step) => ({ output: seen(step), requests: requests(step) })),
    snapshots: [0, 1, 2, 3].map((after) => ({ after, tables: tables(seen(after)), deltas: { db: seen(after) } })),
    verdict: { success: from > 3, tests: [{ name: "a", passed: from > 3 }] },
    decoded: "[]",
    ...more,
  });
}

const outcome = (name: CheckName, trace, evidence) =>
  runCheck(name, trace, [[evidence], [evidence]], new Masking()).outcome;
const ALONG_THE_WAY = ["output", "output-exceptions", "output-json", "requests", "state"] as const;
const AT_THE_END = ["delta", "verdict", "tests"] as const;

describe.each([
  ["a call that cannot be replayed", archive({ skip: "it was redacted" })],
  ["a lost call", archive({}, { stepsUnknown: "a line is lost", gapAfter: 1 })],
])("after %s", (_, trace) => {
  it.each([...ALONG_THE_WAY, ...AT_THE_END])("%s is unknown, whether the replay agrees or not", (name) => {
    expect([2, 3, 4].map((from) => outcome(name, trace, replay(from)))).toEqual(["unknown", "unknown", "unknown"]);
  });

  it.each(ALONG_THE_WAY)("an earlier difference in %s stands", (name) => {
    expect(outcome(name, trace, replay(0))).toBe("difference");
  });

  it("a later step still matches, or else is unknown", () => {
    expect([3, 4].map((from) => judgeOutputs(trace, [[replay(from)]])[2]?.outcome)).toEqual(["unknown", "match"]);
  });

  it("whatever does not depend on the steps is still judged", () => {
    const apart = { oracleApart: true };
    expect([3, 4].map((from) => outcome("verdict", trace, replay(from, apart)))).toEqual(["difference", "match"]);
    expect(outcome("decode", trace, replay(3))).toBe("match");
    expect(outcome("repeatable", trace, replay(3))).toBe("match");
  });
});

describe("a gap", () => {
  it("spares the state just before a skipped call, but not one that may follow a lost call", () => {
    expect(outcome("state", archive({ skip: "redacted" }), replay(1))).toBe("difference");
    expect(outcome("state", archive({}, { stepsUnknown: "lost", gapAfter: 1 }), replay(1))).toBe("unknown");
  });

  it("is the earliest of its kinds, and at the end unless the trace says where", () => {
    expect(firstGap(archive({}, { stepsUnknown: "cut" }))).toEqual({ after: 3, reason: "cut", lostSteps: true });
    expect(firstGap(archive({ skip: "redacted" }, { stepsUnknown: "cut" }))?.after).toBe(1);
    expect(firstGap(archive({ skip: "redacted" }, { stepsUnknown: "cut", gapAfter: 0 }))?.after).toBe(0);
  });

  it.each([
    ["a call without effect", { skip: "a web search", noEffect: true }],
    ["a refused call that release 0.1 stored", { skip: "a defence may have withheld this tool" }],
    ["an unknown output", { output: { unknown: "it was cut" } }],
  ])("is not %s", (_, second) => {
    for (const name of ["state", ...AT_THE_END] as const) {
      expect([3, 4].map((from) => outcome(name, archive(second), replay(from)))).toEqual(["difference", "match"]);
    }
    expect([3, 4].map((from) => outcome("output", archive(second), replay(from)))).toEqual(["difference", "unknown"]);
  });
});
