import { expect, it } from "vitest";
import { sweepLogs } from "../formats/planted-logs.js";

it("matches no log with a change planted in it, in any place of any reader", async () => {
  const { wrong, ...counts } = await sweepLogs({ runs: 2 });
  console.log(counts);
  expect(wrong).toEqual([]);
  expect(counts.changes).toBeGreaterThanOrEqual(1000);
});
