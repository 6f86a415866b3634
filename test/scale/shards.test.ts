import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { bad, good, SHOP_FLAGS, shopWith, ungraded } from "../audit/shop.js";
import { auditJson, samerun } from "../helpers/cli.js";

describe("shards", () => {
  const runs = [good, bad, ungraded].flatMap((make, kind) => [1, 2, 3].map((copy) => make(String(3 * kind + copy))));
  let cwd: string;
  const shard = (part: string, out: string) =>
    samerun(["audit", "a.jsonl", ...SHOP_FLAGS, "--shard", part, "--out", out], { cwd });

  beforeAll(async () => {
    cwd = shopWith({ "a.jsonl": runs });
    await shard("1/2", "one");
    await shard("2/2", "two");
  });

  it("merge into the result of the whole audit", async () => {
    const { cases, ladder } = await auditJson(["a.jsonl", ...SHOP_FLAGS], { cwd });
    const { stdout } = await samerun(["merge", "two", "one", "--out", "whole", "--json"], { cwd });
    expect(JSON.parse(stdout)).toMatchObject({ cases, ladder });
  });

  it("are admitted one at a time, and the gate says that it judged only a part", async () => {
    const admit = (...args: string[]) => samerun(["admit", ...args, "--contract", "output", "--json"], { cwd });
    const part = await admit("one", "--case", "[123]");
    const { admitted, unselected, notAudited, shard } = JSON.parse(part.stdout);
    expect([part.code, shard, admitted.length + unselected + notAudited]).toEqual([0, { index: 1, count: 2 }, 9]);
    expect(part.stderr).toMatch(/Not judged: [1-8] runs? .*only shard 1\/2/);
    expect(JSON.parse((await admit("whole")).stdout)).not.toHaveProperty("shard");
    expect(await admit("one", "two")).toMatchObject({ code: 2, stderr: expect.stringContaining("samerun merge") });
  });

  it.each([
    [["one"], /shard 2\/2 is missing/],
    [["one", "two", "one"], /shard 1\/2 is in one and in one/],
    [["one", "whole"], /whole is not a shard/],
  ])("%j are refused by name", async (folders, message) => {
    expect(await samerun(["merge", ...folders], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });

  it.each([
    ["shop.mjs", /shop.mjs was not the same/],
    ["a.jsonl", /differ in their archive files/],
  ])("are refused if %s changed between them", async (file, message) => {
    appendFileSync(join(cwd, file), "\n");
    await shard("2/2", "later");
    expect(await samerun(["merge", "one", "later"], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
