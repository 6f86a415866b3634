import { delimiter, dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { checksOf, QUICK } from "../mcp/helpers.js";
import { pythonWith } from "../user-environments/support.js";

describe("the official servers, started by npx and uvx", () => {
  it.for([
    ["npx -y @modelcontextprotocol/server-filesystem {folder}", "read_text_file", { path: "a.txt" }, "one"],
    [
      "MEMORY_FILE_PATH={folder}/memory.jsonl npx -y @modelcontextprotocol/server-memory",
      "create_entities",
      { entities: [] },
      "[]",
    ],
    ["uvx --with 'mcp<2' mcp-server-sqlite --db-path shop.db", "list_tables", {}, "[]"],
  ] as const)("%s", async ([command, tool, given, output]) => {
    const launchers = command.startsWith("uvx") ? [dirname(await pythonWith("uv==0.13.15"))] : [];
    const env = { PATH: [process.env.PATH, ...launchers].join(delimiter) };
    const cwd = tempFolder({
      "start/a.txt": "one",
      "calls.jsonl": jsonLines([{ id: "a", calls: [{ tool, arguments: given, output }] }]),
    });
    const audit = await auditJson(["calls.jsonl", "--mcp", command, "--mcp-folder", "start", ...QUICK], { cwd, env });
    expect(checksOf(audit)).toMatchObject([{ output: "match" }]);
  });
});

describe("a server of the official Python SDK, over HTTP", () => {
  it.for(["mcp==1.30.0", "mcp==2.4.1"])("gets numbers as they were spelled, and our seed: %s", async (release) => {
    const command = `${await pythonWith(release)} ${join(import.meta.dirname, "../mcp/sdk_server.py")} {port}`;
    const run = (id: string, output: string) =>
      `{"id": "${id}", "calls": [{"tool": "pay", "arguments": {"amount": 25.0}, "output": "${output}"}, {"tool": "draw", "output": "53"}]}\n`;
    const cwd = tempFolder({ "calls.jsonl": run("same", "[25.0]") + run("changed", "[25]") });
    const mcp = ["--mcp", command, "--mcp-url", "http://127.0.0.1:{port}/mcp"];
    const audit = await auditJson(["calls.jsonl", ...mcp, ...QUICK, "--control", "N,H"], { cwd });
    for (const control of ["N", "H"]) {
      expect(checksOf(audit, control)).toMatchObject([{ output: "match" }, { output: "difference" }]);
    }
  });
});
