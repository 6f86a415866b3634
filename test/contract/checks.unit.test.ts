import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { CHECK_NAMES, type CheckName, runCheck } from "../../src/core/contract/checks.js";
import { reduceExceptions } from "../../src/core/contract/exceptions.js";
import { Masking } from "../../src/core/contract/masks.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import { fingerprintOf, type Tables } from "../../src/core/trace/state.js";
import type { Archived, Trace, Verdict } from "../../src/core/trace/trace.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const check = (name: CheckName, trace: Trace, ...repetitions: Evidence[]) =>
  runCheck(
    name,
    trace,
    repetitions.map((evidence) => [evidence]),
    new Masking(),
  );
const outcome = (...args: Parameters<typeof check>) => check(...args).outcome;
const censored = (outputs: string[]) => evidenceOf(outputs, { ending: "resource", reason: "a cap", snapshots: [] });
const rows = (json: string): Tables => ({ orders: { form: "rows", json } });
const value = (json: string): Tables => ({ orders: { form: "value", json } });

describe("outputs", () => {
  const traceback = (frame: string, last: string) =>
    `Traceback (most recent call last):\n  File "${frame}", line 1, in <module>\n    x\n${last}`;

  it.each([
    // archived, replayed, then output, output-exceptions, output-json
    ["a\r\nb", " a\nb\n", "match", "match", "match"],
    ["a b", "a  b", "difference", "difference", "difference"],
    ["a\rb", "a\nb", "difference", "difference", "difference"],
    ["", "None", "difference", "difference", "difference"],
    ['{"a": 25, "b": 1}', '{"b":1,"a":25.0}', "difference", "difference", "match"],
    ["[1, 2]", "[2, 1]", "difference", "difference", "difference"],
    ["[1]", "[1, null]", "difference", "difference", "difference"],
    ["{}", '{"constructor": null}', "difference", "difference", "difference"],
    ["9007199254740993", "9007199254740992", "difference", "difference", "difference"],
    ["1", "one", "difference", "difference", "difference"],
    [traceback("a.py", "KeyError: 1"), traceback("b.py", "KeyError: 1"), "difference", "match", "difference"],
    [traceback("a.py", "KeyError: 1"), traceback("a.py", "KeyError: 2"), "difference", "difference", "difference"],
    [traceback("a.py", "KeyError: 1"), traceback("a.py", "OSError: 1"), "difference", "difference", "difference"],
    ["NameError: no 'x'. Did you mean: 'y'?", "NameError: no 'x'", "difference", "match", "difference"],
    ["No such city. Did you mean: 'Oslo'?", "No such city", "difference", "difference", "difference"],
    ["TypeError: no\n    at f (a.js:1:2)", "TypeError: no\n    at g (b.js:3:4)", "difference", "match", "difference"],
    ["Meet\n    at 10:30", "Meet\n    at 11:30", "difference", "difference", "difference"],
    ["Error: busy\n    at 10:30", "Error: busy\n    at 11:30", "difference", "difference", "difference"],
  ])("%j against %j", (archived, replayed, ...expected) => {
    const names = ["output", "output-exceptions", "output-json"] as const;
    expect(names.map((name) => outcome(name, traceOf([archived]), evidenceOf([replayed])))).toEqual(expected);
  });

  it("drops a library's versioned link from an exception, and keeps the message's other lines", () => {
    const link = "    For further information visit https://errors.pydantic.dev/2.7/v/missing";
    expect(reduceExceptions(`ValidationError: 1 error\nto\n  Field required\n${link}`)).toBe(
      "ValidationError: 1 error\nto\n  Field required",
    );
    expect(reduceExceptions(`See\n${link}`)).toBe(`See\n${link}`);
  });

  it("gives the first difference as the witness", () => {
    expect(check("output", traceOf(["a", "b", "c"]), evidenceOf(["a", "b", "c"]), evidenceOf(["a", "x", "y"]))).toEqual(
      {
        outcome: "difference",
        witness: { step: 2, archived: "b", replayed: "x", repetition: 2 },
      },
    );
  });

  it("is unknown past a censored step, but an earlier difference stands", () => {
    expect(check("output", traceOf(["a", "b"]), censored(["a"]))).toEqual({
      outcome: "unknown",
      kind: "censored",
      reason: "a cap",
    });
    expect(outcome("output", traceOf(["a", "b"]), censored(["x"]))).toBe("difference");
  });

  it("is unknown where the archive has no result, or the step cannot be replayed", () => {
    for (const change of [{ output: { unknown: "no result" } }, { skip: "run by the provider", noEffect: true }]) {
      const trace = traceOf(["", "b"]);
      Object.assign(trace.steps[0] as object, change);
      expect(outcome("output", trace, evidenceOf(["", "b"]))).toBe("unknown");
      expect(outcome("output", trace, evidenceOf(["", "x"]))).toBe("difference");
    }
  });

  it("matches a run without calls only if that is recorded and its environment could be built", () => {
    expect(outcome("output", traceOf([]), evidenceOf([]))).toBe("match");
    expect(outcome("output", traceOf([], { stepsUnknown: "no log" }), evidenceOf([]))).toBe("unknown");
    expect(outcome("output", traceOf([]), { ...censored([]), start: undefined })).toBe("unknown");
  });
});

