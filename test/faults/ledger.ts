/** A tiny environment for each host, an archive for it, and what must hold of its audit after any fault. */
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { StoredAudit, storeDamage } from "../../src/core/store/stored-audit.js";
import { readAudit } from "../../src/library/audit.js";
import { sha256 } from "../../src/support/hash.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

// Every output depends on all earlier calls, so a step that is lost, repeated or out of order shows.
const PYTHON = `
class Environment:
    def __init__(self, task): self.entries = []
    def call(self, tool, arguments):
        self.entries.append(arguments["amount"])
        return f"balance {sum(self.entries)}"
    def state(self): return {"entries": self.entries}
    def verdict(self): return {"success": sum(self.entries) == 7, "tests": {"three": len(self.entries) == 3}}
`;

const JAVASCRIPT = `
export class Environment {
  entries = [];
  balance = 0;
  call(tool, { amount }) {
    this.entries.push(amount);
    return "balance " + (this.balance += amount);
  }
  state() { return { entries: this.entries }; }
  verdict() { return { success: this.balance === 7, tests: { three: this.entries.length === 3 } }; }
}`;

// Like a server with a pool of connections, it does not end when its client has gone.
const MCP = `
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
const methods = {
  initialize({ protocolVersion }) {
    setInterval(() => {}, 1000);
    return { protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "ledger", version: "1" } };
  },
  "tools/call"({ arguments: { amount } }) {
    const entries = [...JSON.parse(readFileSync("entries.json", "utf8")), amount];
    writeFileSync("entries.json", JSON.stringify(entries));
    return { content: [{ type: "text", text: "balance " + entries.reduce((sum, each) => sum + each) }] };
  },
};
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: methods[method](params) }));
}`;

export const ENVIRONMENTS = { Python: "ledger.py", JavaScript: "ledger.mjs", MCP: "server.mjs" };
export type HostKind = keyof typeof ENVIRONMENTS;

/** The one table of the state. An MCP server's is the list of its files. */
function tableFor(host: HostKind, entries: number[]): [name: string, rows: unknown[]] {
  if (host !== "MCP") return ["entries", entries];
  const text = JSON.stringify(entries);
  return ["files", [{ path: "entries.json", kind: "file", size: text.length, sha256: sha256(text) }]];
}

/** By case in turn, the checks that its archive was written to differ in. */
const DIFFERING = [[], ["output", "output-exceptions", "output-json"], ["state"], ["verdict", "tests"]];
const NOT_ARCHIVED = ["decode", "requests", "delta", "patch", "exit-codes"];
const OF_THE_ORACLE = ["verdict", "tests"];

function run(host: HostKind, index: number): object[] {
  const differs = (check: string) => DIFFERING[index % DIFFERING.length]?.includes(check);
  const balances = [1, 3, differs("output") ? 8 : 7];
  const passed = !differs("verdict");
  const [table, content] = tableFor(host, differs("state") ? [1, 2] : [1, 2, 4]);
  return [
    { samerun: 1, type: "run", id: `run-${index}` },
    ...balances.map((balance, at) => {
      return { type: "step", step: at + 1, tool: "add", arguments: { amount: 2 ** at }, output: `balance ${balance}` };
    }),
    { type: "state", after: 3, tables: { [table]: { form: "rows", content } } },
    { type: "end", steps: 3, verdict: { success: passed, tests: [{ name: "three", passed }] } },
  ];
}

/** A folder with the environments, the MCP server's `start` and `runs.jsonl`. */
export function ledgerWith(cases: number, host: HostKind = "Python"): string {
  const runs = jsonLines(Array.from({ length: cases }, (_, index) => run(host, index)).flat());
  return tempFolder({
    [ENVIRONMENTS.Python]: PYTHON,
    [ENVIRONMENTS.JavaScript]: JAVASCRIPT,
    [ENVIRONMENTS.MCP]: MCP,
    "start/entries.json": "[]",
    "runs.jsonl": runs,
  });
}

function truthOf(host: HostKind, index: number, check: string): string {
  if (NOT_ARCHIVED.includes(check) || (host === "MCP" && OF_THE_ORACLE.includes(check))) return "unknown";
  return DIFFERING[index % DIFFERING.length]?.includes(check) ? "difference" : "match";
}

/** No case is lost, the store is sound, and each check is true or unknown. Gives how many the fault made unknown. */
export async function expectNothingFalse(audit: string, cases: number, host: HostKind = "Python"): Promise<number> {
  expect(storeDamage(audit)).toEqual([]);
  const result = await readAudit(audit);
  expect(result.cases.map(({ id }) => id)).toEqual(Array.from({ length: cases }, (_, index) => `run-${index}`));
  for (const { match, difference, unknown } of result.ladder) expect(match + difference + unknown).toBe(cases);
  const untrue = result.cases.flatMap(({ id, controls }, index) =>
    Object.values(controls)
      .flatMap(({ checks }) => Object.entries(checks))
      .filter(([check, outcome]) => outcome !== truthOf(host, index, check))
      .map(([check, outcome]) => ({ id, check, outcome })),
  );
  expect(untrue.filter(({ outcome }) => outcome !== "unknown")).toEqual([]);
  // A false observation could hide behind a true difference, so look at the evidence too.
  const stored = StoredAudit.open(audit);
  const attempts = [...stored.cases()].flatMap((each) => each.attempts);
  stored.close();
  const [table, rows] = tableFor(host, [1, 2, 4]);
  for (const { steps, snapshots, verdict } of attempts.map(({ evidence }) => evidence)) {
    expect(steps.map((step) => step?.output)).toEqual(["balance 1", "balance 3", "balance 7"].slice(0, steps.length));
    for (const { tables } of snapshots) expect(JSON.parse(tables?.[table]?.json ?? "null")).toEqual(rows);
    if (verdict) expect(verdict).toMatchObject({ success: true, tests: [{ name: "three", passed: true }] });
  }
  return untrue.length;
}

export const MARK = "SAMERUN_TEST_MARK";

/** Finds what an audit left behind, if it ran with these `variables` and passed MARK on to its hosts. */
export class Leftovers {
  readonly variables = { TMPDIR: tempFolder(), [MARK]: randomUUID() };

  /** Those whose variables match. Only Linux lists them. */
  processes(pattern: string = this.variables[MARK]): number[] {
    const pids = existsSync("/proc/self") ? readdirSync("/proc").map(Number).filter(Boolean) : [];
    return pids.filter((pid) => {
      try {
        return new RegExp(pattern, "s").test(readFileSync(join("/proc", String(pid), "environ"), "latin1"));
      } catch {
        return false;
      }
    });
  }

  async expectNoProcess(): Promise<void> {
    try {
      await expect.poll(() => this.processes(), { timeout: 30_000, interval: 100 }).toEqual([]);
    } finally {
      for (const pid of this.processes()) process.kill(pid, "SIGKILL");
    }
  }

  async expectNone(): Promise<void> {
    await this.expectNoProcess();
    expect(readdirSync(this.variables.TMPDIR)).toEqual([]);
  }
}
