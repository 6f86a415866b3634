import { beforeAll, describe, expect, it } from "vitest";
import { makeRoot, outputsOf, PAPER_RUNS, SHOWN_LOGIN, stored } from "../benchmarks/appworld/experiments.js";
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
  itGivesThePapersProbeResults(() => out, 2);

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
  describe("under the paper's probes", () => {
    let out: string;

    beforeAll(async () => {
      const root = await makeRoot(PAPER_RUNS);
      ({ out } = await auditJson([outputsOf(root), "--set", `root=${root}`, "--case", "{rebound,tokens}_1"]));
    });

    itGivesThePapersProbeResults(() => out, 2);
  });

  it("pins UUIDs under H and seeds nothing under U, at the task's own time under both", async () => {
    const cells = [SHOWN_LOGIN, "import uuid\nprint(uuid.uuid4())", "print(datetime.datetime.now())"];
    const root = await makeRoot([{ task: "free_1", cells }]);
    const { out } = await auditJson([outputsOf(root), "--set", `root=${root}`, "--control", "H,U"]);
    const { attempts, trace } = stored(out).caseOf("free_1");
    const under = (control: string) => attempts.filter((each) => each.control === control).map((each) => each.evidence);
    const printed = (control: string, step: number) => [
      ...new Set(under(control).map(({ steps }) => steps[step]?.output.trim())),
    ];
    expect(printed("H", 0).map((text) => ({ text }))).toEqual([trace.steps[0]?.output]);
    expect([printed("H", 1).length, printed("U", 1).length]).toEqual([1, 2]);
    // Two tokens are the same text once in 1200 times; two generators are not.
    expect(new Set(under("U").map(({ start }) => start?.rng)).size).toBe(2);
    expect([...printed("H", 2), ...printed("U", 2)]).toEqual(["2023-05-18 12:00:00", "2023-05-18 12:00:00"]);
  });
});