describe("state", () => {
  const compare = (archived: Tables, replayed: Tables | undefined, whole = false) =>
    check(
      "state",
      traceOf(["a"], { archived: { states: [{ after: 1, tables: archived, whole }] } }),
      evidenceOf(["a"], { snapshots: [{ after: 1, tables: replayed }] }),
    );

  it.each([
    ['[{"a":1,"b":2},{"a":3}]', '[{"a":3},{"b":2,"a":1}]', "match", "difference"],
    ['[{"a":1,"b":2}]', '[{"b":2,"a":1}]', "match", "match"],
    ["[1,1]", "[1]", "difference", "difference"],
    ["[1]", "[1,1]", "difference", "difference"],
    ['[{"a":25}]', '[{"a":25.0}]', "difference", "difference"],
    ['[{"a":[1,2]}]', '[{"a":[2,1]}]', "difference", "difference"],
  ])("%s against %s is a %s as rows and a %s as a value", (archived, replayed, asRows, asValue) => {
    expect(compare(rows(archived), rows(replayed)).outcome).toBe(asRows);
    expect(compare(value(archived), value(replayed)).outcome).toBe(asValue);
    const fingerprint = fingerprintOf({ form: "rows", json: archived });
    expect(compare({ orders: { form: "rows", fingerprint } }, rows(replayed)).outcome).toBe(asRows);
  });

  it("points at the changed cell or member", () => {
    expect(compare(rows('[{"id":1,"n":5},{"id":2,"n":6}]'), rows('[{"id":2,"n":7},{"id":1,"n":5}]'))).toMatchObject({
      witness: { step: 1, path: 'orders/{"id":2}/n', archived: "6", replayed: "7" },
    });
    expect(compare(value('{"a":[0,{"b":1}]}'), value('{"a":[0,{}]}'))).toEqual({
      outcome: "difference",
      witness: { step: 1, repetition: 1, path: "orders/a/1/b", archived: "1" },
    });
  });

  it("compares exactly the tables that the archive holds", () => {
    const more: Tables = { ...rows("[]"), mail: { form: "rows", json: "[1]" } };
    expect(compare(rows("[]"), more).outcome).toBe("match");
    expect(compare(rows("[]"), more, true).outcome).toBe("difference");
    expect(compare(more, rows("[]")).outcome).toBe("difference");
    expect(compare({}, rows("[]")).outcome).toBe("unknown");
    expect(compare(rows("[]"), undefined)).toMatchObject({ outcome: "unknown", kind: "not observed" });
  });

  it("tells the fingerprint of one row from that of the same value", () => {
    const fingerprint = fingerprintOf({ form: "rows", json: '[{"id":1}]' });
    const states = [{ after: 1, tables: { orders: { form: "rows" as const, fingerprint } } }];
    const against = (tables: Tables) =>
      outcome(
        "state",
        traceOf(["a"], { archived: { states } }),
        evidenceOf(["a"], { snapshots: [{ after: 1, tables }] }),
      );
    expect([against(rows('[{"id":1}]')), against(value('{"id":1}'))]).toEqual(["match", "difference"]);
  });

  it("holds a replay to a whole state that has no tables left", () => {
    const start = { after: 0, tables: rows("[1]") };
    const trace = traceOf(["a"], { archived: { states: [start, { after: 1, tables: {}, whole: true }] } });
    const against = (tables: Tables) =>
      outcome("state", trace, evidenceOf(["a"], { snapshots: [start, { after: 1, tables }] }));
    expect([against({}), against(start.tables)]).toEqual(["match", "difference"]);
  });

  it("cannot match on the states along the way alone", () => {
    const states = [{ after: 0, tables: rows("[]") }];
    const early = (json: string) => [{ after: 0, tables: rows(json) }];
    const trace = traceOf(["a"], { archived: { states } });
    expect(outcome("state", trace, { ...censored([]), snapshots: early("[]") })).toBe("unknown");
    expect(outcome("state", trace, { ...censored([]), snapshots: early("[1]") })).toBe("difference");
    const whole = evidenceOf(["a"], { snapshots: [...early("[]"), { after: 1 }] });
    expect(outcome("state", trace, whole)).toBe("match");
    expect(outcome("state", traceOf(["a"], { archived: { states, absent: { state: "lost" } } }), whole)).toBe(
      "unknown",
    );
    expect(outcome("state", { ...trace, stepsUnknown: "cut" }, whole)).toBe("unknown");
  });
});

