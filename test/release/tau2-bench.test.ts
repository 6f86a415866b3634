import { expect, it } from "vitest";
import { archive, expectReference, ONCE } from "../benchmarks/tau2-bench/reference.js";
import { auditJson } from "../helpers/cli.js";
import { shared } from "../helpers/files.js";
import { unpackSource } from "../helpers/sources.js";
import { repairAsInManual } from "../repair/manual.js";

it.skipIf(!shared).each([
  ["b02b509", "file"],
  ["b02b509", "checkout"],
  ["a2c0247", "file"],
  ["a2c0247", "checkout"],
] as const)(
  "all runs agree with the reference at %s, with the %s's tasks (needs SAMERUN_ARCHIVES)",
  async (commit, tasks) => {
    const runtime = unpackSource(`tau2-bench-${commit}`);
    const audit = await auditJson([archive(), "--runtime", runtime, "--set", `tasks=${tasks}`, ...ONCE, "--jobs", "1"]);
    expect(expectReference(audit, commit, tasks)).toBe(130);
    expect(audit.scores).toContainEqual(expect.objectContaining({ runs: 10, replayed: 0, unknown: 10 }));
    if (commit !== "a2c0247" || tasks !== "checkout") return;
    const airline = audit.scores.filter(({ runs }) => runs === 20);
    expect(airline.map(({ archived, replayed }) => [archived, replayed])).toEqual([
      [13, 10],
      [10, 9],
    ]);
  },
);

it.skipIf(!shared)(
  "a failed run is repaired as the manual shows, and the branch replays (needs SAMERUN_ARCHIVES)",
  async () => {
    const options = ["--runtime", unpackSource("tau2-bench-a2c0247"), ...ONCE];
    const { out, cases } = await auditJson([archive("airline-gpt-4.1.json"), "--case", "33bcb5d2*", ...options]);
    expect(cases[0].controls.N.verdict).toEqual({ success: false });
    const { stdout, saved } = await repairAsInManual("airline", out);
    expect(stdout).toMatch(/The user asked: .*It passes\.\n$/s);
    const [branch] = (await auditJson([saved, ...options])).cases;
    expect(branch.controls.N).toMatchObject({ contracts: { observable: "match" }, verdict: { success: true } });
  },
);
