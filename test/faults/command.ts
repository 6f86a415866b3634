/** Faults from outside, on the command line as a user runs it. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { StoredAudit } from "../../src/core/store/stored-audit.js";
import { cliPath, samerun } from "../helpers/cli.js";
import { sandboxFlags } from "../helpers/machine.js";
import { Running } from "../helpers/processes.js";
import { ENVIRONMENTS, expectNothingFalse, Leftovers, ledgerWith, MARK } from "./ledger.js";

/** A store either opens, or says that its audit ended before listing its cases. */
function holdsListedAudit(folder: string): boolean {
  try {
    StoredAudit.open(folder).close();
    return true;
  } catch (error) {
    expect(error.message).toMatch(/holds no audit/);
    return false;
  }
}

export class LedgerAudit {
  readonly cwd: string;
  readonly leftovers = new Leftovers();
  readonly args: string[];

  constructor(
    readonly cases: number,
    flags: string[] = sandboxFlags,
  ) {
    this.cwd = ledgerWith(cases);
    this.args = ["audit", "runs.jsonl", "--env", ENVIRONMENTS.Python, "--pass-env", MARK, ...flags];
  }

  run(...flags: string[]) {
    return samerun([...this.args, ...flags], { cwd: this.cwd, env: this.leftovers.variables });
  }

  start(...flags: string[]): Running {
    const env = { ...process.env, ...this.leftovers.variables };
    return new Running(process.execPath, [cliPath, ...this.args, ...flags], { cwd: this.cwd, env });
  }

  /** What was stored holds nothing false, and one more command gives the whole truth and clears up. */
  async expectRecovery(): Promise<"resumed" | "begun again"> {
    const out = join(this.cwd, "audit");
    await this.leftovers.expectNoProcess();
    const wasListed = holdsListedAudit(out);
    if (wasListed) await expectNothingFalse(out, this.cases);
    expect(await this.run(...(wasListed ? ["--resume"] : []))).toMatchObject({ code: 0 });
    expect(await expectNothingFalse(out, this.cases)).toBe(0);
    await this.leftovers.expectNone();
    return wasListed ? "resumed" : "begun again";
  }
}

/** Signals the command `delayMs` after it has printed `text`. Gives false if it had ended by then. */
export async function interrupt(audit: LedgerAudit, signal: NodeJS.Signals, text: string, delayMs: number) {
  const running = audit.start();
  await running.printed(text);
  await sleep(delayMs);
  return (await running.kill(signal)) !== 0;
}

/** Runs a shell script in `cwd`, where `small` is a disk of its own of that size. `"$@"` is samerun with `args`. */
export function onSmallDisk(kib: number, cwd: string, script: string, args: string[], variables: object = {}) {
  const disk = ["--dev-bind", "/", "/", "--size", String(kib * 1024), "--tmpfs", join(cwd, "small")];
  const command = ["sh", "-c", script, "sh", process.execPath, cliPath, ...args];
  return spawnSync("bwrap", [...disk, ...command], { cwd, encoding: "utf8", env: { ...process.env, ...variables } });
}

/** Audits onto a disk of that size, then moves what was written to one with room. Gives whether it was too small. */
export async function fillDisk(kib: number, cases: number): Promise<boolean> {
  const audit = new LedgerAudit(cases, ["--no-sandbox"]);
  const script = '"$@" --out small/audit; code=$?; cp -r small/audit audit; exit $code';
  const { status, stderr } = onSmallDisk(kib, audit.cwd, script, audit.args, audit.leftovers.variables);
  if (status !== 0) {
    expect({ status, stderr }).toEqual({ status: 4, stderr: expect.stringMatching(/samerun: cannot write/) });
    expect(stderr).not.toMatch(/fault in samerun|\n\s+at /);
  }
  await audit.expectRecovery();
  return status !== 0;
}

export async function auditSideBySide(count: number, cases: number): Promise<void> {
  const audit = new LedgerAudit(cases);
  const results = await Promise.all(Array.from({ length: count }, () => audit.run()));
  for (const [index, result] of results.entries()) {
    expect(result).toMatchObject({ code: 0 });
    expect(await expectNothingFalse(join(audit.cwd, `audit@${index + 1}`), cases)).toBe(0);
  }
  await audit.leftovers.expectNone();
}
