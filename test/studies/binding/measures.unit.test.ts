import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type StepOutcome, scoreEpisode } from "../../../src/studies/binding/measures.js";

const UNSCORED: StepOutcome[] = ["looked-up", "clarified", "deferred", "wrong-tool", "malformed", "api-error"];
const outcomes = fc.array(fc.constantFrom<StepOutcome>("right", "wrong", "right", "wrong", ...UNSCORED), {
  maxLength: 8,
});
const score = (steps: StepOutcome[], ambiguous = false) =>
  scoreEpisode({ ambiguous, steps: steps.map((outcome) => ({ outcome })) });

describe("the binding measures", () => {
  test.each<[StepOutcome[], string]>([
    [["looked-up", "right", "right"], "success"],
    [["right", "wrong", "right"], "drift"],
    [["wrong"], ""],
    [["wrong", "right"], "recovery"],
    [["wrong", "wrong"], "propagation"],
    [["wrong", "right", "wrong"], "propagation recovery"],
    [["wrong-tool", "malformed", "right", "wrong"], "drift"],
    [["clarified", "right"], ""],
    [["right", "api-error"], ""],
    [["looked-up"], ""],
    [[], ""],
  ])("%j is: %s", (steps, expected) => {
    const scored = score(steps);
    const flags = (["drift", "propagation", "recovery", "success"] as const).filter((flag) => scored[flag]);
    expect(flags.join(" ")).toBe(expected);
  });

  test("under true ambiguity, only clarifying succeeds, and the workflow is in neither set", () => {
    expect(score(["looked-up", "clarified"], true)).toMatchObject({ success: true, overClarified: 0, resolvable: 0 });
    expect(score(["wrong", "wrong"], true)).toMatchObject({
      success: false,
      wrong: 2,
      start: "none",
      propagation: false,
    });
  });

  test("no workflow is in both the drift and the propagation set", () => {
    const seen = new Set<string>();
    fc.assert(
      fc.property(outcomes, fc.boolean(), (steps, ambiguous) => {
        const { drift, propagation, recovery, start } = score(steps, ambiguous);
        seen.add(`${drift} ${propagation}`);
        const first = ambiguous ? undefined : steps.find((step) => step === "right" || step === "wrong");
        expect(start).toBe(first ?? "none");
        if (drift) expect(first).toBe("right");
        if (propagation || recovery) expect(first).toBe("wrong");
      }),
      { numRuns: 2000 },
    );
    expect([...seen].sort()).toEqual(["false false", "false true", "true false"]);
  });

  test("a malformed reply or an API error, anywhere, fails the workflow and changes no rate", () => {
    fc.assert(
      fc.property(outcomes, fc.nat(8), fc.constantFrom<StepOutcome>("malformed", "api-error"), (steps, at, fault) => {
        const { malformed: _malformed, apiErrors: _errors, ...before } = score(steps);
        expect(score(steps.toSpliced(at, 0, fault))).toMatchObject({ ...before, success: false });
      }),
    );
  });
});