describe("delta", () => {
  const compare = (archived: Archived, snapshot: object) =>
    check("delta", traceOf([], { archived }), evidenceOf([], { snapshots: [{ after: 0, ...snapshot }] }));
  const deltas = { phone: "1\n2\n", mail: "" };

  it("compares bytes, in both exports", () => {
    expect(compare({ deltas }, { deltas, explicitDeltas: deltas }).outcome).toBe("match");
    expect(compare({ deltas }, { deltas: { ...deltas, phone: "1\n2" } }).outcome).toBe("difference");
    expect(compare({ deltas }, { deltas, explicitDeltas: { ...deltas, phone: "1\n3\n" } })).toMatchObject({
      witness: { path: "phone/line 2", archived: "2", replayed: "3" },
    });
  });

  it("minds a stream that one side lacks", () => {
    expect(compare({ deltas }, { deltas: { phone: deltas.phone } }).outcome).toBe("difference");
    expect(compare({ deltas }, { deltas: { ...deltas, music: "1" } }).outcome).toBe("difference");
    expect(compare({ deltas }, { deltas: { ...deltas, music: "" } }).outcome).toBe("match");
    const partial = { deltas, absent: { delta: "music is missing" } };
    expect(compare(partial, { deltas: { ...deltas, music: "1" } })).toMatchObject({ reason: "music is missing" });
    expect(compare(partial, { deltas: { ...deltas, mail: "1" } }).outcome).toBe("difference");
  });

  it("is unknown if either side has none", () => {
    expect(compare({ deltas: {} }, { deltas: {} })).toMatchObject({ kind: "not archived" });
    expect(compare({ deltas }, {})).toMatchObject({ kind: "not observed" });
  });
});

