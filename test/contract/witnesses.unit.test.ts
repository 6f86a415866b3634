import { describe, expect, it } from "vitest";
import { type CheckName, runCheck } from "../../src/core/contract/checks.js";
import { Masking } from "../../src/core/contract/masks.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import { fingerprintOf, type Table } from "../../src/core/trace/state.js";
import type { Archived, Trace, Verdict } from "../../src/core/trace/trace.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

/** The witness without its repetition, or else the outcome. */
function witness(name: CheckName, trace: Trace, ...attempts: Evidence[]) {
  const repetitions = attempts.map((evidence) => [evidence]);
  const result = runCheck(name, trace, repetitions, new Masking());
  return result.outcome === "difference" ? { ...result.witness, repetition: undefined } : result.outcome;
}

const ofEnd = (name: CheckName, archived: Archived, replayed: Partial<Evidence>) =>
  witness(name, traceOf([], { archived }), evidenceOf([], replayed));

describe("the witness of an output", () => {
  it.each([
    ["output-exceptions", "Error: a", "Error: b", { archived: "Error: a", replayed: "Error: b" }],
    ["output-json", "[1]", "one", { archived: "[1]", replayed: "one" }],
    ["output-json", "one", "[1]", { archived: "one", replayed: "[1]" }],
    ["output-json", "[1]", '{"0":1}', { archived: "[1]", replayed: '{"0":1}' }],
    ["output-json", "[1]", "[1,2]", { path: "1", replayed: "2" }],
  ] as const)("under %s, for %s and %s", (name, archived, replayed, expected) => {
    expect(witness(name, traceOf([archived]), evidenceOf([replayed]))).toEqual({ step: 1, ...expected });
  });
});

describe("the witness of a table", () => {
  const rows = (json: string): Table => ({ form: "rows", json });
  const value = (json: string): Table => ({ form: "value", json });
  const printOf = (json: string) => `fingerprint ${fingerprintOf(rows(json))}`;
  const both = (json: string, of: string): Table => ({ ...rows(json), fingerprint: fingerprintOf(rows(of)) });
  const compare = (archived: Table, replayed?: Table) =>
    ofEnd(
      "state",
      { states: [{ after: 0, tables: { t: archived } }] },
      { snapshots: [{ after: 0, tables: { other: rows("[]"), ...(replayed && { t: replayed }) } }] },
    );

  it.each([
    [rows("[1,2]"), rows("[2,3]"), { path: "t", archived: "1", replayed: "3" }],
    [rows("[1]"), rows("{}"), { path: "t", archived: "[1]", replayed: "{}" }],
    [rows("{}"), rows("[1]"), { path: "t", archived: "{}", replayed: "[1]" }],
    [rows("[1,2]"), value("[2,1]"), { path: "t/0", archived: "1", replayed: "2" }],
    [value("[1,2]"), rows("[2,1]"), { path: "t/0", archived: "1", replayed: "2" }],
    [rows("[1]"), undefined, { path: "t", archived: printOf("[1]") }],
    [
      { form: "rows", fingerprint: "0" },
      rows("[1]"),
      { path: "t", archived: "fingerprint 0", replayed: printOf("[1]") },
    ],
  ])("for %j and %j", (archived, replayed, expected) => {
    expect(compare(archived, replayed)).toEqual({ step: 0, ...expected });
  });

  it("is its fingerprint, where that is not the one of its content", () => {
    const [right, wrong] = [both("[1]", "[1]"), both("[1]", "[2]")];
    const expected = { step: 0, path: "t", archived: printOf("[2]"), replayed: printOf("[1]") };
    for (const archived of [right, wrong, right, wrong]) {
      expect(compare(archived, rows("[1]"))).toEqual(archived === right ? "match" : expected);
    }
    expect(compare({ ...right, form: "value" }, value("[1]"))).toMatchObject({ archived: printOf("[1]") });
  });

  it("may lie before the place where the log was cut", () => {
    const trace = traceOf(["a"], {
      stepsUnknown: "cut",
      archived: { states: [{ after: 0, tables: { t: rows("[1]") } }] },
    });
    const evidence = evidenceOf(["a"], { snapshots: [{ after: 0, tables: { t: rows("[]") } }, { after: 1 }] });
    expect(witness("state", trace, evidence)).toEqual({ step: 0, path: "t", archived: "1" });
  });

  it("names the step at which two repetitions part", () => {
    const [first, second] = ["[1]", "[2]"].map((json) =>
      evidenceOf([], { snapshots: [{ after: 0, tables: { t: rows(json) } }] }),
    );
    expect(witness("repeatable", traceOf([]), first, second)).toEqual({
      step: 0,
      path: "t",
      archived: "1",
      replayed: "2",
    });
  });
});

