import { expect, it } from "vitest";
import { withOneAssumption } from "../../src/audit/one-assumption.js";
import { traceOf } from "../helpers/runs.js";

/** A run of `model` whose reader guessed the first of `values`, and allows the others. */
const guessed = (model: string, [value, ...candidates]: string) =>
  traceOf([], {
    model,
    settings: { rules: value },
    assumptions: [{ text: `${value} is assumed`, setting: { key: "rules", value, candidates } }],
  });

async function agreed(...traces: object[]) {
  const found = [];
  for await (const trace of withOneAssumption(traces)) found.push(trace);
  return found;
}
const rules = async (...traces: object[]) => (await agreed(...traces)).map(({ settings }) => settings.rules).join("");

it("gives a model's runs their commonest guess, and keeps a run's own as a candidate", async () => {
  const [first] = await agreed(guessed("m", "abc"), guessed("m", "bac"), guessed("m", "bac"));
  expect(first).toMatchObject({
    settings: { rules: "b" },
    assumptions: [{ text: "b is assumed", setting: { value: "b", candidates: ["a", "c"] } }],
  });
});

it("takes the one value that every run allows, however rare", async () => {
  expect(await rules(guessed("m", "ab"), guessed("m", "ab"), guessed("m", "b"))).toBe("bbb");
});

it("keeps models apart, also where their runs alternate", async () => {
  expect(await rules(guessed("m", "ab"), guessed("n", "ba"), guessed("m", "ba"), guessed("n", "ab"))).toBe("abab");
});

it("leaves a recorded value, and a guess that allows no other, as they are", async () => {
  const recorded = traceOf([], { model: "m", settings: { rules: "z" } });
  expect(await rules(guessed("m", "a"), recorded, guessed("m", "b"))).toBe("azb");
});
