import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compareBaselines, outcomeOf } from "../../src/report/compare/comparison.js";
import { samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { evidenceOf, traceOf } from "../helpers/runs.js";
import { censored, type Run, render, run, storeAudit } from "./audits.js";

const baseline = async (runs: Run[], extras?: object) => JSON.parse(await render(storeAudit(runs, extras), "baseline"));
const fileOf = (content: string) => join(tempFolder({ "baseline.json": content }), "baseline.json");
const runtime = (name: string, hash: string) => ({
  add: (audit) => audit.addRuntime({ name, hash, versions: { python: "3.11" }, sources: { "/a/shop.py": hash } }),
});

const steady = run("steady", ["a"]);
const printing = (...outputs: string[]) => run("x", ["a", "b"], outputs);
const stopped: Run = { ...printing(), replay: () => evidenceOf(["a"], { ending: "resource", snapshots: [] }) };

describe("a comparison", () => {
  it.each([
    ["nothing changes in an imperfect archive", printing("a", "c"), printing("a", "c"), "match", undefined],
    ["a match becomes a difference", printing("a", "b"), printing("a", "c"), "difference", "lost"],
    ["a difference moves to an earlier step", printing("a", "c"), printing("c", "c"), "difference", "lost"],
    ["a match becomes unknown", printing("a", "b"), stopped, "unknown", "unknown"],
    ["a difference becomes a match", printing("a", "c"), printing("a", "b"), "match", "gained"],
    ["an unknown becomes a difference", stopped, printing("a", "c"), "match", "gained"],
    ["a case disappears", printing("a", "b"), run("new", ["a"], ["b"]), "unknown", undefined],
  ])("when %s", async (_, before, after, outcome, kind) => {
    const comparison = compareBaselines(await baseline([steady, before]), await baseline([steady, after]));
    expect(outcomeOf(comparison)).toBe(outcome);
    expect(comparison.changes[0]?.kind).toBe(kind);
  });

  it("is narrowed to a control or a contract", async () => {
    const underC = { trace: traceOf(["a"]), replay: (control: string) => evidenceOf([control === "C" ? "b" : "a"]) };
    const [before, after] = [await baseline([run("run", ["a"])]), await baseline([underC])];
    const outcome = (narrowing: object) => outcomeOf(compareBaselines(before, after, narrowing));
    expect([outcome({ controls: ["n"] }), outcome({ controls: ["C"] })]).toEqual(["match", "difference"]);
    expect(outcome({ contracts: [{ name: "verdict", checks: ["verdict"] }] })).toBe("match");
    expect(outcome({ contracts: [{ name: "observable", checks: ["output", "verdict"] }] })).toBe("difference");
    expect(() => outcome({ controls: ["H"] })).toThrow(/cannot be compared under H/);
  });

  it("does not pass when a control was dropped, or more is unreadable", async () => {
    const before = await baseline([steady]);
    const listing = { unreadable: [{ source: "b.json", message: "cut short" }] };
    expect(outcomeOf(compareBaselines(before, await baseline([steady], { controls: ["N"] })))).toBe("unknown");
    expect(outcomeOf(compareBaselines(before, await baseline([steady], { listing })))).toBe("unknown");
  });
});

describe("samerun compare", () => {
  const before = storeAudit([steady, printing("a", "b"), run("slow", ["a"])], runtime("shop==1", "aaaa"));
  const after = storeAudit([steady, printing("a", "c"), censored("slow")], runtime("shop==2", "bbbb"));

  it("lists the lost cases and what changed under them, from a folder or a baseline", async () => {
    const { code, stdout } = await samerun(["compare", before, after]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/Lost: 1 case\n {2}- x under N and C, output.*match to difference; faithful steps 2 to 1/);
    expect(stdout).toMatch(/Became unknown: 1 case\n {2}- slow/);
    expect(stdout).toContain("runtime: shop==1 → shop==2");
    expect(stdout).toContain("source shop.py: aaaa → bbbb");
    const saved = `\ufeff${(await render(before, "baseline")).replaceAll("\n", "\r\n")}`;
    expect(await samerun(["compare", fileOf(saved), after])).toMatchObject({ code, stdout });
  });

  it("exits 0 or 3 otherwise", async () => {
    expect((await samerun(["compare", before, `${before}@1`])).code).toBe(0);
    const { code, stdout } = await samerun(["compare", before, after, "--contract", "repeatable", "--json"]);
    expect([code, JSON.parse(stdout).outcome]).toEqual([3, "unknown"]);
  });

  it("judges a masked contract with its masks", async () => {
    const contract = fileOf('{"name":"mine","checks":["output"],"masks":[{"name":"letter","pattern":"[bc]"}]}');
    expect((await samerun(["compare", before, after, "--contract", contract])).code).toBe(3);
    const without = await samerun(["compare", fileOf(await render(before, "baseline")), after, "--contract", contract]);
    expect(without).toMatchObject({ code: 2, stderr: expect.stringContaining("without the contract mine") });
  });

  it.each([
    ["an unrelated audit", () => storeAudit([run("elsewhere", ["a"])]), /unrelated/],
    ["other JSON", () => fileOf("[]"), /is not a baseline/],
    ["a newer baseline", () => fileOf('{"kind":"samerun-baseline","version":2,"cases":[]}'), /upgrade samerun/],
    ["nothing", () => "nowhere.json", /nowhere.json: no such file or folder/],
  ])("refuses %s", async (_, other, message) => {
    expect(await samerun(["compare", other(), after])).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});
