import { cpSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { type AuditJson, cliPath } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";

export const QUICK = ["--control", "N", "--repeat", "1", ...sandboxFlags];
export const oddServer = join(import.meta.dirname, "odd-server.mjs");
export const npmServer = (name: string) => join(projectRoot, "node_modules/.bin", `mcp-server-${name}`);

export type Call = [tool: string, arguments: Record<string, unknown>];

/** A server's folder, a copy of it as it was at the start, and a place for recordings. */
export function workspace(files: Record<string, string> = {}) {
  const [folder, start] = [tempFolder(files), join(tempFolder(), "start")];
  cpSync(folder, start, { recursive: true });
  return { folder, start, out: tempFolder() };
}

/** Makes `calls` with the official client, through `samerun record`, and gives the texts that it got back. */
export async function recordSession(options: string[], command: string[], calls: Call[], env = {}): Promise<string[]> {
  const args = [cliPath, "record", ...options, "--", ...command];
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: "ignore" }), {
    timeout: 300_000,
  });
  const texts: string[] = [];
  for (const [name, given] of calls) texts.push((await client.callTool({ name, arguments: given })).content[0]?.text);
  await client.close();
  return texts;
}

export const checksOf = (audit: AuditJson, control = "N") => audit.cases.map((each) => each.controls[control]?.checks);