describe("the witness of a change stream", () => {
  it.each([
    [{ db: "1" }, {}, { path: "db", archived: "1" }],
    [{ db: "1" }, { db: "1\n2" }, { path: "db/line 2", replayed: "2" }],
    [{ db: "1\n2" }, { db: "1" }, { path: "db/line 2", archived: "2" }],
  ])("for %j and %j", (archived, deltas, expected) => {
    expect(ofEnd("delta", { deltas: archived }, { snapshots: [{ after: 0, deltas }] })).toEqual(expected);
  });
});

describe("the witness of a request", () => {
  const asking = (request: string) => ({ output: "", requests: [{ request }] });
  const compare = (requests: string[], steps: Evidence["steps"], more: Partial<Trace> = {}) => {
    const outputs = steps.map(() => "");
    return witness("requests", traceOf(outputs, { archived: { requests }, ...more }), evidenceOf(outputs, { steps }));
  };

  it("is the first that one side lacks", () => {
    expect(compare(["1"], [asking("1"), asking("2")])).toEqual({ step: 2, path: "requests/1", replayed: "2" });
    expect(compare(["1", "2"], [asking("1")])).toEqual({ path: "requests/1", archived: "2" });
    expect(compare(["1"], [asking("1"), asking("2")], { stepsUnknown: "cut" })).toBe("unknown");
  });

  it("is not a step that was skipped or asked for nothing", () => {
    expect(compare(["1"], [null, { output: "" }, asking("1")])).toBe("match");
    expect(compare([], [])).toBe("match");
  });
});

describe("the witness of a grade", () => {
  const compare = (name: CheckName, archived: Verdict, verdict: Verdict) =>
    ofEnd(name, { verdict: archived }, { verdict });
  const tests = (results: Record<string, boolean>) => ({
    tests: Object.entries(results).map(([name, passed]) => ({ name, passed })),
  });

  it("is the part that differs, which no other part's name can hide", () => {
    expect(compare("verdict", { parts: { reward: 1 } }, { parts: { reward: 0 } })).toEqual({
      path: "reward",
      archived: "1",
      replayed: "0",
    });
    const parts = { success: true, "parts/success": true };
    expect(compare("verdict", { success: true, parts }, { success: false, parts })).toMatchObject({ path: "success" });
    const other = { ...parts, success: false };
    expect(compare("verdict", { parts }, { parts: other })).toMatchObject({ path: "parts/success" });
  });

  it("is the test that differs and comes first by name", () => {
    expect(compare("tests", tests({ b: false, a: true }), tests({ b: true, a: false }))).toEqual({
      path: "a",
      archived: "passed",
      replayed: "failed",
    });
    expect(compare("tests", tests({}), tests({ a: true }))).toEqual({ path: "a", replayed: "passed" });
  });

  it("has a path that starts with its channel, as a mask's does", () => {
    expect(compare("tests", { diagnostics: "[1]" }, { diagnostics: "[2]" })).toMatchObject({ path: "diagnostics/0" });
    expect(ofEnd("decode", { decoded: "[1]" }, { decoded: "[2]" })).toMatchObject({ path: "decoded/0" });
  });
});
