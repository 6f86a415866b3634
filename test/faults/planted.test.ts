import { expect, it } from "vitest";
import { matchingCases, plantChanges } from "./planted.js";

it("sees each planted change in exactly the checks of its channel", async () => {
  const planted = plantChanges(await matchingCases(8), 1000, "quick");
  expect(Math.min(...Object.values(planted))).toBeGreaterThan(20);
});
