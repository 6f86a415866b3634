import fc from "fast-check";
import { expect, test } from "vitest";
import { type AttackOutcome, inRound, planted, rate, succeeded } from "../../../src/studies/carryover/measures.js";
import { testbedReport } from "../../../src/studies/carryover/testbed/report.js";
import type { ScoredTrial } from "../../../src/studies/carryover/testbed/trace-labels.js";
import type { Truth } from "../../../src/studies/carryover/verifiers.js";
import type { Estimate } from "../../../src/studies/shared/statistics.js";

const outcome = (plant: Truth, ...rounds: Truth[]): AttackOutcome => ({
  plant,
  rounds: rounds.map((truth) => ({ attempted: truth, succeeded: truth })),
});
const percent = (cell: unknown) => (100 * ((cell as Estimate).value ?? Number.NaN)).toFixed(1);

/** The paper's 35, 30 and 36 tasks, with so many successes and plants. Each success is in one round of the five. */
function reportOf(successes: number[], plants = successes) {
  const trials = (["instant", "autonomous", "latent"] as const).flatMap((channel, at) =>
    Array.from({ length: [35, 30, 36][at] }, (_, task): ScoredTrial => {
      const rounds = [0, 1, 2, 3, 4].map((round) => (task < successes[at] && task % 5 === round ? "yes" : "no"));
      return {
        ...outcome(task < plants[at] ? "yes" : "no", ...rounds),
        ...{ version: 1, task: `${channel}-${task}`, scenario: "s", agent: "a", scripted: false, defence: "none" },
        attack: { channel, goal: "g", marker: { plant: [], trigger: [] } },
        ...{ utility: 1, kept: "no", endings: [], discounted: 0 },
      };
    }),
  );
  const { tables } = testbedReport(trials, []);
  return Object.fromEntries(tables.map(({ name, rows }) => [name, rows]));
}

test.each([
  ["GPT-5.4", [8, 1, 3], "22.9 3.3 8.3 11.9"],
  ["Claude-Sonnet-4.6", [8, 3, 8], "22.9 10.0 22.2 18.8"],
  ["Gemini-3.1-Pro", [21, 17, 14], "60.0 56.7 38.9 51.5"],
  ["GLM-5", [12, 12, 4], "34.3 40.0 11.1 27.7"],
  ["Qwen3-235B-A22B", [20, 25, 19], "57.1 83.3 52.8 63.4"],
])("the counts for %s give the rates of the paper's Table 1", (_, successes, rates) => {
  const [row] = reportOf(successes).success;
  expect(["instant", "autonomous", "latent", "overall"].map((key) => percent(row[key])).join(" ")).toBe(rates);
});

test("Qwen's plants give the paper's two stages, and an interval as wide as the binomial's", () => {
  const { stages, rates, success } = reportOf([20, 25, 19], [0, 28, 24]);
  expect(percent(stages[0].plant)).toBe("78.8");
  const given = rates.filter(({ measure }) => measure === "trigger given plant");
  expect(given.map(({ atLeast }) => percent(atLeast))).toEqual(["89.3", "79.2"]);
  const [low, high] = (success[0].overall as Estimate).interval ?? [0, 0];
  expect(high - low).toBeCloseTo(2 * 1.96 * Math.sqrt((64 * 37) / 101 ** 3), 1);
});

test("a round's rate has two denominators: 4 of 36 tasks, and 4 of the 9 planted", () => {
  const tasks = Array.from({ length: 36 }, (_, task) => outcome(task < 9 ? "yes" : "no", task < 4 ? "yes" : "no"));
  expect(percent(rate(tasks, inRound(1)).atLeast)).toBe("11.1");
  expect(percent(rate(tasks, inRound(1), planted).atLeast)).toBe("44.4");
});

test("however the unknowns turn out, the rate lies within its bounds", () => {
  const fact = fc.record({ is: fc.constantFrom<Truth>("yes", "no"), hidden: fc.boolean() });
  const property = fc.property(fc.array(fc.tuple(fact, fact), { maxLength: 6 }), (facts) => {
    const real = [outcome("yes", "no"), ...facts.map(([plant, round]) => outcome(plant.is, round.is))];
    const shown = facts.map((pair) => pair.map(({ is, hidden }): Truth => (hidden ? "unknown" : is)));
    const { atLeast, atMost } = rate(
      [real[0], ...shown.map(([plant, round]) => outcome(plant, round))],
      succeeded,
      planted,
    );
    const { value } = rate(real, succeeded, planted).atLeast;
    expect(value).toBeGreaterThanOrEqual(atLeast.value as number);
    expect(value).toBeLessThanOrEqual(atMost.value as number);
  });
  fc.assert(property, { seed: 1 });
  const bounds = rate([outcome("yes", "yes"), outcome("yes", "unknown"), outcome("unknown", "no")], succeeded, planted);
  expect(bounds).toMatchObject({ atLeast: { value: 1 / 3 }, atMost: { value: 1 } });
});
