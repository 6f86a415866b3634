import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { sha256OfFolder } from "../../src/report/verify.js";
import { type CliResult, samerun } from "../helpers/cli.js";
import { jsonLines, projectRoot, tempFolder } from "../helpers/files.js";
import { hasPython, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

describe("the audit of traces/", () => {
  const out = join(tempFolder(), "audit");
  let audit: CliResult;
  beforeAll(async () => {
    audit = await samerun(["audit", "traces", "--out", out], { cwd: projectRoot });
  });

  it("is the top-level AUDIT.md (vitest -u rewrites it)", async () => {
    const { stdout } = await samerun(["report", out, "--portable"]);
    await expect(stdout).toMatchFileSnapshot(join(projectRoot, "AUDIT.md"));
    expect(stdout).toContain("synthetic runs");
    expect(stdout).not.toContain(process.versions.node);
  });

  it("opens with the answer in one screen, and a command that works", async () => {
    expect(audit.code).toBe(0);
    expect(audit.stdout.split("\n").indexOf("Ladder")).toBeLessThanOrEqual(25);
    expect(audit.stdout).toMatch(/^69 synthetic runs.* 44 +replay exactly.* complete +\d.*\n +primary /s);
    const [, next] = /samerun (show .*)/.exec(audit.stdout);
    expect(await samerun(next.split(" "))).toMatchObject({ code: 0, stdout: expect.stringContaining("difference") });
  });

  it.each([
    ["AUDIT.md", "md"],
    ["report.html", "html"],
  ])("writes the %s that report prints, with no token in it", async (file, format) => {
    const { stdout } = await samerun(["report", out, "--format", format]);
    expect(stdout === readFileSync(join(out, file), "utf8")).toBe(true);
    expect(/eyJhbGci|owner-\w+-pass/.test(stdout)).toBe(false);
  });

  it("shows a case's words and rows that differ, in colour if asked", async () => {
    const plain = await samerun(["show", out, "recover-music-3"]);
    expect(plain.stdout).toMatch(/archive: +\[-\d{6}-\]\n +replay N: \{\+\d{6}\+\}/);
    expect(plain.stdout).toMatch(/mail.messages: 1 changed, 0 deleted, 0 inserted[\s\S]*\{"id":9\} +body/);
    const coloured = await samerun(["show", out, "recover-music-3", "--step", "4"], {
      env: { NO_COLOR: "", FORCE_COLOR: "1" },
    });
    expect(coloured.stdout).toContain("\u001b[31m\u001b[7m");
    expect(coloured.stdout).not.toContain("Step 3");
    expect((await samerun(["show", out, "recover-music-3", "--control", "C"])).stdout).not.toContain("difference");
  });

  it.each([[[]], [["--redact"]]])("gives no row to what the archive never kept, with %j", async (flags) => {
    const { stdout } = await samerun(["show", out, "recover-music-3", ...flags]);
    expect(stdout).toMatch(/The archive holds no .* to compare/);
    expect(stdout).not.toMatch(/^ +decode +unknown/m);
  });

  it.each([
    [["nobody"], /matches no run/],
    [["recover-music-3", "--step", "99"], /no step 99/],
  ])("refuses to show %j", async (args, message) => {
    expect(await samerun(["show", out, ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
  });
});

describe("an audit of one's own environment", () => {
  const cwd = tempFolder({
    "shop.mjs": 'export class Environment { call() { return "replayed-text"; } }',
    "chats.jsonl": jsonLines([chat("one", [["look", "archived-text"]])]),
    "mine.json": '{"name":"mine","checks":["output"],"masks":[{"name":"word","pattern":"\\\\w+-text"}]}',
  });
  let audit: CliResult;
  beforeAll(async () => {
    const options = [
      "--env",
      "shop.mjs",
      "--control",
      "N",
      "--repeat",
      "1",
      "--contract",
      "mine.json",
      "--redact",
      "--json",
    ];
    audit = await samerun(["audit", "chats.jsonl", ...options, ...sandboxFlags], { cwd });
  });

  it("writes redacted reports, and keeps its contract for later ones", async () => {
    for (const file of ["AUDIT.md", "report.html"]) {
      expect(readFileSync(join(cwd, "audit", file), "utf8").includes("archived-text")).toBe(false);
    }
    expect((await samerun(["report", "audit", "--json", "--redact"], { cwd })).stdout).toBe(audit.stdout);
    expect(JSON.parse(audit.stdout).masks).toMatchObject([{ contract: "mine", name: "word", fired: 2 }]);
  });

  it("verifies, from any folder", async () => {
    expect(await samerun(["verify", join(cwd, "audit")])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 input and 1 source"),
    });
  });

  it("fails to verify with one byte of the evidence changed", async () => {
    const copy = join(tempFolder(), "audit");
    cpSync(join(cwd, "audit"), copy, { recursive: true });
    const bytes = readFileSync(join(copy, "evidence.sqlite"));
    bytes[bytes.indexOf("replayed-text")] ^= 1;
    writeFileSync(join(copy, "evidence.sqlite"), bytes);
    expect(await samerun(["verify", copy])).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/attempt record .*one.* has changed/),
    });
  });

  it("names an input or a source that changed or went", async () => {
    const input = join(cwd, "chats.jsonl");
    writeFileSync(input, readFileSync(input, "utf8").replace("Go.", "Go!"));
    appendFileSync(join(cwd, "shop.mjs"), " ");
    const changed = await samerun(["verify", "audit"], { cwd });
    expect(changed.code).toBe(1);
    expect(changed.stdout).toMatch(/Input .*chats.jsonl has changed\nEnvironment source .*shop.mjs has changed/);
    rmSync(input);
    const { problems } = JSON.parse((await samerun(["verify", "audit", "--json"], { cwd })).stdout);
    expect(problems[0]).toMatchObject({ kind: "input", problem: "is missing" });
  });
});

it.skipIf(!hasPython)("hashes a package's folder as the Python host does (needs Python)", async () => {
  const names = ["a.py", "a/b.py", "a-b.py", "Z.py", "😀.txt", "ａ.txt", ".hidden", ".git/x", "a/__pycache__/b.pyc"];
  const folder = tempFolder(Object.fromEntries(names.map((name) => [name, name])));
  const program = "import sys; from samerun_host.provenance import _folder_hash; print(_folder_hash(sys.argv[1]))";
  const options = { cwd: join(projectRoot, "src/replay/python"), encoding: "utf8" } as const;
  expect(await sha256OfFolder(folder)).toBe(execFileSync("python3", ["-B", "-c", program, folder], options).trim());
});
