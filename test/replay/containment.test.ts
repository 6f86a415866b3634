import { existsSync, readdirSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox, sandboxFlags } from "../helpers/machine.js";
import { chat } from "../helpers/runs.js";

const TOOLS = `
import os, signal, socket, time

class Environment:
    def __init__(self, task): pass

    def call(self, tool, arguments):
        if tool == "hang": time.sleep(1000)
        if tool == "resist":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            while True: pass
        if tool == "crash": os.kill(os.getpid(), signal.SIGSEGV)
        if tool == "exit": raise SystemExit(3)
        if tool == "scribble": os.write(4, b"not a message\\n")
        if tool == "print": print('{"id": 1}' * 50000, flush=True)
        if tool == "grow":
            kept = []
            for _ in range(100):
                kept.append(b"x" * 10_000_000)
                time.sleep(0.05)
        if tool == "connect": socket.create_connection(("127.0.0.1", arguments["port"]), 5).close()
        if tool == "write":
            try: open(arguments["path"], "w").close()
            except OSError as error: return f"failed: {error}"
        if tool == "exists": return os.path.exists(arguments["path"])
        if tool == "read": return open(arguments["path"]).read()
        if tool == "variable": return os.environ.get("SHOP_KEY", "unset")
        return "ok"
`;

async function replay(runs: (folder: string) => object[], flags: string[], env = {}) {
  const folder = tempFolder({ "tools.py": TOOLS });
  const archive = join(tempFolder({ "runs.jsonl": jsonLines(runs(folder)) }), "runs.jsonl");
  const args = [archive, "--env", join(folder, "tools.py"), "--control", "N", "--repeat", "1", ...flags];
  const result = await auditJson(args, { env });
  const stored = StoredAudit.open(result.out);
  const entries = result.cases.map(({ id, controls }) => {
    const { ending, reason, deviations } = stored.attempts(id)[0]?.evidence ?? {};
    return [id.split("/").at(-1), { output: controls.N?.checks.output, ending, reason, deviations }];
  });
  stored.close();
  return { folder, cases: Object.fromEntries(entries) };
}

describe.skipIf(!hasPython)("a fault in an environment (needs Python)", () => {
  it("censors that attempt alone, and keeps an earlier difference", async () => {
    const faults = ["hang", "resist", "crash", "exit", "scribble"];
    const { cases } = await replay(
      () => [
        ...faults.flatMap((tool) => [
          chat(tool, [
            ["fine", "ok"],
            [tool, "ok"],
          ]),
          chat(`after-${tool}`, [["print", "ok"]]),
        ]),
        chat("differs-first", [
          ["fine", "other"],
          ["crash", "ok"],
        ]),
      ],
      ["--timeout", "3", "--grace", "0.5", ...sandboxFlags],
    );
    for (const tool of faults) {
      const ending = tool === "hang" || tool === "resist" ? "resource" : "infrastructure";
      expect(cases[tool], tool).toMatchObject({ output: "unknown", ending });
      expect(cases[`after-${tool}`], tool).toMatchObject({ output: "match", ending: "complete" });
    }
    expect(cases.hang.reason).toContain("--timeout");
    expect(cases["differs-first"]).toMatchObject({ output: "difference", ending: "infrastructure" });
  });

  it("ends at the memory cap", async () => {
    const { cases } = await replay(() => [chat("grow", [["grow", "ok"]])], ["--memory", "200", ...sandboxFlags]);
    expect(cases.grow).toMatchObject({
      output: "unknown",
      ending: "resource",
      reason: expect.stringContaining("--memory"),
    });
  });

  it("leaves no scratch folder behind", async () => {
    const TMPDIR = tempFolder();
    await replay(() => [chat("a", [["fine", "ok"]]), chat("b", [["crash", "ok"]])], sandboxFlags, { TMPDIR });
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});

describe.skipIf(!hasPython || !hasSandbox)("the sandbox (needs Python and bubblewrap)", () => {
  async function reachOut(flags: string[]) {
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await new Promise<void>((done) => server.listen(0, "127.0.0.1", done));
    const { port } = server.address() as AddressInfo;
    const elsewhere = join(tempFolder({ "notes.txt": "ok" }), "notes.txt");
    const { cases, folder } = await replay(
      (beside) => [
        chat("connect", [["connect", "ok", { port }]]),
        chat("write", [["write", "ok", { path: join(beside, "written") }]]),
        chat("read", [["read", "ok", { path: elsewhere }]]),
        chat("variable", [["variable", "unset"]]),
      ],
      flags,
      { SHOP_KEY: "made-up" },
    );
    server.close();
    return { cases, connections, wrote: existsSync(join(folder, "written")) };
  }

  it("keeps an environment from a loopback server and from writing beside its input", async () => {
    const { cases, connections, wrote } = await reachOut([]);
    expect({ connections, wrote }).toEqual({ connections: 0, wrote: false });
    expect(cases.connect).toMatchObject({ output: "unknown", reason: expect.stringContaining("--allow-network") });
    expect(cases.write).toMatchObject({ output: "unknown", reason: expect.stringContaining("refused a write") });
    expect(cases.read).toMatchObject({ output: "unknown", reason: expect.stringContaining("hides") });
    expect(cases.variable).toMatchObject({ output: "match", deviations: [] });
  });

  it("is what stops them", async () => {
    const { cases, connections, wrote } = await reachOut(["--no-sandbox"]);
    expect({ connections, wrote }).toEqual({ connections: 1, wrote: true });
    expect(cases.read).toMatchObject({ output: "match", deviations: ["no sandbox: --no-sandbox"] });
  });

  it("opens only as far as asked, and records that", async () => {
    const { cases, connections, wrote } = await reachOut(["--allow-network", "--pass-env", "SHOP_KEY"]);
    expect({ connections, wrote }).toEqual({ connections: 1, wrote: false });
    expect(cases.variable).toMatchObject({
      output: "difference",
      deviations: ["network allowed", "variable SHOP_KEY passed in"],
    });
  });

  it("shows an attempt no file of an earlier one", async () => {
    const paths = ["left", "/tmp/left", "/dev/shm/left"];
    const calls = paths.flatMap((path): [string, string, object][] => [
      ["exists", "false", { path }],
      ["write", "ok", { path }],
    ]);
    const { cases } = await replay(() => ["a", "b", "c"].map((id) => chat(id, calls)), ["--jobs", "1"]);
    expect(Object.values(cases)).toMatchObject([{ output: "match" }, { output: "match" }, { output: "match" }]);
  });
});

it("refuses a user's environment where there is no sandbox, and prints the command that goes on", async () => {
  const cwd = tempFolder({
    "tools.mjs": 'export class Environment { call() { return "ok"; } }',
    "my runs.jsonl": jsonLines([chat("a", [["fine", "ok"]])]),
  });
  const args = ["audit", "my runs.jsonl", "--env", "tools.mjs"];
  const refused = await samerun(args, { cwd, env: { PATH: "" } });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Replaying repeats side effects") });
  expect(refused.stderr).toContain("samerun audit 'my runs.jsonl' --env tools.mjs --no-sandbox");
  expect((await samerun([...args, "--no-sandbox"], { cwd, env: { PATH: "" } })).code).toBe(0);
});
