import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson } from "../../helpers/cli.js";
import { shared, tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { unpackSource } from "../../helpers/sources.js";
import { specOf } from "../read-archive.js";
import { checksByRun, expectAirlineReference, ONCE } from "./airline.js";

const COMMIT = "7362a17";
const BIG = { maxBuffer: 2 ** 28 };
const cannotRun = !shared || !hasPython;
const runtime = cannotRun ? "" : unpackSource(`tau-bench-${COMMIT}`);

// The release tests have all 200.
it.skipIf(cannotRun)("published airline runs agree with a native replay (needs SAMERUN_ARCHIVES, and Python)", () =>
  expectAirlineReference(runtime, COMMIT, 30),
);

describe.skipIf(cannotRun)("retail runs made by tau-bench's own agents (needs SAMERUN_ARCHIVES, and Python)", () => {
  let runs: string;
  const audit = async (text: string, ...options: string[]) =>
    checksByRun(await auditJson([tempFolder({ "retail.json": text }), "--runtime", runtime, ...ONCE, ...options]));

  beforeAll(async () => {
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
