import { describe, expect, it } from "vitest";
import { findProgram } from "../../src/support/programs.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { checksOf, QUICK } from "../mcp/helpers.js";

describe("the manual's commands for the official servers, which download them", () => {
  it.for([
    ["npx -y @modelcontextprotocol/server-filesystem {folder}", "read_text_file", { path: "a.txt" }, "one"],
    [
      "MEMORY_FILE_PATH={folder}/memory.jsonl npx -y @modelcontextprotocol/server-memory",
      "create_entities",
      { entities: [] },
      "[]",
    ],
    ["uvx --with 'mcp<2' mcp-server-sqlite --db-path shop.db", "list_tables", {}, "[]"],
  ] as const)("%s (needs its launcher)", async ([command, tool, given, output], { skip }) => {
    skip(command.startsWith("uvx") && !findProgram("uvx"));
    const cwd = tempFolder({
      "start/a.txt": "one",
      "calls.jsonl": jsonLines([{ id: "a", calls: [{ tool, arguments: given, output }] }]),
    });
    const audit = await auditJson(["calls.jsonl", "--mcp", command, "--mcp-folder", "start", ...QUICK], { cwd });
    expect(checksOf(audit)).toMatchObject([{ output: "match" }]);
  });
});
