import { expect, test } from "vitest";
import { sweepTools } from "../state/planted-tools.js";

test.each([
  ["Python", 800],
  ["JavaScript", 400],
] as const)("no change planted in %s tools matches, of %i", async (language, changes) => {
  expect(await sweepTools(language, changes, 4)).toEqual({ changes, twins: changes / 4 });
});
