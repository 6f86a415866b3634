import { describe, expect, it } from "vitest";
import { runCheck } from "../../src/core/contract/checks.js";
import { differencesBetween } from "../../src/core/contract/compare-observations.js";
import { firstWitness } from "../../src/core/contract/judge.js";
import { Masking } from "../../src/core/contract/masks.js";
import { observeRepetition } from "../../src/core/contract/observation.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const step = (output: string, ...requests: string[]) => ({
  output,
  requests: requests.map((request) => ({ request })),
});
const snapshot = (after: number, json: string) => ({ after, tables: { t: { form: "value", json } } });
const observe = (steps, snapshots, success: boolean) =>
  observeRepetition(evidenceOf([], { steps, snapshots, verdict: { success } }), steps.length);

describe("two attempts", () => {
  const before = observe(
    [step("a", "1"), step("b", "2"), step("c", "3")],
    [snapshot(1, "[1]"), snapshot(3, "[1]")],
    true,
  );

  it("give every difference in order, each with its step, channel and path", () => {
    const steps = [step("a", "1", "9"), step("x", "2"), step("y")];
    const after = observe(steps, [snapshot(1, "[2]"), snapshot(3, "[1,2]")], false);
    const places = [...differencesBetween(before, after)].map((each) => [
      each.step,
      each.channel,
      each.result.witness.path,
    ]);
    expect(places).toEqual([
      [1, "requests", "requests/1"],
      [1, "state", "t/0"],
      [2, "output", undefined],
      [3, "output", undefined],
      [3, "requests", "requests/0"],
      [3, "state", "t/1"],
      [undefined, "verdict", "success"],
    ]);
  });

  it("are compared no further than the caller reads", () => {
    const after = observe([step("a"), step("b"), step("c")], [snapshot(1, "[2]"), snapshot(3, "not JSON")], true);
    const differences = differencesBetween(before, after, ["state"]);
    expect(differences.next().value).toMatchObject({ step: 1, name: "t" });
    expect(() => differences.next()).toThrow();
  });
});

describe("an error flag", () => {
  const check = (name, archived?: boolean, replayed?: boolean) => {
    const trace = traceOf(["no"]);
    trace.steps[0].output.isError = archived;
    const evidence = evidenceOf([], { steps: [{ output: "no", failed: true, isError: replayed }] });
    return runCheck(name, trace, [[evidence]], new Masking());
  };

  it.each(["output", "output-exceptions", "output-json"])("makes %s differ only if both sides state it", (name) => {
    expect(check(name, true, false).witness).toMatchObject({ step: 1, path: "isError", archived: "true" });
    expect(check(name, false, true).outcome).toBe("difference");
    for (const sides of [
      [true, true],
      [true, undefined],
      [false, undefined],
      [undefined, true],
      [undefined, false],
    ]) {
      expect(check(name, ...sides).outcome).toBe("match");
    }
  });
});

describe("the first witness", () => {
  it("is the earliest from the archive, and at one step the most telling check's", () => {
    const first = (steps) =>
      firstWitness((check) => (check in steps ? { check, step: steps[check] } : undefined))?.check;
    expect(first({ output: 2, state: 2 })).toBe("output");
    expect(first({ output: 2, state: 1 })).toBe("state");
    expect(first({ output: 4, state: 5, requests: 2, verdict: undefined })).toBe("requests");
    expect(first({ repeatable: 1, verdict: undefined })).toBe("verdict");
    expect(first({ "output-json": 1 })).toBeUndefined();
  });
});
