import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { type AuditJson, auditJson, rung, samerun } from "../helpers/cli.js";
import { jsonLines } from "../helpers/files.js";
import { chat } from "../helpers/runs.js";
import { bad, good, SHOP_FLAGS, shopWith, ungraded } from "./shop.js";

const ids = ({ cases }: AuditJson) => cases.map(({ id }) => id);

describe("reading a folder", () => {
  it("lists what is unreadable, skips what is no archive, and audits the rest", async () => {
    const cwd = shopWith({
      "runs/a.jsonl": `${jsonLines([good("1")])}{"id": "2", "messages": [{"ro\n${jsonLines([bad("3")])}`,
      "runs/empty.jsonl": "",
      "runs/cut.json": '{\n  "messages": [\n',
      "runs/seed.jsonl": [{ ...good("4"), settings: { clock: "noon" } }],
      "runs/README.md": "About these runs.",
      "runs/.hidden.jsonl": [good("5")],
      "runs/package.json": "{}",
      "runs/plot.png": "\u0089PNG",
    });
    symlinkSync(".", join(cwd, "runs/loop"));
    const audit = await auditJson(["runs", ...SHOP_FLAGS], { cwd });
    expect(rung(audit, "observable")).toEqual([1, 1, 0]);
    expect(audit.unreadable).toMatchObject([
      { source: "runs/a.jsonl", message: expect.stringContaining("line 2") },
      { source: "runs/cut.json", message: expect.stringContaining("line 3") },
      { source: "runs/empty.jsonl", message: expect.stringContaining("empty") },
      { source: "runs/seed.jsonl", message: expect.stringContaining("clock") },
    ]);
  });

  it("gives unique ids that do not depend on how the path was typed", async () => {
    const cwd = shopWith({ "runs/x/a.jsonl": [good("1"), good("1")], "runs/y/a.jsonl": [bad("1")] });
    const relative = ids(await auditJson(["runs", ...SHOP_FLAGS], { cwd }));
    expect(new Set(relative).size).toBe(3);
    expect(relative.every((id) => id.endsWith("/1"))).toBe(true);
    expect(ids(await auditJson([`${cwd}/runs/../runs/`, "runs/x", ...SHOP_FLAGS], { cwd }))).toEqual(relative);
  });

  it("does not read its own output", async () => {
    const cwd = shopWith({ "a.jsonl": [good("1")] });
    await samerun(["audit", ".", ...SHOP_FLAGS], { cwd });
    expect(await auditJson([".", ...SHOP_FLAGS], { cwd })).toMatchObject({ cases: [{ steps: 2 }], unreadable: [] });
  });
});

describe("bad usage", () => {
  it.each([
    [["nowhere"], /nowhere: no such file/],
    [["empty"], /no runs in empty/],
    [["notes.txt"], /notes.txt.*--input-format/s],
    [["a.jsonl"], /--env FILE/],
    [["a.jsonl", ...SHOP_FLAGS, "--case", "9"], /none is selected/],
    [["a.jsonl", ...SHOP_FLAGS, "--set", "seed=x"], /"seed".*whole number/],
    [["a.jsonl", ...SHOP_FLAGS, "--out", "notes.txt"], /--out/],
    [["a.jsonl", "--repeat", "0"], /--repeat/],
    [["a.jsonl", "--config", "notes.txt"], /notes.txt: line 1/],
    [["a.jsonl", "--env", "tools.py", "--python", "no-such-python"], /no-such-python.*--python/],
  ])("%j is exit 2 with one clear message", async (args, message) => {
    const cwd = shopWith({ "a.jsonl": [good("1")], "empty/README.md": "", "notes.txt": "hello", "tools.py": "" });
    const { code, stderr } = await samerun(["audit", ...args], { cwd });
    expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(message) });
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(existsSync(join(cwd, "audit"))).toBe(false);
  });

  it("is not what a crash of every attempt is", async () => {
    const cwd = shopWith({
      "a.jsonl": [good("1")],
      "shop.mjs": 'export class Environment { call() { process.kill(process.pid, "SIGKILL"); } }',
    });
    expect((await samerun(["audit", "a.jsonl", ...SHOP_FLAGS], { cwd })).code).toBe(4);
  });
});

describe("choosing cases and settings", () => {
  const runs = [good("task_1"), bad("task_10"), ungraded("task_2"), bad("other")];

  it.each([
    [["--case", "task_1"], ["a/task_1"]],
    [
      ["--case", "*task_1*", "--case", "a/other"],
      ["a/task_1", "a/task_10", "a/other"],
    ],
    [
      ["--only", "failed"],
      ["a/task_10", "a/other"],
    ],
  ])("%j", async (flags, expected) => {
    expect(ids(await auditJson(["a.jsonl", ...SHOP_FLAGS, ...flags], { cwd: shopWith({ "a.jsonl": runs }) }))).toEqual(
      expected,
    );
  });

  it("samples the same cases whatever their order", async () => {
    const sample = async (rows: object[]) =>
      ids(await auditJson(["a.jsonl", ...SHOP_FLAGS, "--sample", "2"], { cwd: shopWith({ "a.jsonl": rows }) })).sort();
    const first = await sample(runs);
    expect(first).toHaveLength(2);
    expect(await sample(runs.toReversed())).toEqual(first);
  });

  it("takes options and settings by path from samerun.json, and lets flags win", async () => {
    const config = {
      version: 1,
      env: "shop.mjs",
      control: "N",
      repeat: 1,
      "attempt-timeout": 200,
      sandbox: false,
      paths: { "runs/us*": { currency: "USD" } },
    };
    const cwd = shopWith({
      "samerun.json": `\ufeff${JSON.stringify(config)}`,
      "runs/usa/a.jsonl": [chat("1", [["currency", "USD"]])],
      "runs/europe/b.jsonl": [chat("2", [["currency", "EUR"]])],
    });
    expect(rung(await auditJson(["runs"], { cwd }), "output")).toEqual([2, 0, 0]);
    expect(rung(await auditJson(["runs", "--set", "currency=EUR"], { cwd }), "output")).toEqual([1, 1, 0]);
  });
});

it("says at once when many cases differ from their first step", async () => {
  const stderr = async (make: typeof good) => {
    const cwd = shopWith({ "a.jsonl": ["1", "2", "3", "4", "5", "6"].map(make) });
    return (await samerun(["audit", "a.jsonl", ...SHOP_FLAGS], { cwd })).stderr;
  };
  expect(await stderr(bad)).toMatch(/release or the starting state is probably wrong.*sold out/s);
  expect(await stderr(good)).not.toContain("probably wrong");
});

it("doctor says what is missing and how to get it", async () => {
  const { code, stdout } = await samerun(["doctor"], { env: { PATH: "" } });
  expect(code).toBe(0);
  expect(stdout).toMatch(/ok\s+Node/);
  expect(stdout).toMatch(/missing\s+Python.*Install Python/);
  expect(stdout).toMatch(/missing\s+Sandbox.*apt-get install bubblewrap/s);
});
