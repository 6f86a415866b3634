import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { INTERFACE_FILE, publicInterface } from "./interface.js";

it("still has every export, flag, exit code and JSON field that it has released", async () => {
  const released = readFileSync(INTERFACE_FILE, "utf8").trim().split("\n");
  const present = new Set(await publicInterface());
  expect(released.filter((line) => !present.has(line))).toEqual([]);
});
