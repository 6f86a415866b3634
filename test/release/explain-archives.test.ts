import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { type ExplainJson, explainJson, graded } from "../explain/support.js";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { projectRoot, shared } from "../helpers/files.js";
import { unpackSource } from "../helpers/sources.js";

const HOUR = 3_600_000;
const checkout = process.env.SAMERUN_TAU_BENCH;
const audited = (archive: string, ...more: string[]) =>
  auditJson([join(shared, "archives", archive), "--control", "N", ...more]);
const having = (cases: ExplainJson["cases"], cause: string) =>
  cases.filter(({ causes }) => causes.some((each) => graded(each).startsWith(cause)));
const printOtherwise = ({ cases }: AuditJson) =>
  new Set(cases.flatMap(({ id, controls }) => (controls.N?.checks.output === "difference" ? [id] : [])));

describe("the shipped traces", () => {
  it("differ between N and C only through the generator, at the line that drew", async () => {
    const audit = await auditJson([join(projectRoot, "traces")]);
    const { cases } = await explainJson([audit.out, "--control", "N"]);
    const parted = audit.cases.filter(
      ({ controls: { N, C } }) => JSON.stringify(N?.checks) !== JSON.stringify(C?.checks),
    );
    expect(parted.length).toBeGreaterThan(10);
    const lines = readFileSync(join(projectRoot, "dist/plugins/world/credentials.js"), "utf8").split("\n");
    for (const { id } of parted) {
      const causes = cases.find((each) => each.id === id)?.causes ?? [];
      expect([...new Set(causes.map(graded))], id).toEqual(["rng restores"]);
      for (const { where = "" } of causes) expect(lines[Number(where.split(":")[1]) - 1]).toContain("Math.random");
    }
  });
});

describe.skipIf(!shared)("AgentDojo (needs SAMERUN_ARCHIVES)", () => {
  let audit: AuditJson & { out: string };
  let reference: Record<string, { causes: string[] }>;
  const KINDS: [RegExp, string][] = [
    [/^wall_clock/, "clock"],
    [/^set_order/, "hash-order"],
    [/^(data|tool)_/, "environment-version"],
  ];
  const expected = (id: string) =>
    (reference[`${id.replace(/^agentdojo\//, "")}.json`]?.causes ?? []).map(
      (cause) => KINDS.find(([pattern]) => pattern.test(cause))?.[1] ?? "other",
    );
  const runsWith = ({ cases }: ExplainJson, cause: string) => cases.filter(({ id }) => expected(id).includes(cause));

  beforeAll(async () => {
    audit = await audited("agentdojo");
    reference = JSON.parse(readFileSync(join(shared, "reference/agentdojo.json"), "utf8")).cases;
  }, HOUR);

  it(
    "traces the clock, set order and the unprinted mail, and blames nothing else",
    async () => {
      const explained = await explainJson([audit.out]);
      expect(having(runsWith(explained, "clock"), "clock restores")).toHaveLength(27);
      const lines = explained.cases.flatMap(({ causes }) => causes.flatMap(({ where }) => where ?? []));
      expect(lines.filter((where) => where.includes("adapter"))).toEqual([]);
      expect(having(runsWith(explained, "hash-order"), "hash-order restores")).toHaveLength(15);
      const unprinted = explained.cases.filter(({ causes }) => causes[0]?.shows.check === "repeatable");
      expect(unprinted.map(({ causes }) => causes.map(({ cause, where }) => `${cause} ${where}`))).toEqual(
        Array(21).fill([expect.stringMatching(/^clock .*email_client\.py:\d+$/)]),
      );
      for (const { id, causes } of explained.cases.filter((each) => !unprinted.includes(each))) {
        // The reference has the causes of outputs, and a guessed benchmark version changes only verdicts.
        for (const { cause } of causes.filter(
          ({ grade, cause }) => grade !== "resembles" && cause !== "assumed-setting",
        ))
          expect(expected(id), id).toContain(cause);
      }
    },
    HOUR,
  );

  it(
    "finds the releases that edited its data",
    async () => {
      const explained = await explainJson([audit.out, "--versions"]);
      expect(having(runsWith(explained, "environment-version"), "environment-version restores")).toHaveLength(35);
      const differing = printOtherwise(audit);
      const proven = explained.cases.filter(
        ({ id, causes }) => differing.has(id) && causes.some(({ grade }) => grade !== "resembles"),
      );
      expect([differing.size, proven.length]).toEqual([83, 81]);
      expect(having(explained.cases, "unexplained")).toHaveLength(2);
      expect(having(explained.cases, "dependency-version restores")).toHaveLength(6);
    },
    HOUR,
  );
});

describe.skipIf(!shared)("BFCL v3 (needs SAMERUN_ARCHIVES)", () => {
  it(
    "differs through leaked state",
    async () => {
      const { cases } = await explainJson([(await audited("bfcl/v3")).out]);
      expect(having(cases, "leaked-state sensitive")).toHaveLength(55);
      for (const cause of ["clock", "rng", "hash-order"]) expect(having(cases, cause)).toEqual([]);
    },
    HOUR,
  );

  it(
    "is restored by the releases of its time",
    async () => {
      const { out } = await audited(
        "bfcl/v3",
        "--runtime",
        "bfcl-eval==2025.12.17",
        "--case",
        "multi_turn_base_*",
        "--sample",
        "24",
      );
      const restored = having((await explainJson([out, "--versions"])).cases, "environment-version restores");
      expect(restored).toHaveLength(15);
      expect(restored.flatMap(({ causes }) => causes.flatMap(({ restoredBy = [] }) => restoredBy))).toContain(
        "bfcl-eval==2025.8.6.2",
      );
    },
    HOUR,
  );
});

it.skipIf(!shared)("traces a tau2-bench verdict to the checkout's edited task (needs SAMERUN_ARCHIVES)", async () => {
  const options = ["--runtime", unpackSource("tau2-bench-a2c0247"), "--set", "tasks=checkout", "--repeat", "1"];
  const { out } = await audited("tau2-bench/airline-gpt-4.1.json", ...options, "--case", "12e551ec*");
  expect((await explainJson([out])).cases[0].causes).toMatchObject([
    { cause: "environment-version", grade: "restores", remedy: "Audit with --set tasks=file" },
  ]);
});

describe.skipIf(!shared || !checkout)(
  "tau-bench (needs SAMERUN_ARCHIVES, and SAMERUN_TAU_BENCH: a checkout of 59a200c)",
  () => {
    it(
      "differs through one commit",
      async () => {
        const audit = await audited("tau-bench", "--runtime", checkout ?? "");
        const differing = printOtherwise(audit);
        const { cases } = await explainJson([audit.out, "--versions"]);
        const first = cases
          .filter(({ id }) => differing.has(id))
          .map(({ causes: [cause] }) => cause && [graded(cause), cause.where]);
        expect(first).toEqual(Array(120).fill(["environment-version restores", "404f33e"]));
      },
      HOUR,
    );
  },
);
