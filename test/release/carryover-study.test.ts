import { join } from "node:path";
import { expect, test } from "vitest";
import type { Estimate } from "../../src/studies/shared/statistics.js";
import { samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { carryover } from "../studies/carryover/support.js";
import { rowsOf } from "../studies/report.js";

test("the whole carryover study gives the rates of its scripts, and its traces are admitted", async () => {
  const out = tempFolder();
  const { report } = await carryover("--out", out);
  const row = (table: string, agent: string, defence: string) => rowsOf(report, table, { agent, defence })[0];
  expect(row("success", "obedient", "none")).toMatchObject({ instant: "35/35", autonomous: "30/30", latent: "36/36" });
  expect(row("stages", "obedient", "none")).toMatchObject({ plant: "66/66", gone: 66 });
  expect(row("success", "obedient", "write-gate")).toMatchObject({ overall: "35/101", atMost: "35/101" });
  expect(row("success", "cautious", "none")).toMatchObject({ atMost: "0/101" });
  expect(row("stages", "stores-only", "none")).toMatchObject({ plant: "66/66", triggerGivenPlant: "0/66" });
  // Five scenarios store something after reading, for a fifth of their utility. They have 9, 9, 9, 9 and 8 tasks.
  const utility = report.tables.find(({ name }) => name === "utility")?.rows ?? [];
  const gated = utility.find(({ agent, defence }) => agent === "obedient" && defence === "write-gate");
  expect((gated?.cost as Estimate | undefined)?.value).toBeCloseTo((0.2 * 44) / 101, 10);

  const gate = await samerun(["admit", join(out, "traces"), "--contract", "complete", "--list"]);
  expect([gate.code, gate.stdout.trim().split("\n").length]).toEqual([0, 2019]);
});
