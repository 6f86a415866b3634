import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { good, SHOP_FLAGS, shopWith } from "../audit/shop.js";
import { samerun } from "../helpers/cli.js";
import { probeFile } from "./probe.js";

it("redacts as samerun.json asks, and adds to that audit only with the environment that it ran", async () => {
  const cwd = shopWith({ "a.jsonl": [good("1")], "samerun.json": '{"redact": true}' });
  const qualify = { contract: "output" };
  const file = probeFile({ qualify, sides: [{}, { repetitionOffset: 1 }], continuation: [{ tool: "currency" }] });
  const { code, stdout } = await samerun(["probe", file, "a.jsonl", ...SHOP_FLAGS, "--json"], { cwd });
  expect([code, stdout.includes("EUR")]).toEqual([0, false]);
  expect(readFileSync(join(cwd, "audit/AUDIT.md"), "utf8")).toContain("Redacted");

  const again = (...flags: string[]) => samerun(["probe", file, "audit", ...flags], { cwd });
  expect(await again("--mcp-folder", ".")).toMatchObject({ code: 2, stderr: expect.stringContaining("--mcp-folder") });
  appendFileSync(join(cwd, "shop.mjs"), "\n// edited");
  expect(await again()).toMatchObject({ code: 2, stderr: expect.stringContaining("has changed since this audit") });
});
