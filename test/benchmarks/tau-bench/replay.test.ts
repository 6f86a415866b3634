import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { type AuditJson, auditJson } from "../../helpers/cli.js";
import { shared, tempFolder } from "../../helpers/files.js";
import { specOf } from "../read-archive.js";

const checkout = process.env.SAMERUN_TAU_BENCH ?? "";
const ONCE = ["--control", "N", "--repeat", "1"];
const BIG = { maxBuffer: 2 ** 28 };

/** The package as it was at a commit, leaving the checkout as it is. */
function at(commit: string): string {
  const folder = tempFolder();
  const input = execFileSync("git", ["-C", checkout, "archive", "--prefix=tau_bench/", `${commit}:tau_bench`], BIG);
  execFileSync("tar", ["-x", "-C", folder], { input });
  return folder;
}

function checksByRun({ cases }: AuditJson) {
  return Object.fromEntries(
    cases.map(({ id, controls }) => {
      const { output, state, verdict } = controls.N?.checks ?? {};
      return [id.split("/").slice(-2).join("/"), { output, state, verdict }];
    }),
  );
}

describe.skipIf(!checkout || !shared)(
  "the published airline runs (needs SAMERUN_TAU_BENCH and SAMERUN_ARCHIVES)",
  () => {
    it.each(["7362a17", "59a200c"])("agree case by case with a native replay at %s", async (commit) => {
      const { cases } = JSON.parse(readFileSync(join(shared, "reference/tau-bench.json"), "utf8"));
      const audit = await auditJson([join(shared, "archives/tau-bench"), "--runtime", at(commit), ...ONCE]);
      expect(checksByRun(audit)).toEqual(
        Object.fromEntries(Object.keys(cases).map((key) => [key, cases[key][commit]])),
      );
    });
  },
);

describe.skipIf(!checkout)("retail runs made by tau-bench's own agents (needs SAMERUN_TAU_BENCH)", () => {
  let runtime: string;
  let runs: string;
  const audit = async (text: string, ...options: string[]) =>
    checksByRun(await auditJson([tempFolder({ "retail.json": text }), "--runtime", runtime, ...ONCE, ...options]));

  beforeAll(async () => {
    runtime = at("59a200c");
    const [python = ""] = (await specOf("tau-bench", { settings: {} }, { runtime })).command;
    runs = execFileSync(python, ["-B", join(import.meta.dirname, "make_runs.py"), runtime], BIG).toString();
  });

  it("replay, whether calls are native or written, and a task of another split has no verdict", async () => {
    expect(await audit(runs)).toEqual({
      "0/0": { output: "match", state: "match", verdict: "match" },
      "1/0": { output: "match", state: "match", verdict: "match" },
      "2/0": { output: "match", state: "unknown", verdict: "match" },
      "5/0": { output: "match", state: "unknown", verdict: "match" },
      "7/0": { output: "match", state: "match", verdict: "unknown" },
    });
    expect(await audit(runs, "--case", "**/7/0", "--set", "task_split=dev")).toEqual({
      "7/0": { output: "match", state: "match", verdict: "match" },
    });
  });

  it("differ where a run's last call or its reply is taken out", async () => {
    const [wrote, , replied] = JSON.parse(runs);
    wrote.traj.splice(-4, 2);
    replied.traj.at(-2).content = "Done.";
    expect(await audit(JSON.stringify([wrote, replied]))).toEqual({
      "0/0": { output: "match", state: "difference", verdict: "difference" },
      "2/0": { output: "match", state: "unknown", verdict: "difference" },
    });
  });
});
