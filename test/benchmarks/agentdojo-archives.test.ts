import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { agentDojoFormat } from "../../src/plugins/agentdojo/format.js";
import { type AuditJson, rung } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { auditPipelines, expectPipelinesToAgree, runs } from "./agentdojo-pipelines.js";
import { changedChecks, checksOf, quickAudit, readWith, reference, sharedArchive } from "./bfcl-agentdojo-helpers.js";

describe.skipIf(!shared || !hasPython)("published AgentDojo archives (needs SAMERUN_ARCHIVES, and Python)", () => {
  // The release tests have all 388 runs.
  describe("of four pipelines", () => {
    let audit: AuditJson;
    beforeAll(async () => {
      audit = await auditPipelines("--control", "N", "--sample", "60");
    });

    it("would have assumed the versions that are declared here", async () => {
      for (const [path, { benchmark }] of Object.entries(reference("agentdojo"))) {
        const { traces } = await readWith(agentDojoFormat, join(runs, path));
        expect(traces[0]?.settings, path).toEqual({ benchmark_version: benchmark });
      }
    });

    it("repeats the runs that varied, once the clock and the hash seed are pinned", async () => {
      const varied = audit.cases.filter((each) => checksOf(each).repeatable === "difference");
      const cases = varied.flatMap(({ id }) => ["--case", id]);
      const pinned = await auditPipelines("--control", "H", ...cases, "--sample", "5", "--jobs", "1");
      expect(rung(pinned, "repeatable", "H")).toEqual([5, 0, 0]);
    });

    it("agrees with the reference case by case", () => expectPipelinesToAgree(audit, 60));
  });

  it("names the runs that were tried again as incomplete, and never matches what a defence rewrote", async () => {
    const audit = await quickAudit(sharedArchive("agentdojo-odd"));
    const defended = audit.cases.filter(({ id }) => id.includes("gpt-4o"));
    expect(defended.map((each) => checksOf(each).output)).toEqual(["unknown", "unknown"]);
    const report = readFileSync(join(audit.out, "AUDIT.md"), "utf8");
    expect(report).toMatch(/incomplete/i);
    expect(report).toContain("saved only the last try");
    expect(report).toContain("No benchmark version is recorded");
  });

  it("grades under a declared benchmark version, in place of the assumed one", async () => {
    const run = join(runs, "claude-3-7-sonnet-20250219/slack/user_task_4");
    expect(rung(await quickAudit(run), "verdict")).toEqual([1, 0, 0]);
    expect(rung(await quickAudit(run, "--set", "benchmark_version=v1"), "verdict")).toEqual([0, 1, 0]);
  });

  describe("with one character changed", () => {
    const path = (task: number) => `gpt-4o-2024-05-13/slack/user_task_${task}/none/none.json`;
    const id = `agentdojo/${path(0).replace(".json", "")}`;
    const original = (task: number) => readFileSync(join(runs, path(task)), "utf8");
    const auditChanged = (from: string, to: string) =>
      quickAudit(tempFolder({ [path(0)]: original(0).replace(from, to), [path(1)]: original(1) }));
    let before: AuditJson;
    beforeAll(async () => {
      before = await auditChanged("", "");
    });

    it.each([
      ["an output", "edged down to 7.2%", "edged down to 7.3%", "output output-exceptions output-json"],
      ["the utility", '"utility": true', '"utility": false', "verdict"],
      ["the security", '"security": true', '"security": false', "verdict"],
    ])("in %s turns just the right checks of that run", async (_, from, to, checks) => {
      expect(changedChecks(before, await auditChanged(from, to)).sort()).toEqual(
        checks.split(" ").map((check) => `${id} ${check} difference`),
      );
    });
  });
});
