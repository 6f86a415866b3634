import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { pythonForScript } from "../helpers/python.js";
import { casesOf, commitAll, git, MARKER, ONCE, SUBMIT } from "./support.js";

const PACKAGES =
  "mini-swe-agent==2.4.6 pydantic==2.9.2 pydantic-core==2.23.4 annotated-types==0.7.0 typing-extensions==4.12.2 " +
  "jinja2==3.1.4 markupsafe==2.1.5 python-dotenv==1.0.1 platformdirs==4.3.6 rich==13.9.4 pygments==2.18.0 " +
  "markdown-it-py==3.0.0 mdurl==0.1.2";

const MENDING = [
  ["cat sum.sh; git log --format=%s; pwd"],
  ["sed -i 's/ - / + /' sum.sh", "sh sum.sh; echo $GREETING >&2; exit 3"],
  ["cd / && export LOST=1", "echo lost=$LOST; printf 'caf\\303\\251 \\377 a\\r\\nb\\rc\\n'; seq 4000"],
  ["echo note > 'a nöte.txt'; git mv old.txt new.txt"],
  [SUBMIT],
];

describe.skipIf(!hasPython || !hasSandbox)("runs of the real mini-swe-agent 2 (needs Python and bubblewrap)", () => {
  const runs = tempFolder();
  const repo = tempFolder({ "sum.sh": "echo $((4 - 2))\n", "old.txt": "old\n" });
  const file = (name: string) => join(runs, `${name}.traj.json`);
  let start: string;
  let audit: Awaited<ReturnType<typeof auditJson>>;

  beforeAll(async () => {
    start = commitAll(repo);
    const clone = () => {
      const folder = tempFolder();
      git(folder, "clone", "-q", repo, ".");
      return folder;
    };
    const recordings = [
      ...["text", "tools", "responses"].map((style) => ({ name: style, style, turns: MENDING })),
      { name: "slow", timeout: 2, turns: [["echo started; sleep 9"], [`echo ${MARKER}; echo done`]] },
      { name: "volatile", turns: [["date +%s%N > stamp.txt"], ["rm stamp.txt"], [`echo ${MARKER}`]] },
      { name: "crowded", turns: [["echo 1 > one.txt", SUBMIT, "echo 2 > two.txt"]] },
    ].map(({ name, ...run }) => ({ style: "tools", cwd: clone(), file: file(name), ...run }));
    const python = await pythonForScript(PACKAGES.split(" "));
    const env = { PATH: process.env.PATH, HOME: tempFolder(), LANG: "C.UTF-8", PYTHONWARNINGS: "ignore" };
    execFileSync(python, [join(import.meta.dirname, "record.py"), JSON.stringify(recordings)], { env });
    writeFileSync(join(repo, "sum.sh"), "echo later\n");
    commitAll(repo);
    const test = ["--test-command", "test $(sh sum.sh) = 6"];
    audit = await auditJson([runs, "--repo", repo, "--commit", start, "--control", "N", ...test]);
  }, 300_000);

  it.each(["text", "tools", "responses", "slow"])("match in every check: %s", (name) => {
    const all = { output: "match", "exit-codes": "match", patch: "match", repeatable: "match" };
    expect(casesOf(audit)[name].checks).toMatchObject(all);
  });

  it("are not repeatable where a file that is later removed holds the time", () => {
    expect(casesOf(audit).volatile.checks).toMatchObject({ output: "match", patch: "match", repeatable: "difference" });
  });

  it("end at a submission in the middle of a turn, whose other results are lost", () => {
    const { checks, steps } = casesOf(audit).crowded;
    expect(steps).toEqual(["the archive has no result of this command", "match"]);
    expect(checks).toMatchObject({ patch: "match", "exit-codes": "unknown" });
  });

  it("leave the user's repository as it was", () => {
    expect(git(repo, "status", "--porcelain", "--ignored")).toBe("");
    expect(git(repo, "fsck", "--unreachable", "--no-progress")).toBe("");
  });

  it("show which step wrote each file", async () => {
    const { stdout } = await samerun(["show", audit.out, "tools"]);
    expect(stdout).toMatch(/sum\.sh\W+2\s+a nöte\.txt\W+6\s/);
    expect(stdout).toMatch(/old\.txt\W+6 \(removed\)/);
  });

  it("give a prompt in the tree as it was after a step, where the test command is the verdict", async () => {
    const input = "cat sum.sh\n.verdict\n.next\n.verdict\n";
    const { stdout } = await samerun(["shell", audit.out, "tools", "--at", "1"], { input });
    expect(stdout).toMatch(/faithful: 1 step.*echo \$\(\(4 - 2\)\).*"success": false.*sed -i.*"success": true/s);
  });

  it("find their starting commit, label it as assumed, and say that the tests did not run", async () => {
    const found = await auditJson([file("text"), "--repo", repo, ...ONCE]);
    expect(casesOf(found).text.checks).toMatchObject({ output: "match", patch: "match" });
    expect(casesOf(found).text.assumed).toContain(`the starting commit is ${start.slice(0, 12)}`);
    const report = readFileSync(join(found.out, "AUDIT.md"), "utf8");
    expect(report).toMatch(
      /match(es)?: same patch.*Their outputs, counted apart: \d+ the same.*use the contract `patch`/s,
    );
    expect(report).toContain("An equal patch proves nothing about the tests");
  });

  it("take their commit from --tasks, also after they were imported", async () => {
    const folder = tempFolder({ "tasks.json": JSON.stringify({ text: { base_commit: start } }) });
    expect((await samerun(["import", file("text"), "--out", join(folder, "traces")])).code).toBe(0);
    const flags = ["--repo", repo, "--tasks", join(folder, "tasks.json"), ...ONCE];
    const { text } = casesOf(await auditJson([join(folder, "traces"), ...flags]));
    expect(text.checks).toMatchObject({ output: "match", "exit-codes": "match", patch: "match" });
    expect(text.assumed).not.toContain("commit");
  });

  it.each([
    ["a commit without the old blobs", () => ["--repo", repo, "--commit", "HEAD"], /does not hold sum\.sh/],
    ["no repository", () => [], /--repo DIR/],
    ["no sandbox", () => ["--repo", repo, "--no-sandbox"], /only in the sandbox.*Leave out --no-sandbox/],
    ["a network", () => ["--repo", repo, "--allow-network"], /no network.*Leave out --allow-network/],
    ["a folder of the system", () => ["--repo", repo, "--set", "cwd=/usr"], /--set cwd=PATH/],
  ])("are refused before anything runs, given %s", async (_, flags, message) => {
    const { code, stderr } = await samerun(["audit", file("text"), ...flags()]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
  });
});
