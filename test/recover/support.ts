import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { type AuditJson, auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

export type Call = [tool: string, given: object, output: string, stamp?: string];

/** A chat log with one run for each list of calls. */
export function chatLog(runs: Record<string, Call[]>): string {
  const messagesOf = ([name, given, content, timestamp]: Call, at: number) => [
    {
      role: "assistant",
      tool_calls: [{ id: `c${at}`, function: { name, arguments: JSON.stringify(given) } }],
      timestamp,
    },
    { role: "tool", tool_call_id: `c${at}`, content, timestamp },
  ];
  return jsonLines(Object.entries(runs).map(([id, calls]) => ({ id, messages: calls.flatMap(messagesOf) })));
}

/** Python tools, each a line `name: expression` that sees its arguments as `a` and the instance as `self`. */
export function pythonTools(tools: Record<string, string>, atImport = ""): string {
  const lines = Object.entries(tools).map(([name, code]) => `        if tool == "${name}": return ${code}`);
  return `import hashlib, os, random, secrets, time, uuid
from datetime import date, datetime, timedelta, timezone
${atImport}
class Environment:
    def __init__(self, task): self.kept = {}
    def keep(self, key, value):
        self.kept[key] = value
        return key
    def call(self, tool, a):
${lines.join("\n")}
`;
}

/** What the tools print for these calls in a process of their own, with no part of samerun in it. */
export function printedBy(source: string, tools: string[], variables: Record<string, string> = {}): Call[] {
  const driver = `${source}\nimport json, sys\ne = Environment({})\nprint(json.dumps([r if isinstance(r := e.call(t, {}), str) else json.dumps(r) for t in sys.argv[1:]]))`;
  const { stdout, stderr } = spawnSync("python3", ["-c", driver, ...tools], {
    env: { ...process.env, ...variables },
    encoding: "utf8",
  });
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout).map((output: string, at: number) => [tools[at], {}, output]);
}

export async function auditRuns(source: string, runs: Record<string, Call[]>, ...flags: string[]) {
  const folder = tempFolder({ "tools.py": source, "runs.jsonl": chatLog(runs) });
  const audit = await auditJson([join(folder, "runs.jsonl"), "--env", join(folder, "tools.py"), ...flags]);
  return { ...audit, folder };
}

/** The outcome of `output` for each run, by the end of its id. */
export function outputsUnder({ cases }: AuditJson, control = "R"): Record<string, string> {
  return Object.fromEntries(cases.map(({ id, controls }) => [id.split("/").at(-1), controls[control].checks.output]));
}

/** How many attempts each search of an audit made. */
export function searchAttempts(folder: string): number[] {
  const audit = StoredAudit.open(folder);
  const counts = [...audit.cases()].flatMap(
    ({ attempts }) => attempts.findLast(({ evidence }) => evidence.recovery)?.evidence.recovery?.attempts ?? [],
  );
  audit.close();
  return counts;
}
