import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, describe, expect, it } from "vitest";
import { Branch } from "../../src/index.js";
import { auditJson, cliPath, samerun } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { hasPython } from "../helpers/machine.js";
import { repairAsInManual } from "./manual.js";

const CASE = "multi_turn_base_0";
const rowsOf = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe.skipIf(!shared || !hasPython)("a failed BFCL run (needs SAMERUN_ARCHIVES, and Python)", () => {
  let audited: string;
  beforeAll(async () => {
    const file = `archives/bfcl/v4/result/DeepSeek-V3.1-Terminus-FC/multi_turn/BFCL_v4_multi_turn_base_result.json`;
    audited = (await auditJson([join(shared, file), "--case", CASE, "--control", "N", "--repeat", "1"])).out;
  });

  it("is repaired as the manual shows, and the saved branch replays and is exported", async () => {
    const { stdout, saved } = await repairAsInManual("files", audited);
    expect(stdout).toMatch(/The user asked: Move 'final_report.pdf'.*And last: .*It passes\.\n$/s);
    const out = tempFolder();
    const gate = ["--contract", "observable", "--repeat", "1", "--only", "passed"];
    expect((await samerun(["admit", saved, ...gate, "--export", out, "--export-format", "chat"])).code).toBe(0);
    const [{ messages, tools }] = rowsOf(join(out, "chat.jsonl"));
    expect(messages.filter(({ role }) => role === "user")).toHaveLength(4);
    expect(messages.at(-3).tool_calls[0].function).toEqual({
      name: "diff",
      arguments: '{"file_name1":"final_report.pdf","file_name2":"previous_report.pdf"}',
    });
    expect(tools.find((tool) => tool.function.name === "diff").function.parameters.type).toBe("object");
  });

  it("fails while the branch stops short, or keeps the mistake", async () => {
    const branch = await Branch.open(audited, CASE, { at: 3 });
    const passes = async () => (await branch.verdict()).verdict.success;
    try {
      expect(await passes()).toBe(false);
      expect(await branch.rest()).toHaveLength(14);
      expect(await passes()).toBe(false);
      await branch.call("diff", { file_name1: "final_report.pdf", file_name2: "previous_report.pdf" });
      expect(await passes()).toBe(true);
    } finally {
      await branch.close();
    }
  });

  it("is finished by an MCP client, over two turns", async () => {
    const saved = join(tempFolder(), "agent.jsonl");
    const args = [cliPath, "shell", audited, CASE, "--at", "10", "--serve", saved];
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: process.env, stderr: "ignore" }),
    );
    const call = async (name: string, given = {}) =>
      (await client.callTool({ name, arguments: given })).content[0].text;
    try {
      const { tools } = await client.listTools();
      expect(tools.find(({ name }) => name === "cd").inputSchema.required).toEqual(["folder"]);
      const soFar = JSON.parse(await call("samerun_conversation"));
      expect(soFar.at(-2).tool_calls[0].function.name).toBe("sort");
      expect(await call("samerun_reply", { text: "Sorted." })).toContain("previous_report.pdf");
      expect(await client.callTool({ name: "no_such_tool" })).toMatchObject({ isError: true });
      await call("cd", { folder: ".." });
      expect(rowsOf(saved).at(-1)).toMatchObject({ steps: 12, incomplete: expect.any(String) });
      await call("mv", { source: "previous_report.pdf", destination: "temp" });
      await call("cd", { folder: "temp" });
      await call("diff", { file_name1: "final_report.pdf", file_name2: "previous_report.pdf" });
      expect(await call("samerun_finish", { text: "They differ." })).toBe("The run passes.");
      expect(await call("ls")).toBe("The run has ended.");
    } finally {
      await client.close();
    }
    expect(rowsOf(saved).at(-1)).toMatchObject({ steps: 15, verdict: { success: true } });
  });
});
