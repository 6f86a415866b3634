import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ladderContracts, loadContract } from "../../src/audit/contracts.js";
import { type Contract, judge } from "../../src/core/contract/judge.js";
import type { Mask } from "../../src/core/contract/masks.js";
import { all, difference, MATCH, ofTries, unknown } from "../../src/core/contract/outcome.js";
import type { Table } from "../../src/core/trace/state.js";
import { tempFolder } from "../helpers/files.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const results = fc.array(fc.constantFrom(MATCH, difference({}), unknown("censored", "a cap")), { minLength: 1 });
const file = (content: unknown) => join(tempFolder({ "mine.json": JSON.stringify(content) }), "mine.json");

describe("three-valued logic", () => {
  it("makes a conjunction a match only if every part is one", () => {
    fc.assert(
      fc.property(results, (parts) => {
        const has = (outcome: string) => parts.some((part) => part.outcome === outcome);
        expect(all(parts).outcome).toBe(has("difference") ? "difference" : has("unknown") ? "unknown" : "match");
        expect(ofTries(parts).outcome).toBe(has("difference") ? "difference" : has("match") ? "match" : "unknown");
      }),
    );
  });
});

describe("a judgement", () => {
  const observable: Contract = { name: "observable", checks: ["output", "verdict"] };
  const trace = traceOf(["a", "b", "c"], { archived: { verdict: { success: true } } });
  const complete = evidenceOf(["a", "b", "c"], { verdict: { success: true } });
  const cut = (outputs: string[]) => evidenceOf(outputs, { ending: "resource", reason: "a cap", snapshots: [] });

  it("needs every repetition", () => {
    expect(judge(trace, [[complete], [complete]], [observable])).toMatchObject({
      contracts: { observable: { outcome: "match" } },
      faithfulSteps: 3,
      completeRepetitions: 2,
    });
    expect(judge(trace, [[complete], [cut(["a"])]], [observable])).toMatchObject({
      contracts: { observable: { outcome: "unknown", check: "output" } },
      faithfulSteps: 1,
      completeRepetitions: 1,
    });
    expect(judge(trace, [[complete], []], [observable])).toMatchObject({ faithfulSteps: 0 });
  });

  it("lets a later attempt complete a repetition, but never erase a difference", () => {
    expect(judge(trace, [[cut(["a"]), complete]], [observable])).toMatchObject({
      contracts: { observable: { outcome: "match" } },
      faithfulSteps: 3,
    });
    expect(judge(trace, [[cut(["a", "x"]), complete]], [observable])).toMatchObject({
      contracts: { observable: { outcome: "difference" } },
      checks: { verdict: { outcome: "match" } },
      faithfulSteps: 1,
    });
  });
});

describe("masks", () => {
  const masked = (masks: Mask[]): Contract[] => [{ name: "mine", checks: ["output", "state"], masks }];
  const run = (masks: Mask[], outputs: [string, string], archived: Table, json: string) =>
    judge(
      traceOf([outputs[0]], { archived: { states: [{ after: 1, tables: { mail: archived } }] } }),
      [[evidenceOf([outputs[1]], { snapshots: [{ after: 1, tables: { mail: { form: "rows", json } } }] })]],
      masked(masks),
    );
  const time = { name: "time", pattern: "\\d\\d:\\d\\d" };
  const sent = { name: "sent", path: "mail/*/sent" };
  const mail: Table = { form: "rows", json: '[{"to":"a","sent":1}]' };

  it("hide what they name, are counted, and leave the plain checks alone", () => {
    expect(run([time, sent], ["at 10:00", "at 11:30"], mail, '[{"to":"a","sent":2}]')).toMatchObject({
      contracts: { mine: { outcome: "match" } },
      masksFired: { mine: { time: 2, sent: 2 } },
      checks: { output: { outcome: "difference" }, state: { outcome: "difference" } },
      faithfulSteps: 0,
    });
  });

  it("hide nothing else", () => {
    const outcome = (...args: Parameters<typeof run>) => run(...args).contracts.mine?.outcome;
    expect(outcome([time], ["at 10:00", "by 11:30"], mail, mail.json as string)).toBe("difference");
    expect(outcome([time], ["at 10:00", "at"], mail, mail.json as string)).toBe("difference");
    expect(outcome([sent], ["", ""], mail, '[{"to":"b","sent":2}]')).toBe("difference");
    expect(outcome([sent], ["", ""], mail, '[{"to":"a"}]')).toBe("difference");
    expect(outcome([sent], ["", ""], { form: "rows", fingerprint: "0" }, "[]")).toBe("unknown");
    expect(outcome([{ ...sent, path: "other/*" }], ["", ""], { form: "rows", fingerprint: "0" }, "[]")).toBe(
      "difference",
    );
  });

  it("are refused by name if they never finish", () => {
    const slow = { name: "slow", pattern: "(a+)+$" };
    expect(() => run([slow], [`${"a".repeat(50)}!`, "b"], mail, "[]")).toThrow(/mask "slow" ran past the limit/);
  });
});

describe("contract files", () => {
  it("ship as designed", async () => {
    const shipped = (await ladderContracts()).map(({ name, checks }) => [name, checks.join(" ")]);
    expect(Object.fromEntries(shipped)).toEqual({
      primary: "output delta verdict",
      "exception-normalized": "output-exceptions delta verdict",
      endpoint: "delta verdict",
      verdict: "verdict",
      materialized: "output state verdict",
      observable: "output verdict",
      output: "output",
      repeatable: "repeatable",
      coding: "patch exit-codes output",
      "exit-codes": "exit-codes",
      patch: "patch",
      "public-state": "decode output state verdict tests",
      complete: "output requests delta state verdict tests repeatable",
    });
  });

  it.each([
    [{ name: "x", checks: ["outputs"] }, /mine.json: field "checks\[0\]".*"output"/],
    [{ name: "x", checks: [] }, /field "checks": .*admit everything/],
    [{ name: "x", checks: ["output"], mask: [] }, /"mask"/],
    [{ name: "x", checks: ["output"], masks: [{ name: "m", pattern: "(" }] }, /field "masks\[0\].pattern"/],
    [{ version: 2, name: "x", checks: ["output"] }, /field "version": .*upgrade samerun/],
  ])("name the field that is wrong in %j", async (content, message) => {
    await expect(loadContract(file(content))).rejects.toThrow(message);
  });

  it("cannot redefine a shipped name", async () => {
    await expect(ladderContracts([file({ name: "primary", checks: ["verdict"] })])).rejects.toThrow(/named "primary"/);
  });
});
