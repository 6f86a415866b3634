import { expect, it } from "vitest";
import { Ladder } from "../../src/core/contract/census.js";
import { judge } from "../../src/core/contract/judge.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";

const judged = (...repetitions: object[][]) =>
  judge(traceOf(["a"]), repetitions, [{ name: "output", checks: ["output"] }]);

it("counts every case on every rung, as unknown where it was not judged", () => {
  const ladder = new Ladder(["output", "other"], ["N", "C"]);
  ladder.add({ N: judged([evidenceOf(["a"])]), C: judged([evidenceOf(["b"])]) });
  ladder.add({ N: judged([evidenceOf(["a"])]) });
  expect(ladder.rungs).toEqual([
    { contract: "output", control: "N", match: 2, difference: 0, unknown: 0 },
    { contract: "output", control: "C", match: 0, difference: 1, unknown: 1 },
    { contract: "other", control: "N", match: 0, difference: 0, unknown: 2 },
    { contract: "other", control: "C", match: 0, difference: 0, unknown: 2 },
  ]);
});

it("counts a repetition as complete once any try is, and no step as faithful without one", () => {
  expect(judged([evidenceOf([], { ending: "resource" }), evidenceOf(["a"])]).completeRepetitions).toBe(1);
  expect(judged().faithfulSteps).toBe(0);
});
