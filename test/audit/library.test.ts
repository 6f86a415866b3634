import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { audit, InputError, readAudit } from "../../src/index.js";
import { hasSandbox } from "../helpers/machine.js";
import { bad, good, shopWith } from "./shop.js";

it("audits from a program, and judges the evidence again by a new contract", async () => {
  const folder = shopWith({ "a.jsonl": [good("1"), bad("2")], "mine.json": '{"name": "mine", "checks": ["verdict"]}' });
  const [archive, env, out] = [join(folder, "a.jsonl"), join(folder, "shop.mjs"), join(folder, "out")];
  const result = await audit(archive, { env, out, controls: ["H"], settings: { seed: 5 }, sandbox: hasSandbox });
  expect(result.cases.map(({ controls }) => controls.H?.contracts.observable)).toEqual(["match", "difference"]);
  expect(readFileSync(join(out, "AUDIT.md"), "utf8")).toContain("--control H --set seed=5 --env");
  expect(await readAudit(out)).toEqual(result);
  const { ladder } = await readAudit(out, { contracts: [join(folder, "mine.json")] });
  expect(ladder).toContainEqual({ contract: "mine", control: "H", match: 2, difference: 0, unknown: 0 });
  await expect(audit(archive, { env, out, inputFormat: "none-such" })).rejects.toThrow(/format.*none-such/);
  await expect(audit(archive, { env, out, repeat: 0 })).rejects.toThrow(InputError);
  await expect(audit(archive, { env, out, control: ["H"] } as object)).rejects.toThrow(/audit\(\).*"control"/);
  await expect(readAudit(out, { contracts: "mine.json" } as object)).rejects.toThrow(InputError);
});
