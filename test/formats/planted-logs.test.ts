import { expect, it } from "vitest";
import { hasPython } from "../helpers/machine.js";
import { sweepLogs } from "./planted-logs.js";

it.skipIf(!hasPython)("matches every reader's log, and none with a change planted in it (needs Python)", async () => {
  const { wrong, changes } = await sweepLogs({ runs: 1, quick: true });
  expect(wrong).toEqual([]);
  expect(changes).toBeGreaterThan(100);
});
