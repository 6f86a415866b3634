import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { loadProbe } from "../../src/analyses/probe/load-probe.js";
import { loadContract } from "../../src/audit/contracts.js";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { loadControl } from "../../src/core/control.js";
import { storeDamage } from "../../src/core/store/stored-audit.js";
import { readAudit } from "../../src/library/audit.js";
import { sqliteDriver } from "../../src/support/sqlite.js";
import { configured } from "../../src/terminal/flags.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { hasPython, hasSandbox, sandboxFlags } from "../helpers/machine.js";
import { frozen } from "./frozen.js";

const Database = sqliteDriver();

const judged = (output: string, masked: string) => {
  const checks = { output, state: "match", verdict: "match", tests: "match", repeatable: "match" };
  const judgement = { checks, contracts: { "any-receipt": masked } };
  return { N: judgement, tokyo: judgement };
};

const CASES = [
  { id: "same", controls: judged("match", "match") },
  { id: "other-receipt", controls: judged("difference", "match") },
  { id: "lost-output", controls: judged("unknown", "unknown") },
];

describe("files of version 1", () => {
  it("audit as they did: trace, control, contract and samerun.json", async () => {
    const flags = ["--control", "N,control.json", "--contract", "contract.json", ...sandboxFlags];
    expect((await auditJson(["trace.jsonl", ...flags], { cwd: frozen(1) })).cases).toMatchObject(CASES);
  });

  it("are judged, shown and compared as they were: evidence store, findings and baseline", async () => {
    const cwd = frozen(1);
    const evidence = join(cwd, "evidence");
    expect(storeDamage(evidence)).toEqual([]);
    const result = await readAudit(evidence, { contracts: [join(cwd, "contract.json")] });
    expect(result.cases).toMatchObject(CASES);
    expect(JSON.stringify(result.probes)).toContain("next-receipt");
    expect(result.explanations).not.toEqual([]);
    expect((await samerun(["report", "evidence", "--format", "html"], { cwd })).stdout).toContain("other-receipt");
    expect(await samerun(["compare", "baseline.json", "evidence"], { cwd })).toMatchObject({ code: 0 });
  });

  it("load as they did: probe", async () => {
    const folder = frozen(1);
    expect((await loadProbe(join(folder, "probe.json"))).programFor(undefined)).toMatchObject({
      qualify: { contract: "materialized" },
      sides: [{ control: "N" }, { control: join(folder, "control.json") }],
      continuation: [{ tool: "receipt" }],
    });
  });
});

describe("files of version 1 that hold recovered values", () => {
  async function passesThenFails(name: string, tools: string, ...flags: string[]) {
    const cwd = frozen("gate-1");
    const args = ["check", `${name}.jsonl`, "--env", tools, "--baseline", `${name}-baseline.json`, ...flags];
    expect(await samerun(args, { cwd })).toMatchObject({ code: 0 });
    writeFileSync(join(cwd, tools), readFileSync(join(cwd, tools), "utf8").replace(": 3", ": 4"));
    expect(await samerun(args, { cwd })).toMatchObject({ code: 1, stdout: expect.stringContaining("days") });
  }

  it("gate as they did: a baseline of check", () => passesThenFails("desk", "desk.mjs", ...sandboxFlags));

  it.skipIf(!hasPython || !hasSandbox)(
    "gate as they did: sealed draws and a HAR file (needs Python and bubblewrap)",
    () => passesThenFails("parcels", "parcels.py", "--http", "parcels.har"),
  );

  it("are judged as they were: evidence with a derived control and a tape", async () => {
    const [{ controls }] = (await readAudit(join(frozen("gate-1"), "evidence"))).cases;
    expect(controls).toMatchObject({
      N: { checks: { output: "difference" } },
      C: { checks: { output: "difference" } },
      R: { checks: { output: "match", repeatable: "match" }, recovered: { values: 4, renamed: 0 } },
    });
  });
});

describe("a newer version is refused by name", () => {
  function newer(name: string): string {
    const path = join(frozen(1), name);
    writeFileSync(path, readFileSync(path, "utf8").replace(/("(?:version|samerun)": ?)1/g, '$12, "novelty": true'));
    return path;
  }

  it.each([
    ["contract.json", loadContract],
    ["control.json", loadControl],
    ["probe.json", (path) => loadProbe(path)],
    ["samerun.json", (config) => configured({ config })],
  ])("%s", async (name, load) => {
    await expect(load(newer(name))).rejects.toThrow(new RegExp(`${name}: .*newer than this samerun.*upgrade`));
  });

  it("trace.jsonl", async () => {
    const problems = noProblems();
    expect(await readArchives([newer("trace.jsonl")], { problems }).next()).toMatchObject({ done: true });
    expect(problems.unreadable[0]?.message).toMatch(/version 2 of the trace format.*upgrade/);
  });

  it("evidence.sqlite", async () => {
    const evidence = join(frozen(1), "evidence");
    new Database(join(evidence, "evidence.sqlite")).exec("PRAGMA user_version = 2").close();
    await expect(readAudit(evidence)).rejects.toThrow(/evidence.sqlite is .* format 2.*Upgrade/);
  });
});
