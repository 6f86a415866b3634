import { beforeAll, describe, expect, it } from "vitest";
import { makeRoot, outputsOf, PAPER_RUNS, stored } from "../benchmarks/appworld/experiments.js";
import { itGivesThePapersPatterns, itGivesThePapersProbeResults } from "../benchmarks/appworld/paper.js";
import { auditJson } from "../helpers/cli.js";

describe("AppWorld 0.1.0, the paper's release", () => {
  let root: string;
  let out: string;

  beforeAll(async () => {
    root = await makeRoot(PAPER_RUNS, "0.1.0");
    ({ out } = await auditJson([outputsOf(root), "--set", `root=${root}`]));
  });

  it("is chosen by the runs' version files", () => {
    expect(stored(out).caseOf("tokens_1").attempts[0]?.evidence.runtime?.name).toBe("appworld==0.1.0");
  });

  itGivesThePapersPatterns(() => out);
  itGivesThePapersProbeResults(() => out);

  it.each(["appworld==0.1.0", "appworld==0.1.2", "appworld==0.1.3.post1"])(
    "replays with --runtime %s",
    async (name) => {
      const options = ["--set", `root=${root}`, "--runtime", name, "--control", "C", "--repeat", "1"];
      const { caseOf, failing } = stored((await auditJson([outputsOf(root), ...options])).out);
      expect(caseOf("reset_1").attempts[0]?.evidence.runtime?.name).toBe(name);
      for (const { task } of PAPER_RUNS) expect(Object.keys(failing(task, "C"))).toEqual(["repeatable"]);
    },
  );
});

describe("AppWorld's default release", () => {
  let out: string;

  beforeAll(async () => {
    const root = await makeRoot(PAPER_RUNS);
    ({ out } = await auditJson([outputsOf(root), "--set", `root=${root}`, "--case", "{rebound,tokens}_1"]));
  });

  itGivesThePapersProbeResults(() => out);
});
