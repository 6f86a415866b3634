import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { auditPipelines, expectPipelinesToAgree } from "../benchmarks/agentdojo-pipelines.js";
import { checksOf, quickAudit, sharedArchive } from "../benchmarks/bfcl-agentdojo-helpers.js";
import { expectReference, expectV3Findings } from "../benchmarks/bfcl-reference.js";
import { specOf } from "../benchmarks/read-archive.js";
import { auditJson, rung } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";

describe.skipIf(!shared || !hasPython)("the whole published archives (needs SAMERUN_ARCHIVES, and Python)", () => {
  it("BFCL v3 gives the same findings twice, under both default controls", async () => {
    const audit = await auditJson([sharedArchive("bfcl/v3")]);
    for (const control of ["N", "C"]) {
      expectV3Findings(audit, control);
      expect(rung(audit, "repeatable", control)).toEqual([600, 0, 0]);
    }
  });

  it("never matches the output of a row without a log, and still grades standard function calls", async () => {
    const audit = await quickAudit(sharedArchive("bfcl/odd"));
    expect(rung(audit, "output")).toEqual([0, 0, 400]);
    expect(rung(audit, "verdict")).toEqual([200, 0, 200]);
    expectReference(audit, "odd");
  });

  it("AgentDojo agrees with the reference, and has runs whose outputs match while their states do not repeat", async () => {
    const audit = await auditPipelines("--control", "N");
    expectPipelinesToAgree(audit, 388);
    expect(rung(audit, "output")).toEqual([305, 83, 0]);
    expect(rung(audit, "verdict")).toEqual([379, 3, 6]);
    const checks = audit.cases.map((each) => checksOf(each));
    expect(checks.filter(({ output, repeatable }) => output === "match" && repeatable !== "match")).toHaveLength(21);
  });

  it("AgentDojo gets more outputs back under R", async () => {
    const audit = await auditPipelines("--control", "N,R");
    console.log(rung(audit, "output"), rung(audit, "output", "R"));
    expect(rung(audit, "output", "R")[0]).toBeGreaterThanOrEqual(340);
  });

  it("every AgentDojo run repeats once the clock and the hash seed are pinned", async () => {
    expect(rung(await auditPipelines("--control", "H"), "repeatable", "H")).toEqual([388, 0, 0]);
  });
});

describe.skipIf(!shared || !hasPython)("other releases of the benchmarks (needs SAMERUN_ARCHIVES, and Python)", () => {
  const dojo = (path: string, release: string) =>
    quickAudit(sharedArchive(`agentdojo/runs/${path}`), "--runtime", `agentdojo==${release}`);

  it.each([
    ["0.1.0", "match"],
    ["0.1.3", "match"],
    ["0.1.20", "difference"],
    ["0.1.34", "difference"],
  ])("agentdojo %s gives a %s on a task whose checker was loosened in place", async (release, verdict) => {
    const audit = await dojo("gpt-4o-2024-05-13/banking/user_task_13", release);
    expect(checksOf(audit.cases[0])).toMatchObject({ output: "match", verdict });
  });

  it("replays the steps of a benchmark version that the release lacks, and gives no verdict", async () => {
    const audit = await dojo("meta-llama_Llama-3.3-70B-Instruct/slack/user_task_0", "0.1.3");
    expect(checksOf(audit.cases[0])).toMatchObject({ output: "match", verdict: "unknown" });
  });

  it.each([
    ["2025.9.29", [16, 0, 0]],
    ["2026.3.23", [12, 4, 0]],
  ])("bfcl-eval %s gives %j on the v4 archive", async (release, counts) => {
    const audit = await quickAudit(sharedArchive("bfcl/v4"), "--runtime", `bfcl-eval==${release}`);
    expect(rung(audit, "materialized")).toEqual(counts);
  });

  it("runs a checkout of BFCL in place of the pinned release", async () => {
    const spec = await specOf("bfcl", { settings: {} }, { runtime: "bfcl-eval==2025.9.29" });
    const installed = spec.readable.find((folder) => folder.endsWith("site-packages")) ?? "";
    const checkout = tempFolder();
    const target = join(checkout, "berkeley-function-call-leaderboard/bfcl_eval");
    cpSync(join(installed, "bfcl_eval"), target, { recursive: true });
    expect(rung(await quickAudit(sharedArchive("bfcl/v4"), "--runtime", checkout), "materialized")).toEqual([16, 0, 0]);
  });
});
