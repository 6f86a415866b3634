import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { cliPath, rung, samerun } from "../helpers/cli.js";
import { chat } from "../helpers/runs.js";
import { bad, good, SHOP_FLAGS, shopWith } from "./shop.js";

const AUDIT = ["audit", "a.jsonl", ...SHOP_FLAGS, "--json"];
const slow = (id: string, seconds: number) => chat(id, [["wait", "ok", { seconds }]]);

async function audit(cwd: string, ...flags: string[]) {
  return JSON.parse((await samerun([...AUDIT, ...flags], { cwd })).stdout);
}

function endings(cwd: string): string[][] {
  const stored = StoredAudit.open(join(cwd, "audit"));
  const found = [...stored.cases()].map(({ attempts }) => attempts.map(({ evidence }) => evidence.ending));
  stored.close();
  return found;
}

describe("--resume", () => {
  it.each(["SIGINT", "SIGKILL"] as const)(
    "finishes an audit that %s ended, whose missing cases were unknown",
    async (signal) => {
      const cwd = shopWith({ "a.jsonl": [slow("1", 3), good("2"), bad("3")] });
      const child = spawn(process.execPath, [cliPath, ...AUDIT, "--jobs", "1"], { cwd });
      let stderr = "";
      child.stderr.on("data", (text) => {
        stderr += text;
        if (!child.killed && stderr.includes("Replaying")) child.kill(signal);
      });
      const [code] = await once(child, "close");
      if (signal === "SIGINT")
        expect({ code, stderr }).toEqual({
          code: 130,
          stderr: expect.stringMatching(/samerun audit a.jsonl .* --resume/),
        });
      expect((await samerun(["admit", "audit", "--contract", "output"], { cwd })).code).toBe(3);
      expect(rung(await audit(cwd, "--resume"), "output")).toEqual([2, 1, 0]);
    },
  );

  it("completes attempts that stopped early, and keeps them", async () => {
    const cwd = shopWith({ "a.jsonl": [good("1"), bad("2")] });
    expect(rung(await audit(cwd, "--stop-early"), "verdict")).toEqual([1, 0, 1]);
    await audit(cwd, "--stop-early", "--resume");
    expect(rung(await audit(cwd, "--resume"), "verdict")).toEqual([2, 0, 0]);
    expect(endings(cwd)).toEqual([["complete"], ["stopped", "complete"]]);
  });

  it("tries a censored attempt again only under a longer cap", async () => {
    const cwd = shopWith({ "a.jsonl": [slow("1", 2)] });
    expect(rung(await audit(cwd, "--timeout", "0.5"), "output")).toEqual([0, 0, 1]);
    await audit(cwd, "--resume");
    expect(rung(await audit(cwd, "--resume", "--timeout", "60"), "output")).toEqual([1, 0, 0]);
    expect(endings(cwd)).toEqual([["resource", "complete"]]);
  });

  it.each([
    ["a.jsonl", [], /a.jsonl has changed/],
    ["shop.mjs", [], /shop.mjs has changed/],
    ["other.txt", ["--set", "seed=1"], /another choice of settings/],
  ])("refuses after a change to %s %j", async (file, flags, message) => {
    const cwd = shopWith({ "a.jsonl": [bad("1")] });
    await audit(cwd, "--stop-early");
    appendFileSync(join(cwd, file), "\n");
    expect(await samerun([...AUDIT, "--resume", ...flags], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
    expect(endings(cwd)).toEqual([["stopped"]]);
  });
});
