import { spawn } from "node:child_process";
import { join } from "node:path";
import type { AuditResult } from "../../src/index.js";
import { projectRoot, tempFolder } from "./files.js";

export const cliPath = join(projectRoot, "dist/cli/main.js");

export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

interface CliOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
}

/** Runs the built command line as a user would. */
export function samerun(args: string[], options: CliOptions = {}): Promise<CliResult> {
  const child = spawn(process.execPath, [cliPath, ...args], {
    cwd: options.cwd ?? tempFolder(),
    env: { ...process.env, NO_COLOR: "1", ...options.env },
  });
  const result: CliResult = { code: null, stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (result.stderr += text));
  child.stdin.end(options.input);
  return new Promise((resolve) => child.on("close", (code) => resolve({ ...result, code })));
}

export type AuditJson = AuditResult;

/** Runs `samerun audit --json` into a new folder, and fails unless it exits 0. */
export async function auditJson(args: string[], options: CliOptions = {}): Promise<AuditJson & { out: string }> {
  const out = join(tempFolder(), "audit");
  const { code, stdout, stderr } = await samerun(["audit", ...args, "--out", out, "--json"], options);
  if (code !== 0) throw new Error(`samerun audit exited ${code}:\n${stderr}`);
  return { ...JSON.parse(stdout), out };
}

/** Match, difference and unknown counts of one rung of the ladder. */
export function rung(audit: AuditJson, contract: string, control = "N"): number[] {
  const row = audit.ladder.find((each) => each.contract === contract && each.control === control);
  if (!row) throw new Error(`no rung ${contract} under ${control}`);
  return [row.match, row.difference, row.unknown];
}
