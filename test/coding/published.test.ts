import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { auditRuns, casesOf, coding, ONCE, publishedTrees } from "./support.js";

/** As in the reference, the system's own Python, which has none of the runs' packages. */
const BARE = existsSync("/usr/bin/python3") ? ["--python", "/usr/bin/python3"] : [];

const isReady = shared && hasPython && hasSandbox;

describe.skipIf(!isReady)("published mini-swe-agent runs (needs SAMERUN_ARCHIVES, Python and bubblewrap)", () => {
  const folder = join(coding, "mini-swe-agent-1");
  let trees: ReturnType<typeof publishedTrees>;
  beforeAll(() => {
    trees = publishedTrees();
  }, 120_000);

  it("reproduce their patches from the bare commit, with about as many equal steps as the reference", async () => {
    const names = Object.keys(trees.commits);
    const tasks = Object.fromEntries(names.map((name) => [name, { commit: trees.commits[name] }]));
    const tasksFile = join(tempFolder({ "tasks.json": JSON.stringify(tasks) }), "tasks.json");
    const selected = [...names.flatMap((name) => ["--case", name]), ...BARE];
    const cases = casesOf(
      await auditJson([
        folder,
        ...selected,
        "--repo",
        trees.repo,
        "--tasks",
        tasksFile,
        "--set",
        "blob_id_length=8",
        ...ONCE,
      ]),
    );
    const { runs } = JSON.parse(readFileSync(join(shared, "reference/coding.json"), "utf8"));
    expect(Object.keys(cases)).toHaveLength(5);
    for (const [name, { checks, steps }] of Object.entries(cases)) {
      const { bare } = runs.find(({ run }) => run === name);
      expect([name, checks.patch, steps.length]).toEqual([name, "match", bare.steps]);
      expect(steps.filter((step) => step === "match").length, name).toBeGreaterThanOrEqual(bare.equal_steps - 2);
    }
  }, 300_000);

  it("differ in patch with an edited submission, or without their editing command", async () => {
    const text = readFileSync(join(folder, "pallets__flask-5014.traj.json"), "utf8");
    const [edited, shortened] = ["edited", "shortened"].map((instance_id) => ({ ...JSON.parse(text), instance_id }));
    edited.info.submission = edited.info.submission.replace("may not be empty", "must not be empty");
    const isEdit = ({ role, content }) => role === "assistant" && /```bash.*may not be empty.*```/s.test(content);
    shortened.messages.splice(shortened.messages.findIndex(isEdit), 2);
    const runs = { edited: JSON.stringify(edited), shortened: JSON.stringify(shortened) };
    const cases = await auditRuns(runs, "--repo", trees.repo, ...BARE);
    expect([cases.edited.checks.patch, cases.shortened.checks.patch]).toEqual(["difference", "difference"]);
  }, 300_000);

  it("are not repeatable where they print and store what varies", async () => {
    const audit = await auditJson([join(coding, "mini-swe-agent-2/volatile.traj.json")]);
    expect(casesOf(audit).volatile.controls).toEqual(["C", "N"]);
    expect(casesOf(audit).volatile.checks).toMatchObject({ patch: "match", repeatable: "difference" });
  });
});
