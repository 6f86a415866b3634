import fc from "fast-check";
import { expect, it } from "vitest";
import { groupAcrossControls, groupCauses } from "../../src/analyses/explain/findings.js";
import { rootCauses } from "../../src/analyses/explain/roots.js";
import { canonicalJson } from "../../src/core/trace/canonical.js";
import { parseJson } from "../../src/core/trace/parse-json.js";

const at = (step: number, cause: string, grade = "resembles", more = {}) => ({
  cause,
  grade,
  check: "output",
  step,
  detail: "",
  remedy: "",
  downstream: [],
  ...more,
});
const roots = (...causes: object[]) =>
  rootCauses(causes, { unexamined: new Set(), mended: new Set(causes.filter(({ renamed }) => renamed)) }).map(
    ({ cause, downstream }) => [cause, downstream.map(({ step }) => step)],
  );

it("gives a later difference a cause of its own only if an experiment restored it", () => {
  const later = [at(2, "leaked-state", "sensitive"), at(3, "clock", "restores"), at(4, "unexplained")];
  expect(roots(at(1, "unexplained"), ...later)).toEqual([
    ["unexplained", [2, 4]],
    ["clock", []],
  ]);
});

it.each([
  at(1, "clock", "sensitive"),
  at(1, "elapsed-time"),
  at(1, "environment-version", "restores", { restoredBy: ["shop==1"] }),
])("lists a later suspicion under $cause, whose difference stood", (first) => {
  expect(roots(first, at(2, "leaked-state", "sensitive"))).toEqual([[first.cause, [2]]]);
});

it.each([at(1, "clock", "restores"), at(1, "entropy", "sensitive", { renamed: true })])(
  "keeps a later cause apart from $cause, whose difference was mended",
  (first) => {
    expect(roots(first, at(2, "unexplained"))).toHaveLength(2);
  },
);

it("gives one entry to what varies between repetitions for no known reason", () => {
  const noise = [1, 2, 3].map((step) => at(step, "unexplained", "resembles", { check: "repeatable" }));
  expect(roots(...noise)).toEqual([["unexplained", [2, 3]]]);
});

it("counts a cause once, under exactly the controls where a case has it", () => {
  const under = (id: string, controls: string) =>
    [...controls].map((control) => ({ id, control, causes: [at(1, "clock", "restores")] }));
  const groups = groupAcrossControls([...under("a", "NC"), ...under("b", "NC"), ...under("c", "C")]);
  expect(groups.map(({ control, cases }) => [control, cases])).toEqual([
    ["N and C", ["a", "b"]],
    ["C", ["c"]],
  ]);
});

it("shows a group's fitted setting as shared only if it is", () => {
  const fitted = (...seeds: string[]) =>
    groupCauses(
      seeds.map((seed, id) => ({ id: String(id), control: "N", causes: [at(1, "rng", "restores", { fitted: seed })] })),
    )[0].fitted;
  expect([fitted("seed=1", "seed=1"), fitted("seed=1", "seed=2")]).toEqual([
    "seed=1",
    expect.stringContaining("other values"),
  ]);
});

it("writes numbers legibly, without changing their value or type", () => {
  expect(canonicalJson(parseJson("[50.0, 5e1, 50, 0.050, -0.0, 1e40]"), "legible")).toBe(
    "[50.0,50.0,50,0.05,-0.0,1e40]",
  );
  const numbers = fc.stringMatching(/^-?(0|[1-9]\d{0,20})(\.\d{1,20})?(e-?\d{1,2})?$/).map(parseJson);
  const keepsValue = fc.property(
    numbers,
    (value) => canonicalJson(parseJson(canonicalJson(value, "legible"))) === canonicalJson(value),
  );
  fc.assert(keepsValue, { seed: 1 });
});
