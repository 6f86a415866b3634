import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { bad, good, SHOP_FLAGS, shopWith, ungraded } from "./shop.js";

describe("admit", () => {
  const masked = { name: "lenient", checks: ["output"], masks: [{ name: "stock", pattern: "^(ok|sold out)$" }] };
  let cwd: string;
  const admit = (...args: string[]) => samerun(["admit", ...args], { cwd });

  beforeAll(async () => {
    cwd = shopWith({
      "a.jsonl": [good("good"), bad("bad"), ungraded("ungraded")],
      "good.jsonl": [good("../../good")],
      "broken.jsonl": "{",
      "lenient.json": JSON.stringify(masked),
    });
    await samerun(["audit", "a.jsonl", ...SHOP_FLAGS], { cwd });
    rmSync(join(cwd, "a.jsonl"));
  });

  it.each([
    [["--contract", "observable"], 1, "a/good\n"],
    [["--contract", "verdict"], 3, "a/good\na/bad\n"],
    [["--contract", "verdict", "--min-steps", "2"], 0, "a/good\na/bad\n"],
    [["--contract", "primary", "--case", "good"], 3, ""],
    [["--contract", "verdict", "--min-steps", "9"], 2, ""],
    [["--contract", "verdict", "--control", "C"], 2, ""],
    [["--contract", "strict"], 2, ""],
  ])("judges stored evidence alone: %j is exit %i", async (flags, code, stdout) => {
    expect(await admit("audit", "--list", ...flags)).toMatchObject({ code, stdout });
  });

  it("applies a new contract, and says how often its masks fired", async () => {
    expect(await admit("audit", "--contract", "lenient.json")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/3 of 3 cases admitted.*Mask stock fired 2 times/s),
    });
  });

  it("replays an archive, and exports traces that are admitted again", async () => {
    const flags = ["--contract", "observable", ...SHOP_FLAGS];
    expect((await admit("good.jsonl", "--export", "kept", ...flags)).code).toBe(0);
    expect(readdirSync(join(cwd, "kept"))).toHaveLength(1);
    expect((await admit("kept", ...flags)).code).toBe(0);
    expect((await admit("kept", "broken.jsonl", ...flags)).code).toBe(3);
  });
});