describe("requests", () => {
  const trace = traceOf(["a", "b"], { archived: { requests: ['{"n":1,"m":0}', '{"n":2}'] } });
  const made = (...steps: string[][]) =>
    evidenceOf([], { steps: steps.map((each) => ({ output: "", requests: each.map((request) => ({ request })) })) });

  it("compares them in order", () => {
    expect(outcome("requests", trace, made([], ['{"m":0, "n":1}', '{"n":2}']))).toBe("match");
    expect(check("requests", trace, made(['{"n":1,"m":0}'], ['{"n":2.0}']))).toMatchObject({
      witness: { step: 2, path: "requests/1/n", archived: "2", replayed: "2.0" },
    });
    expect(outcome("requests", trace, made(['{"n":1,"m":0}'], []))).toBe("difference");
    expect(outcome("requests", trace, made(['{"n":1,"m":0}'], ['{"n":2}', "3"]))).toBe("difference");
  });

  it("is unknown if they were not all seen", () => {
    expect(outcome("requests", trace, { ...made(['{"n":1,"m":0}']), ending: "resource" })).toBe("unknown");
    expect(outcome("requests", trace, evidenceOf(["a", "b"]))).toBe("unknown");
    expect(outcome("requests", { ...trace, stepsUnknown: "cut" }, made(['{"n":1,"m":0}'], []))).toBe("unknown");
  });
});

describe("verdict, tests and decode", () => {
  const compare = (name: CheckName, archived: Verdict, verdict?: Verdict) =>
    outcome(name, traceOf([], { archived: { verdict: archived } }), evidenceOf([], { verdict }));
  const [a, b] = [
    { name: "a", passed: true },
    { name: "b", passed: false },
  ];

  it("compares exactly the parts that the archive holds", () => {
    expect(compare("verdict", { success: true }, { success: true, passed: 1 })).toBe("match");
    expect(compare("verdict", { success: false }, { success: true })).toBe("difference");
    for (const count of ["passed", "failed", "total"]) {
      expect(compare("verdict", { success: true, [count]: 1 }, { success: true, [count]: 2 })).toBe("difference");
      expect(compare("verdict", { success: true, [count]: 0 }, { success: true })).toBe("unknown");
    }
    expect(compare("verdict", { parts: { security: true } }, { parts: { security: false } })).toBe("difference");
    expect(compare("verdict", {}, { success: true })).toBe("unknown");
    expect(compare("verdict", { success: true })).toBe("unknown");
  });

  it("compares tests by name, and diagnostics as values", () => {
    expect(compare("tests", { tests: [a, b] }, { tests: [b, a] })).toBe("match");
    expect(
      compare(
        "tests",
        { tests: [a, b] },
        {
          tests: [
            { ...a, passed: false },
            { ...b, passed: true },
          ],
        },
      ),
    ).toBe("difference");
    expect(compare("tests", { tests: [a] }, { tests: [a, a] })).toBe("difference");
    expect(compare("tests", { tests: [a, b] }, { tests: [a] })).toBe("difference");
    expect(compare("tests", { tests: [a] }, { success: true })).toBe("unknown");
    expect(compare("tests", { tests: [a] })).toBe("unknown");
    expect(compare("tests", { success: true }, { tests: [a] })).toBe("unknown");
    expect(compare("tests", { diagnostics: '{"a": 1}' }, { diagnostics: '{"a":1}' })).toBe("match");
    expect(compare("tests", { diagnostics: "null" }, { diagnostics: "{}" })).toBe("difference");
    expect(compare("tests", { diagnostics: "null" }, {})).toBe("unknown");
  });

  it("compares decoded calls", () => {
    const trace = traceOf([], { archived: { decoded: '["ls()"]' } });
    const outcomes = ['[ "ls()" ]', '["cd()"]', undefined].map((decoded) =>
      outcome("decode", trace, evidenceOf([], { decoded })),
    );
    expect(outcomes).toEqual(["match", "difference", "unknown"]);
  });

  it("does not compare the end of a run whose steps are not all known, unless the oracle needs none", () => {
    const archived = {
      verdict: { success: true, tests: [a] },
      deltas: { db: "1" },
      states: [{ after: 0, tables: rows("[]") }],
    };
    const trace = traceOf([], { stepsUnknown: "no log", archived });
    const evidence = evidenceOf([], {
      verdict: { success: false, tests: [b] },
      snapshots: [{ after: 0, deltas: { db: "2" }, tables: rows("[1]") }],
    });
    for (const name of ["verdict", "tests", "delta", "state"] as const)
      expect(outcome(name, trace, evidence)).toBe("unknown");
    expect(outcome("verdict", trace, { ...evidence, oracleApart: true })).toBe("difference");
  });
});

