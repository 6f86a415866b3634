import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { bad, SHOP_FLAGS, shopWith } from "../audit/shop.js";
import { samerun } from "../helpers/cli.js";

it("keeps an audit's contract and redaction when it is resumed, and when it is merged", async () => {
  const cwd = shopWith({ "a.jsonl": [bad("1")], "mine.json": '{"name": "mine", "checks": ["output"]}' });
  const choices = ["--contract", "mine.json", "--redact"];
  await samerun(["audit", "a.jsonl", ...SHOP_FLAGS, ...choices, "--shard", "1/1"], { cwd });
  expect((await samerun(["audit", "--resume"], { cwd })).code).toBe(0);
  await samerun(["merge", "audit", "--out", "merged"], { cwd });
  for (const folder of ["audit", "merged"]) {
    const report = readFileSync(join(cwd, folder, "AUDIT.md"), "utf8");
    expect(report).toMatch(/use the contract `mine`.*Redacted/s);
    expect(report).not.toContain("sold out");
  }
});
