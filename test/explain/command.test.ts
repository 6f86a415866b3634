import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { EXPERIMENT } from "../../src/analyses/explain/lab/notebook.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";
import { causesOf, explainJson } from "./support.js";

const CLOCK = `export class Environment {
  call(tool) {
    return tool === "time" ? new Date().toISOString() : "fine";
  }
}`;
const RUNS = jsonLines([chat("late", [["time", "2024-05-15T10:03:07.250Z"]]), chat("same", [["other", "fine"]])]);
const AUDIT = ["runs.jsonl", "--env", "clock.mjs", "--control", "N", ...sandboxFlags];
const project = (runs = RUNS) => tempFolder({ "clock.mjs": CLOCK, "runs.jsonl": runs });

describe("samerun explain", () => {
  let out: string;
  beforeAll(async () => {
    ({ out } = await auditJson(AUDIT, { cwd: project() }));
  });

  it("shows the line, an example, the fitted setting and a remedy, and leaves the ladder alone", async () => {
    const ladder = async () => JSON.parse((await samerun(["report", out, "--format", "json"])).stdout).ladder;
    const before = await ladder();
    const { code, stdout } = await samerun(["explain", out]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^1 run differs, and it is explained .*\nThat counts every run that differs under control N,.*\n\n.*\n +1 +a value comes from the clock +confirmed/,
    );
    expect(stdout).toContain("1 run under N: a value comes from the clock, at clock.mjs:3 (clock, restores)");
    expect(stdout).toMatch(/archive: 2024-05-15T10:03:07.250Z\n.*\n +Fitted.*2024-05-15.*\n +What to do: /);
    expect(await ladder()).toEqual(before);
    expect(readFileSync(join(out, "AUDIT.md"), "utf8")).toContain("clock.mjs:3");
    const audit = StoredAudit.open(out);
    expect([...audit.findings(EXPERIMENT, "runs/late")].length).toBeGreaterThan(2);
    audit.close();
  });

  it("leaves a case unexplained when its budget is spent, and says so", async () => {
    const [cause] = causesOf(await explainJson([out, "late", "--budget", "2"]), "late");
    expect(cause).toMatchObject({ cause: "unexplained", step: 1, remedy: "Raise --budget." });
    expect(cause?.detail).toContain("budget of 2 experiments");
  });

  it("gives a cause in the same shape as the report and show do", async () => {
    const { cases } = await explainJson([out]);
    for (const args of [
      ["report", out],
      ["show", out, "late"],
    ]) {
      expect(JSON.parse((await samerun([...args, "--json"])).stdout).explanations).toEqual(cases);
    }
  });

  it("says when there is nothing to explain, and where it looked", async () => {
    expect((await samerun(["explain", out, "same", "--control", "N"])).stdout).toMatch(/Nothing to explain.*under N/);
  });

  it.each([
    [() => [out, "absent"], '"absent" matches no run'],
    [() => [out, "--control", "H"], "was audited under N, not H"],
    [() => [tempFolder()], "holds no audit"],
    [() => [out, "--budget", "0"], "whole number"],
  ])("refuses bad usage (%#)", async (args, message) => {
    const { code, stderr } = await samerun(["explain", ...args()]);
    expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  it("runs within an audit, and refuses once the environment has changed", async () => {
    const cwd = project();
    expect((await samerun(["audit", ...AUDIT, "--explain"], { cwd })).stdout).toContain("clock.mjs:3");
    appendFileSync(join(cwd, "clock.mjs"), "\n// edited");
    const { code, stderr } = await samerun(["explain", "audit"], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining("has changed since this audit")]);
  });

  it("explains a run that has nothing archived but its calls", async () => {
    const audit = await auditJson(AUDIT, {
      cwd: project(jsonLines([{ id: "bare", calls: [{ tool: "time", arguments: {} }] }])),
    });
    const causes = causesOf(await explainJson([audit.out]), "bare");
    expect(causes).toMatchObject([{ cause: "clock", grade: "sensitive", step: 1, shows: { check: "repeatable" } }]);
  });
});
