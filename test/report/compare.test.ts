import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { compareAudits, outcomeOf } from "../../src/analyses/compare/comparison.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { baselineOf } from "../../src/report/formats/baseline.js";
import { reportOptions } from "../../src/report/options.js";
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

function cutFirst(second: string): Run {
  const cut = printing("a", second);
  cut.trace.steps[0].output = { unknown: "the harness cut it" };
  return cut;
}

describe("a comparison", () => {
  it.each([
    ["nothing changes in an imperfect archive", printing("a", "c"), printing("a", "c"), "match", undefined],
    ["a match becomes a difference", printing("a", "b"), printing("a", "c"), "difference", "lost"],
    ["a difference moves to an earlier step", printing("a", "c"), printing("c", "c"), "difference", "lost"],
    ["a match becomes unknown", printing("a", "b"), stopped, "unknown", "unknown"],
    ["a difference becomes a match", printing("a", "c"), printing("a", "b"), "match", "gained"],
    ["an unknown becomes a difference", stopped, printing("a", "c"), "unknown", "changed"],
    ["a difference becomes unknown", printing("a", "c"), stopped, "unknown", "unknown"],
    ["a step after a difference stops matching", printing("c", "b"), printing("c", "c"), "difference", "lost"],
    ["a step after a cut output stops matching", cutFirst("b"), cutFirst("c"), "difference", "lost"],
    ["a case disappears", printing("a", "b"), run("new", ["a"], ["b"]), "unknown", undefined],
  ])("when %s", async (_, before, after, outcome, kind) => {
    const comparison = compareAudits(await baseline([steady, before]), await baseline([steady, after]));
    expect(outcomeOf(comparison)).toBe(outcome);
    expect(comparison.changes[0]?.kind).toBe(kind);
  });

  it("takes a baseline that lists no later matches, on either side", async () => {
    const now = await baseline([printing("c", "b")]);
    const released = JSON.parse(JSON.stringify(now, (key, value) => (key === "laterMatches" ? undefined : value)));
    expect(now.cases[0].controls.N.laterMatches).toEqual([2]);
    expect([compareAudits(released, now), compareAudits(now, released)].map(outcomeOf)).toEqual(["match", "match"]);
  });

  it("does not pass when nothing could be judged on either side", async () => {
    const [nothing, some] = [await baseline([censored("slow")]), await baseline([steady, censored("slow")])];
    expect(outcomeOf(compareAudits(nothing, nothing))).toBe("unknown");
    expect(outcomeOf(compareAudits(some, some))).toBe("match");
    expect(compareAudits(some, some).unjudged).toBe(1);
  });

  it("is narrowed to a control or a contract", async () => {
    const underC = { trace: traceOf(["a"]), replay: (control: string) => evidenceOf([control === "C" ? "b" : "a"]) };
    const [before, after] = [await baseline([run("run", ["a"])]), await baseline([underC])];
    const outcome = (narrowing: object) => outcomeOf(compareAudits(before, after, narrowing));
    expect([outcome({ controls: ["n"] }), outcome({ controls: ["C"] })]).toEqual(["match", "difference"]);
    expect(outcome({ contracts: [{ name: "verdict", checks: ["verdict"] }] })).toBe("unknown");
    expect(outcome({ contracts: [{ name: "repeatable", checks: ["repeatable"] }] })).toBe("match");
    expect(outcome({ contracts: [{ name: "observable", checks: ["output", "verdict"] }] })).toBe("difference");
    expect(() => outcome({ controls: ["H"] })).toThrow(/cannot be compared under H/);
  });

  it("does not pass when a control was dropped, or more is unreadable", async () => {
    const before = await baseline([steady]);
    const listing = { unreadable: [{ source: "b.json", message: "cut short" }] };
    expect(outcomeOf(compareAudits(before, await baseline([steady], { controls: ["N"] })))).toBe("unknown");
    expect(outcomeOf(compareAudits(before, await baseline([steady], { listing })))).toBe("unknown");
  });
});