describe("repeatable", () => {
  const trace = traceOf(["archived"]);
  const withEnd = (end: object) => evidenceOf(["a"], { snapshots: [{ after: 1, ...end }] });
  const graded = (verdict: Verdict) => evidenceOf(["a"], { verdict });

  it("compares repetitions with each other, not with the archive", () => {
    expect(outcome("repeatable", trace, evidenceOf(["a"]), evidenceOf(["a\n"]))).toBe("match");
    expect(check("repeatable", trace, evidenceOf(["a"]), evidenceOf(["a"]), evidenceOf(["b"]))).toMatchObject({
      witness: { step: 1, repetition: 3 },
    });
  });

  it.each([
    [withEnd({ tables: rows("[1]") }), withEnd({ tables: rows("[2]") })],
    [withEnd({ tables: {} }), withEnd({ tables: rows("[]") })],
    [withEnd({ deltas: { db: "1" } }), withEnd({ deltas: { db: "2" } })],
    [graded({ success: true }), graded({ success: false })],
    [graded({ tests: [{ name: "a", passed: true }] }), graded({ tests: [{ name: "b", passed: true }] })],
  ])("sees a difference in state or verdict (%#)", (first, second) => {
    expect(outcome("repeatable", trace, first, second)).toBe("difference");
  });

  it("lets a difference stand that only a censored attempt saw", () => {
    const complete = evidenceOf(["a"]);
    const difference = { outcome: "difference", witness: { step: 1, archived: "a", replayed: "b", repetition: 2 } };
    expect(check("repeatable", trace, complete, censored(["b"]), complete)).toEqual(difference);
    expect(runCheck("repeatable", trace, [[complete], [censored(["b"]), complete]], new Masking())).toEqual(difference);
  });

  it("is unknown without two complete repetitions that did something", () => {
    const complete = evidenceOf(["a"]);
    expect(check("repeatable", trace, complete)).toMatchObject({ kind: "not run" });
    expect(check("repeatable", trace, complete, censored([]))).toMatchObject({ kind: "censored" });
    expect(runCheck("repeatable", trace, [[complete, complete], []], new Masking()).outcome).toBe("unknown");
    expect(outcome("repeatable", trace, complete, graded({ success: true }))).toBe("unknown");
    expect(outcome("repeatable", traceOf([], { stepsUnknown: "no log" }), evidenceOf([]), evidenceOf([]))).toBe(
      "unknown",
    );
    expect(outcome("repeatable", trace, complete, censored([]), complete)).toBe("match");
  });
});

describe("every check", () => {
  it("is unknown for an attempt that saw nothing, or was never made", () => {
    const archived: Archived = {
      decoded: "[]",
      requests: [],
      deltas: { db: "" },
      states: [{ after: 0, tables: rows("[]") }],
      verdict: { success: false, tests: [] },
    };
    const nothing = evidenceOf([], { ending: "infrastructure", start: undefined, snapshots: [] });
    fc.assert(
      fc.property(fc.array(fc.string()), fc.constantFrom(...CHECK_NAMES), (outputs, name) => {
        const trace = traceOf(outputs, { archived });
        expect(outcome(name, trace, nothing, nothing)).toBe("unknown");
        expect(runCheck(name, trace, [[], []], new Masking()).outcome).toBe("unknown");
        expect(outcome(name, trace)).toBe("unknown");
      }),
    );
  });
});
