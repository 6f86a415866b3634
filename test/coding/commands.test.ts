import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { auditRuns, casesOf, commitAll, git, MARKER, ONCE, SUBMIT, trajectory } from "./support.js";

const SUBMIT_FILE = `echo ${MARKER}; cat result.txt`;
const matching = (pattern: RegExp) => expect.stringMatching(pattern);

function isRunning(word: string): boolean {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(word);
    } catch {
      return false;
    }
  });
}

describe.skipIf(!hasPython || !hasSandbox)("archived commands (needs Python and bubblewrap)", () => {
  it("leave nothing behind, and cost only their own run", async () => {
    const [outside, repo] = [tempFolder(), tempFolder({ "kept.txt": "kept\n" })];
    const seconds = `40.${process.pid}`;
    const cases = await auditRuns(
      {
        "1-writes": trajectory([
          [`mkdir -p ${outside} ${repo} && touch ${outside}/left ${repo}/left ~/left left && rm kept.txt`],
          ["touch /samerun-start/left"],
        ]),
        "2-daemon": trajectory([[`setsid sleep ${seconds} > /dev/null 2>&1 & echo $! > pid`], ["kill -0 $(cat pid)"]]),
        "3-endless": trajectory([[`sleep ${seconds}`], ["echo on", "on\n"]], undefined, { timeout: 1 }),
        "4-disk": trajectory([["head -c 3000000 /dev/zero > large"]]),
        "5-processes": trajectory([[`for each in $(seq 520); do sleep ${seconds} & done`]]),
        "6-later": trajectory([[`ls -A . && test ! -e ~/left && test ! -e ${outside}`, "kept.txt\n"]]),
      },
      ...["--repo", repo, "--limit", "folder=2", "--jobs", "1"],
    );
    expect(cases["1-writes"].steps).toEqual(["match", matching(/write outside the tree/)]);
    expect(cases["2-daemon"].checks["exit-codes"]).toBe("match");
    expect(cases["3-endless"].steps).toEqual([matching(/needed more time/), "match"]);
    expect(cases["4-disk"].endedBy).toMatch(/filled \/testbed, at the cap of 2 MiB/);
    expect(cases["5-processes"].endedBy).toMatch(/over 512 processes/);
    expect(cases["6-later"].checks).toMatchObject({ output: "match", "exit-codes": "match" });
    expect([readdirSync(outside), readdirSync(repo), isRunning(seconds)]).toEqual([[], ["kept.txt"], false]);
  }, 120_000);

  it("end at the user's caps on memory", async () => {
    const run = trajectory([["python3 -c 'import time; held = b\"x\" * 120_000_000; time.sleep(20)'"]]);
    expect((await auditRuns({ run }, "--memory", "100")).run.endedBy).toMatch(/over 100 MiB/);
  });

  it("are unknown where they lacked something, and differ where the original lacked it too", async () => {
    let connections = 0;
    const server = createServer(() => connections++).listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    const cases = await auditRuns({
      lacking: trajectory(
        [
          [`echo > /dev/tcp/127.0.0.1/${port}`],
          ["python3 -c 'import absent_package'"],
          ["absent-program", "formatted\n"],
          ["absent-program", "bash: absent-program: command not found\nformatted\n", 127],
          ["echo done > result.txt"],
          [SUBMIT_FILE],
        ],
        "done\n",
      ),
      wrong: trajectory([["exit 2", "", 1], ["echo done > result.txt"], [SUBMIT_FILE]], "undone\n"),
      killed: trajectory([["sleep 20; echo done > result.txt"], [SUBMIT_FILE]], "done\n", { timeout: 1 }),
      unsubmitted: trajectory([[`echo ${MARKER}; exit 1`]], ""),
    }).finally(() => server.close());
    const missing = matching(/missing package or program/);
    expect(cases.lacking.steps).toEqual([matching(/the network/), missing, missing, "difference", "match", "match"]);
    expect(cases.lacking.checks).toMatchObject({ patch: "match", "exit-codes": "unknown" });
    expect(connections).toBe(0);
    expect(cases.wrong.checks).toMatchObject({ patch: "difference", "exit-codes": "difference" });
    expect(cases.killed.checks).toMatchObject({ patch: "unknown", "exit-codes": "unknown", output: "unknown" });
    expect(cases.unsubmitted.checks.patch).toBe("difference");
  }, 120_000);

  it("are unknown where they differ on a commit that is only one of those with the patch's old blobs", async () => {
    const repo = tempFolder({ "a.txt": "old\n", "version.txt": "1\n" });
    const first = commitAll(repo);
    writeFileSync(join(repo, "version.txt"), "2\n");
    commitAll(repo);
    writeFileSync(join(repo, "a.txt"), "new\n");
    const patch = `${git(repo, "diff")}\n`;
    commitAll(repo);
    const run = trajectory([["cat version.txt", "1"], ["echo new > a.txt"], [SUBMIT]], patch);
    const { steps, checks } = (await auditRuns({ run }, "--repo", repo)).run;
    expect([steps[0], checks.patch]).toEqual([matching(/declare it with --commit/), "match"]);
    expect((await auditRuns({ run }, "--repo", repo, "--commit", first)).run.checks.output).toBe("match");
  });

  it("run on the interpreter of --python, whose imports of the checkout reach the copy", async () => {
    const repo = tempFolder({ "src/shop.py": "PRICE = 1\n", ".gitignore": ".venv\n" });
    commitAll(repo);
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: repo });
    const [version] = readdirSync(join(repo, ".venv/lib"));
    writeFileSync(join(repo, ".venv/lib", version, "site-packages/shop.pth"), `${repo}/src\n`);
    const mend = (cwd: string) =>
      trajectory([["echo PRICE = 22 > src/shop.py; python -c 'import shop; print(shop.PRICE)'", "22"]], undefined, {
        cwd,
      });
    const flags = ["--repo", repo, "--python", join(repo, ".venv")];
    const cases = await auditRuns({ elsewhere: mend("/testbed"), inPlace: mend(repo) }, ...flags);
    expect([cases.elsewhere.steps, cases.inPlace.steps]).toEqual([["match"], ["match"]]);
    expect(readFileSync(join(repo, "src/shop.py"), "utf8")).toBe("PRICE = 1\n");
    expect(existsSync(join(repo, "src/__pycache__"))).toBe(false);
  });

  it("come from any log with --shell-tool, in which another tool's call is a gap", async () => {
    const chat = (id: string, calls: [string, object, string][]) => ({
      id,
      messages: calls.flatMap(([name, values, content], at) => [
        { role: "assistant", tool_calls: [{ id: `c${at}`, function: { name, arguments: JSON.stringify(values) } }] },
        { role: "tool", tool_call_id: `c${at}`, content },
      ]),
    });
    const log = jsonLines([
      chat("same", [
        ["run", { command: "echo 1 >> a.txt" }, ""],
        ["run", { cmd: ["sh", "-c", "cat a.txt"] }, "0\n1"],
      ]),
      chat("other", [["run", { command: "cat a.txt" }, "2"]]),
      chat("gap", [
        ["edit", { path: "a.txt" }, "ok"],
        ["run", { command: "cat a.txt" }, "2"],
      ]),
    ]);
    const flags = ["--shell-tool", "run", "--repo", tempFolder({ "a.txt": "0\n" }), ...ONCE];
    const { same, other, gap } = casesOf(await auditJson([tempFolder({ "log.jsonl": log }), ...flags]));
    expect([same, other, gap].map(({ checks }) => checks.output)).toEqual(["match", "difference", "unknown"]);
    expect(same.checks).toMatchObject({ patch: "unknown", "exit-codes": "unknown" });
  });
});
