import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, describe, expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";

const traces = join(projectRoot, "traces");

function contents(folder: string) {
  const names = readdirSync(folder).filter((name) => name.endsWith(".jsonl"));
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "utf8")]));
}

function storedCases(out: string) {
  const audit = StoredAudit.open(out);
  const cases = [...audit.cases()];
  audit.close();
  return cases;
}

it("traces/ is exactly what `npm run traces` records", async () => {
  const folder = tempFolder();
  await promisify(execFile)(
    process.execPath,
    ["--import", "tsx", join(projectRoot, "scripts/sample-traces/main.ts"), folder],
    { cwd: projectRoot },
  );
  expect(contents(traces)).toEqual(contents(folder));
});

describe("an audit of traces/", () => {
  let audit: AuditJson & { out: string };
  beforeAll(async () => {
    audit = await auditJson([traces, "--repeat", "1"]);
  });

  type Side = AuditJson["cases"][number]["controls"][string];
  const idsWhere = (test: (n: Side, c: Side) => boolean) =>
    audit.cases.filter(({ controls }) => test(controls.N as Side, controls.C as Side)).map(({ id }) => id);

  it("has at least 60 synthetic runs in 20 families, with successes and failures", () => {
    const all = storedCases(audit.out).map(({ trace }) => trace);
    expect(all.length).toBeGreaterThanOrEqual(60);
    expect(new Set(all.map(({ family }) => family)).size).toBeGreaterThanOrEqual(20);
    expect(new Set(all.map(({ archived }) => archived.verdict?.success))).toEqual(new Set([true, false]));
    expect(all.every(({ synthetic }) => synthetic)).toBe(true);
  });

  it("shows each effect", () => {
    const admitted = (side: Side) => side.contracts.primary === "match";
    expect(idsWhere((n, c) => admitted(n) && admitted(c))).toContain("copy-playlist-1");
    expect(idsWhere((n, c) => n.checks.output === "difference" && admitted(c))).toContain("pay-and-text-1");
    expect(idsWhere((n, c) => admitted(n) && !admitted(c))).toEqual([]);
    expect(idsWhere((n) => n.contracts.observable === "match" && n.checks.state === "difference")).toEqual([
      "recover-music-1",
      "recover-music-2",
      "recover-payments-1",
      "recover-payments-2",
      "recover-payments-3",
    ]);
    expect(idsWhere((_, c) => !admitted(c) && c.contracts["exception-normalized"] === "match")).toEqual([
      "delete-contact-3",
      "like-artist-2",
    ]);
    expect(idsWhere((_, c) => c.contracts.primary === "unknown")).toEqual(["timed-playlist-3"]);
  });

  it("attributes each draw to its line, and finds the state unchanged by the oracle", () => {
    const evidence = storedCases(audit.out).flatMap(({ attempts }) => attempts.map((attempt) => attempt.evidence));
    const reads = evidence.flatMap(({ start, steps }) => [start, ...steps].flatMap((usage) => usage?.reads ?? []));
    const lines = readFileSync(join(projectRoot, "dist/plugins/world/credentials.js"), "utf8").split("\n");
    const places = [...new Set(reads.map(({ where }) => where))];
    expect(places).toHaveLength(2);
    for (const place of places)
      expect(lines[Number(place.replace("credentials.js:", "")) - 1]).toContain("Math.random");
    const complete = evidence.filter(({ ending }) => ending === "complete");
    expect(complete.map(({ oracleChanged }) => oracleChanged)).toEqual(complete.map(() => []));
  });

  it("observes in a shared thread what a new process for each attempt does, in another order", async () => {
    const files = ["recover-music", "pay", "copy-playlist"].map((family) => join(traces, `${family}.jsonl`));
    const fresh = storedCases((await auditJson([...files, "--repeat", "1", "--control", "N", "--fresh"])).out);
    const shared = new Map(storedCases(audit.out).map(({ trace, attempts }) => [trace.id, attempts]));
    expect(fresh).toHaveLength(9);
    for (const { trace, attempts } of fresh) {
      const twin = shared.get(trace.id)?.find(({ control }) => control === "N");
      expect({ ...attempts[0]?.evidence, seconds: 0 }).toEqual({ ...twin?.evidence, seconds: 0 });
    }
  });

  it("admits the other three runs under C once their harness's settings are declared", async () => {
    const cases = ["delete-contact-3", "like-artist-2", "timed-playlist-3"].flatMap((id) => ["--case", id]);
    const settings = ["--set", "error_renderer=older", "--set", "instruction_budget=50000000"];
    const mended = await auditJson([traces, ...cases, ...settings, "--control", "C", "--repeat", "1"]);
    expect(mended.cases.map(({ controls }) => controls.C?.contracts.primary)).toEqual(["match", "match", "match"]);
  });
});