describe("between two stores, a step that matches its archive in neither", () => {
  /** `reads` names what each step read. An output that is a list has an item for each repetition. */
  const replayed = (outputs: (string | string[])[], reads: string[] = []): Run => ({
    trace: traceOf(["a", "b"], { id: "x" }),
    replay: (_, repetition) =>
      evidenceOf([], {
        start: { rng: "r" },
        steps: outputs.map((output, at) => ({
          output: Array.isArray(output) ? output[repetition - 1] : output,
          reads: reads[at] ? [{ source: reads[at], api: "f", where: "shop.py:1", count: 1 }] : [],
        })),
      }),
  });
  const edited = replayed(["c", "10"]);
  edited.trace.steps[1].action = { kind: "call", tool: "other", arguments: "{}" };

  it.each([
    ["is a change if it prints something else", replayed(["c", "1"]), replayed(["c", "10"]), [2]],
    ["is a change if it now varies", replayed(["c", "1"]), replayed(["c", ["1", "2"]], ["", "entropy"]), [2]],
    ["is a change if it drew from a seeded generator", replayed(["1", "d"], ["rng"]), replayed(["2", "d"]), [1]],
    ["is a change after a clock read", replayed(["c", "10:00 fee 1"], ["clock"]), replayed(["e", "10:01 fee 2"]), [2]],
    ["is a change in a date, if no clock was read", replayed(["c", "2025-01-01"]), replayed(["c", "2025-01-02"]), [2]],
    ["is none if it prints the same", replayed(["c", "1"]), replayed(["c", "1"]), undefined],
    ["is none if it read the clock", replayed(["1", "d"], ["clock"]), replayed(["2", "d"]), undefined],
    ["is none if it read entropy", replayed(["1", "d"], ["entropy"]), replayed(["2", "d"]), undefined],
    ["is none if it varied before", replayed(["c", ["1", "2"]]), replayed(["c", "3"]), undefined],
    ["is none if it prints a stored time", replayed(["c", "10:00"], ["clock"]), replayed(["c", "10:01"]), undefined],
    ["is none if its call was edited", replayed(["c", "1"]), edited, undefined],
  ])("%s", async (_, before, after, steps) => {
    const sides = [before, after].map((each) => StoredAudit.open(storeAudit([each])));
    const options = await reportOptions();
    const [first, second] = sides.map((audit) => ({ ...baselineOf(audit, options), audit }));
    const comparison = compareAudits(first, second);
    for (const audit of sides) audit.close();
    expect([comparison.changes[0]?.changedSteps, outcomeOf(comparison)]).toEqual([
      steps,
      steps ? "difference" : "match",
    ]);
  });
});

describe("samerun compare", () => {
  const before = storeAudit([steady, printing("a", "b"), run("slow", ["a"])], runtime("shop==1", "aaaa"));
  const after = storeAudit([steady, printing("a", "c"), censored("slow")], runtime("shop==2", "bbbb"));

  it("lists the lost cases and what changed under them, from a folder or a baseline", async () => {
    const { code, stdout } = await samerun(["compare", before, after]);
    expect(code).toBe(1);
    expect(stdout).toMatch(/Lost: 1 run\n {2}- x under N and C, output.*match to difference; faithful steps 2 to 1/);
    expect(stdout).toMatch(/Became unknown: 1 run\n {2}- slow/);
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

  it("fails when a real tool prints something else, and after an audit that failed", async () => {
    const calls = ["order", "refund"].map((tool) => ({ tool, arguments: {}, output: "from production" }));
    const shop = (refund: number) =>
      `export class Environment { call(tool) { return tool === "order" ? crypto.randomUUID() : "${refund}"; } }`;
    const files = { "old.mjs": shop(10), "new.mjs": shop(1000), "empty.jsonl": "" };
    const cwd = tempFolder({ ...files, "runs.jsonl": JSON.stringify({ id: "r", calls }) });
    const command = (line: string) => samerun(line.split(" "), { cwd });
    await command("audit runs.jsonl --control N --env old.mjs");
    await command("audit runs.jsonl --control N --env new.mjs");
    const changed = await command("compare audit@1 audit");
    expect(changed).toMatchObject({ code: 1, stdout: expect.stringMatching(/prints something else at step 2\n/) });

    expect((await command("audit empty.jsonl --env new.mjs")).code).toBe(2);
    const refusal = { code: 2, stderr: expect.stringMatching(/latest audit into audit failed.*audit@2/) };
    expect(await command("compare audit@2 audit")).toMatchObject(refusal);
    expect(await command("admit audit --contract output")).toMatchObject(refusal);
    await command("audit runs.jsonl --control N --env new.mjs");
    expect((await command("compare audit@2 audit")).code).toBe(0);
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
