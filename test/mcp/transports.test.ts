import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { checksOf, QUICK } from "./helpers.js";

const server = join(import.meta.dirname, "sdk-server.mjs");
const ANY_PORT = ["--mcp-url", "http://127.0.0.1:{port}/mcp"];
const add = (n: number, output: string) => ({ tool: "add", arguments: { n }, output });
const RUNS = {
  same: [add(2, "2"), add(3, "5")],
  changed: [add(2, "2"), add(3, "6")],
  crashed: [add(2, "2"), { tool: "exit", output: "bye" }],
};

function archive(runs: Record<string, object[]>): string {
  const rows = Object.entries(runs).map(([id, calls]) => ({ id, calls }));
  return join(tempFolder({ "runs.jsonl": jsonLines(rows) }), "runs.jsonl");
}

async function running(env = {}) {
  const child = spawn(process.execPath, [server, "events", "0"], { env });
  onTestFinished(() => void child.kill());
  const [port] = await once(child.stdout, "data");
  return { child, url: `http://127.0.0.1:${Number(port)}/mcp` };
}

const refusal = async (...options: string[]) => {
  const { code, stderr } = await samerun([
    "audit",
    archive({ same: RUNS.same }),
    "--out",
    tempFolder(),
    ...QUICK,
    ...options,
  ]);
  return [code, stderr];
};

describe("a server of the official SDKs that we start", () => {
  it.each([
    ["events", RUNS, ["match", "difference", "unknown"]],
    ["json", { same: RUNS.same }, ["match"]],
    ["http-2026", { same: RUNS.same }, ["match"]],
    ["stdio-2026", { same: RUNS.same }, ["match"]],
  ])("is replayed from a fresh state: %s", async (kind, runs, outcomes) => {
    const mcp = kind.startsWith("stdio")
      ? ["--mcp", `node ${server} ${kind}`]
      : ["--mcp", `node ${server} ${kind} {port}`, ...ANY_PORT];
    expect(checksOf(await auditJson([archive(runs), ...mcp, ...QUICK])).map(({ output }) => output)).toEqual(outcomes);
  });

  it("is never mistaken for one that already listens on its port", async () => {
    const { url } = await running();
    const mcp = ["--mcp", `node ${server} events ${new URL(url).port}`, "--mcp-url", url];
    expect(await refusal(...mcp, "--no-sandbox")).toEqual([2, expect.stringContaining("is in use")]);
  });

  it("must listen on this machine, at a port that it is told", async () => {
    const mcp = ["--mcp", `node ${server} events`];
    expect(await refusal(...mcp, "--mcp-url", "http://server.invalid/mcp")).toEqual([
      2,
      expect.stringContaining("127.0.0.1"),
    ]);
    expect(await refusal(...mcp, ...ANY_PORT)).toEqual([2, expect.stringContaining("in both")]);
  });
});

it("replays against a server that runs, with its token, and says that its state was shared", async () => {
  const { url, child } = await running({ TOKEN: "letmein" });
  const closed = once(child.stdout, "data");
  const mcp = ["--mcp", url, "--allow-network"];
  expect(await refusal(...mcp)).toEqual([2, expect.stringContaining("--pass-env SAMERUN_MCP_TOKEN")]);
  const args = [
    "audit",
    archive({ same: RUNS.same }),
    "--out",
    tempFolder(),
    ...QUICK,
    ...mcp,
    "--pass-env",
    "SAMERUN_MCP_TOKEN",
  ];
  const { stdout } = await samerun(args, { env: { SAMERUN_MCP_TOKEN: "letmein" } });
  expect(stdout).toMatch(/1 +replays exactly: same outputs.*attempts shared its state/s);
  expect(String(await closed)).toContain("closed");
});
