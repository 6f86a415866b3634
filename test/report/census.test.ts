import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { census } from "../../src/core/contract/census.js";
import { OUTCOMES } from "../../src/core/contract/outcome.js";
import { countCalls } from "../../src/report/model/case-summary.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";
import { type Run, render, renderJson, storeAudit } from "./audits.js";

const verdict = { success: false, passed: 1, failed: 2, total: 3 };
const traceback = (frames: string) => `Traceback (most recent call last):\n${frames}KeyError: 'a'`;
const OUTER = '  File "<cell>", line 1, in <module>\n';

/** One of the paper's failed runs: a token that expires, a random code in the database, an exception, or a cap. */
function failedRun(id: number, { token = false, code = false, exception = false, capped = false }): Run {
  const outputs = (expiry: number, frames: string) => [`expires ${expiry}`, exception ? traceback(frames) : "done"];
  const archived = { verdict, deltas: { phone: "code 1" } };
  const trace = traceOf(outputs(1, `${OUTER}  File "<cell>", line 1, in <listcomp>\n`), { id: `run-${id}`, archived });
  return {
    trace,
    replay(control) {
      const printed = outputs(token && control === "N" ? 2 : 1, OUTER);
      if (capped) return evidenceOf(printed.slice(0, 1), { ending: "resource", reason: "cap", snapshots: [] });
      const deltas = { phone: code && control === "N" ? "code 2" : "code 1" };
      return evidenceOf(printed, { verdict, snapshots: [{ after: 2, deltas }] });
    },
  };
}

describe("the paper's 71 failures", () => {
  const kinds = [
    ...Array(42).fill({}),
    ...Array(22).fill({ token: true }),
    ...Array(4).fill({ code: true }),
    ...Array(2).fill({ token: true, exception: true }),
    { token: true, capped: true },
  ];

  it("give its Table 2 and its cross-table", async () => {
    const folder = storeAudit(kinds.map((kind, id) => failedRun(id, kind)));
    const { ladder, census } = await renderJson(folder);
    const row = (name: string) =>
      ladder.filter((rung) => rung.contract === name).map((rung) => `${rung.match}/${rung.difference}/${rung.unknown}`);
    expect(row("primary")).toEqual(["42/29/0", "68/2/1"]);
    expect(row("exception-normalized")).toEqual(["42/29/0", "70/0/1"]);
    expect(row("endpoint")).toEqual(["66/4/1", "70/0/1"]);
    expect(row("verdict")).toEqual(["70/0/1", "70/0/1"]);
    expect(census.contract).toBe("primary");
    expect(census.crossTables[0]).toMatchObject({ both: 42, onlySecond: 26, onlyFirst: 0, neither: 3 });
    expect(census.crossTables[0].cells.difference).toEqual({ match: 26, difference: 2, unknown: 1 });
    expect(await render(folder, "latex")).toContain("primary & 42/29/0 & 68/2/1");
  });
});

describe("the census", () => {
  const of = (family: string, N: string, C: string, more = {}) => ({ family, outcomes: { N, C }, ...more });

  it("averages over families, and leaves each out in turn", () => {
    const cases = [
      of("a", "match", "match"),
      ...Array(3).fill(of("b", "difference", "match")),
      of("c", "unknown", "difference"),
      of("c", "match", "match"),
    ];
    const { admission, crossTables } = census(cases, ["N", "C"]);
    expect(admission[0]).toEqual({
      control: "N",
      rate: 2 / 6,
      rateRange: [1 / 5, 2 / 3],
      macroAverage: 0.5,
      admittedFamilies: 2,
    });
    expect(crossTables[0]).toMatchObject({ gap: 0.5, gapRange: [0, 3 / 4] });
  });

  it("gives no range for one family, and no cross-table for one control", () => {
    expect(census([of("a", "match", "match")], ["N"])).toMatchObject({
      crossTables: [],
      admission: [{ rateRange: undefined }],
    });
  });

  it("puts a run in the band that starts at its count, and apart if that is not known", () => {
    const cases = [19, 20, undefined].map((steps) => of("a", "match", "match", { steps }));
    const { strata } = census(cases, ["N"]);
    expect(strata.map(({ name }) => name)).toEqual(["steps"]);
    expect(strata[0].groups.map(({ name }) => name)).toEqual(["10 to 19", "20 or more", "not known"]);
  });

  it("counts every case once in each view", () => {
    const outcome = fc.constantFrom(...OUTCOMES);
    const each = fc.record({
      family: fc.constantFrom("a", "b", "__proto__"),
      outcomes: fc.record({ N: outcome, C: outcome }),
      steps: fc.nat(30),
    });
    fc.assert(
      fc.property(fc.array(each, { minLength: 1 }), (cases) => {
        const { crossTables, families, strata } = census(cases, ["N", "C"]);
        const admitted = cases.filter(({ outcomes }) => outcomes.C === "match").length;
        expect(crossTables[0].both + crossTables[0].onlySecond).toBe(admitted);
        for (const groups of [families, strata[0].groups]) {
          expect(groups.reduce((sum, group) => sum + group.cases, 0)).toBe(cases.length);
          expect(groups.reduce((sum, group) => sum + group.counts.C.match, 0)).toBe(admitted);
        }
      }),
    );
  });
});

describe("calls of a named tool", () => {
  const cell = (code: string) => ({ action: { kind: "cell", code }, output: { text: "" } });
  const call = (tool: string) => ({ action: { kind: "call", tool, arguments: "{}" }, output: { text: "" } });

  it("are counted in calls and in cells, and not in longer names", () => {
    const steps = [
      call("login"),
      call("mail.login"),
      call("relogin"),
      cell("apis.a.login(x); login (y); my_login(z); login_all()"),
    ];
    expect(countCalls(traceOf([], { steps }), "login")).toBe(4);
  });

  it("are taken from archived requests, which see into loops", () => {
    const requests = [...Array(3).fill('{"api":"mail.login"}'), '{"api":"mail.send","arguments":{"body":"login"}}'];
    expect(countCalls(traceOf([], { steps: [cell("for (;;) login()")], archived: { requests } }), "login")).toBe(3);
  });
});
