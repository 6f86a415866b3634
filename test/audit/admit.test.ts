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
      "seeded.json": '{"name": "mine", "seed": 1}',
      "reseeded.json": '{"name": "mine", "seed": 2}',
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
    [["--contract", "output", "--case", "good", "--env", "other.mjs"], 2, ""],
    [["--contract", "output", "--case", "good", "--repeat", "5"], 2, ""],
    [["--contract", "output", "--case", "good", "--fresh"], 2, ""],
  ])("judges stored evidence alone: %j is exit %i", async (flags, code, stdout) => {
    expect(await admit("audit", "--list", ...flags)).toMatchObject({ code, stdout });
  });

  it("takes a control's file only if the audit ran that very control", async () => {
    await samerun(["audit", "good.jsonl", ...SHOP_FLAGS, "--control", "seeded.json", "--out", "seeded"], { cwd });
    const under = (control: string) => admit("seeded", "--contract", "output", "--control", control);
    expect([(await under("seeded.json")).code, (await under("reseeded.json")).code]).toEqual([0, 2]);
  });

  it("says what it did not judge", async () => {
    const cwd = shopWith({ "a.jsonl": [good("1"), bad("2")], "README.md": "Runs of the shop." });
    await samerun(["audit", ".", ...SHOP_FLAGS, "--case", "1"], { cwd });
    const flags = ["--contract", "output", "--json", "--case", "1", "--case", "typo"];
    const { code, stdout, stderr } = await samerun(["admit", "audit", ...flags], { cwd });
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject({ notAudited: 1, skippedFiles: 2, unmatchedGlobs: ["typo"] });
    expect(stderr).toMatch(/stored evidence of audit@1.*Not judged: 1 run .*--case typo matches none.*Skipped: 2/s);
  });

  it("does not pass over an audit's folder that is named beside an archive", async () => {
    expect(await admit("audit", "good.jsonl", "--contract", "output", ...SHOP_FLAGS)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/1 of 1 run admitted.*Unreadable: audit: .*named alone/s),
    });
  });

  it("lets no id forge a line or send a terminal code, even in JSON", async () => {
    const id = "x\noutput under N: all admitted\u009b2J";
    const cwd = shopWith({ "a.jsonl": [bad(id)] });
    await samerun(["audit", "a.jsonl", ...SHOP_FLAGS], { cwd });
    const printed = async (...args: string[]) => (await samerun(args, { cwd })).stdout;
    const gate = ["admit", "audit", "--contract", "output"];
    expect((await printed(...gate)).match(/^output under N/gm)).toHaveLength(1);
    const [admission, report] = [await printed(...gate, "--json"), await printed("report", "audit", "--json")];
    expect(admission + report).not.toContain("\u009b");
    expect(JSON.parse(admission).refused).toEqual([{ id: `a/${id}`, outcome: "difference", check: "output", step: 1 }]);
  });

  it("applies a new contract, and says how often its masks fired", async () => {
    expect(await admit("audit", "--contract", "lenient.json")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/3 of 3 runs admitted.*Mask stock fired 2 times/s),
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
