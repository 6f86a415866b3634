import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { judgeOutputs } from "../../src/core/contract/judge.js";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";

export const MARKER = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT";
export const SUBMIT = `echo ${MARKER} && git add -A && git diff --cached`;
export const ONCE = ["--control", "N", "--repeat", "1"];
export const coding = join(shared, "archives/coding");

export function git(folder: string, ...args: string[]): string {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8" }).trim();
}

export function commitAll(folder: string): string {
  git(folder, "init", "-q");
  git(folder, "add", "-Af");
  git(folder, "commit", "-qm", "A commit", "--allow-empty");
  return git(folder, "rev-parse", "HEAD");
}

/** One repository with a commit for each published tree, so that a run's own must be found. */
export function publishedTrees(): { repo: string; commits: Record<string, string> } {
  const repo = tempFolder();
  const commits: Record<string, string> = {};
  for (const name of readdirSync(join(coding, "trees"))) {
    if (Object.keys(commits).length > 0) git(repo, "rm", "-rqf", ".");
    execFileSync("tar", ["xzf", join(coding, "trees", name), "--no-same-owner"], { cwd: repo });
    commits[name.replace(".tar.gz", "")] = commitAll(repo);
  }
  return { repo, commits };
}

export type Ran = [command: string, output?: string, exitCode?: number];

/** A trajectory as mini-swe-agent 2 saves it, for runs that no test may make outside the sandbox. */
export function trajectory(commands: Ran[], submission?: string, environment: object = {}): string {
  const asks = (command: string) => ({ role: "assistant", content: "", extra: { actions: [{ command }] } });
  const messages: object[] = commands.flatMap(([command, raw_output = "", returncode = 0]) => [
    asks(command),
    { role: "user", content: "", extra: { raw_output, returncode } },
  ]);
  const ending = { exit_status: submission === undefined ? "LimitsExceeded" : "Submitted", submission };
  if (submission !== undefined) messages.pop();
  const config = { environment: { cwd: "/testbed", timeout: 30, ...environment } };
  return JSON.stringify({
    info: { ...ending, config },
    messages: [...messages, { role: "exit", content: "", extra: ending }],
    trajectory_format: "mini-swe-agent-1.1",
  });
}

export interface Case {
  checks: Record<string, string>;
  /** Each step's outcome in `output`, or the reason why it is unknown. */
  steps: string[];
  assumed: string;
  endedBy?: string;
  /** Those under which attempts were made. */
  controls: string[];
}

/** The cases under N, by the last part of their ids. */
export function casesOf(result: AuditJson & { out: string }): Record<string, Case> {
  const audit = StoredAudit.open(result.out);
  const stored = [...audit.cases()];
  audit.close();
  const entries = stored.map(({ trace, attempts }) => {
    const outputs = judgeOutputs(trace, [[attempts[0].evidence]]);
    const found = {
      checks: result.cases.find(({ id }) => id === trace.id).controls.N.checks,
      steps: outputs.map((each) => (each.outcome === "unknown" ? each.reason : each.outcome)),
      assumed: (trace.assumptions ?? []).map(({ text }) => text).join("\n"),
      controls: [...new Set(attempts.map(({ control }) => control))].sort(),
      endedBy: attempts[0].evidence.reason,
    };
    return [trace.id.split("/").at(-1), found];
  });
  return Object.fromEntries(entries);
}

/** Audits trajectories, which are given by name, once each. */
export async function auditRuns(runs: Record<string, string>, ...flags: string[]) {
  const files = Object.entries(runs).map(([name, text]) => [`${name}.traj.json`, text]);
  return casesOf(await auditJson([tempFolder(Object.fromEntries(files)), ...ONCE, ...flags]));
}
