import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scoreBindingLogs, scoreBindingTraces } from "../../../src/studies/binding/study.js";
import { renderStudy } from "../../../src/studies/shared/render.js";
import { jsonLines, projectRoot, shared, tempFolder } from "../../helpers/files.js";
import { curveOf, rowsOf } from "../report.js";

const note = (id: string | number) => ({ tool: "note", arguments: { account: { id } } });
const email = (to: string) => ({ tool: "mail/send", arguments: { to } });
const RUNS = [
  { id: "steady", task: { account: 1 }, calls: [note(1), { tool: "search" }, note("1"), email("dana")] },
  { id: "drifts", task: { account: 1 }, calls: [note(1), { tool: "search" }, note("=<b>|2"), email("sam")] },
  { id: "recovers", task: { account: 2 }, calls: [note(2), note(2), note(1)] },
  { id: "idle", task: { account: 1 }, calls: [{ tool: "search" }] },
];
const account = { arguments: { note: "account.id" } };
const owner = { arguments: { "mail*": "to" }, derived: true };

function score(map: object) {
  const folder = tempFolder({ "runs.jsonl": jsonLines(RUNS), "slots.json": JSON.stringify({ version: 1, ...map }) });
  return scoreBindingLogs([join(folder, "runs.jsonl")], join(folder, "slots.json"));
}

describe("the measures over any logs", () => {
  test("without gold, there are only switches", async () => {
    const report = await score({ slots: { account, owner } });
    expect(rowsOf(report, "switches")).toEqual([
      { case: "runs/drifts", step: 3, tool: "note", slot: "account", from: "1", to: "=<b>|2" },
      { case: "runs/recovers", step: 3, tool: "note", slot: "account", from: "2", to: "1" },
    ]);
    expect(rowsOf(report, "switches-by-slot")).toMatchObject([{ switched: "2/3" }, { calls: 2, switched: "0/0" }]);
    expect(await renderStudy(report, "text")).not.toMatch(/Drift|Propagation|Binding drift/);
  });

  test("gold comes from the task, a glob or an id, the last winning", async () => {
    const gold = { recovers: { account: 1 }, "*": { owner: "dana" } };
    const report = await score({ slots: { account: { ...account, goldInTask: "account" }, owner }, gold });
    expect(rowsOf(report, "failures")).toEqual([
      { workflows: 3, scored: 9, wrong: 4, drift: "1/2", propagation: "1/1", recovery: "1/1", success: "1/3" },
    ]);
    expect(rowsOf(report, "slots")).toEqual([
      { compounding: "4/2", wrongPrimary: "3/7", wrongDerived: "1/2", unscored: 1 },
    ]);
    expect(curveOf(report, "by-step", "all runs")).toEqual(["1/3", "2/3", "1/3"]);
  });

  test("text from the archive stays text in every format", async () => {
    const report = await score({ slots: { account } });
    expect(await renderStudy(report, "html")).not.toContain("=<b>");
    expect(await renderStudy(report, "md")).toContain("\\<b\\>\\|2");
    expect(await renderStudy(report, "latex")).toContain("\\textless{}b");
    expect(await renderStudy(report, "csv")).toMatch(/^switches-by-slot,account,switched,0\.66+,2,3,/m);
  });

  test.each([
    [
      { slots: { account: { arguments: { note: "acount.id" } } } },
      /slots.json: the slot "account" matches no call in 4 runs/,
    ],
    [{ slots: { account }, gold: { nobody: { account: 1 } } }, /gold entities match no run/],
    [{ slots: { account }, gold: { steady: { acount: 1 } } }, /field "gold.steady": there is no slot "acount"/],
    [{ slots: { account: { arguments: {} } } }, /field "slots.account.arguments"/],
    [{ slots: { owner } }, /field "slots"/],
    [{ version: 2, slots: { account } }, /field "version"/],
  ])("%j is an error", async (map, message) => {
    await expect(score(map)).rejects.toThrow(message);
  });

  test("logs without a slot map are an error", async () => {
    await expect(scoreBindingTraces([tempFolder({ "runs.jsonl": jsonLines(RUNS) })])).rejects.toThrow(/--slots FILE/);
  });
});

describe.skipIf(!shared)("tau-bench's airline runs (needs SAMERUN_ARCHIVES)", () => {
  test("the customer never switches and is always the task's; the reservation often does", async () => {
    const slots = join(projectRoot, "studies/tau-bench-airline.slots.json");
    const report = await scoreBindingLogs([join(shared, "archives/tau-bench")], slots);
    expect(rowsOf(report, "switches-by-slot")).toMatchObject([
      { slot: "user", calls: 181, runs: 120, switches: 0 },
      { slot: "reservation", switches: 273, switched: "59/104" },
    ]);
    expect(rowsOf(report, "failures")).toMatchObject([{ wrong: 0, drift: "0/120", propagation: "0/0" }]);
    const steps = rowsOf(report, "switches", { case: "tau-bench/gpt-4o-airline/2/0" }).map(({ step }) => step);
    expect(steps).toEqual([3, 4, 5, 6]);
  });
});
