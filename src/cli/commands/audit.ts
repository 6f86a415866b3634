import type { Command } from "commander";
import { addReplayOptions, commaList, positiveInteger, type ReplayFlags } from "../options.js";

export interface AuditFlags extends ReplayFlags {
  control?: string[];
  contract?: string[];
  resume?: boolean;
  json?: boolean;
}

export function auditCommand(program: Command): void {
  const command = program
    .command("audit")
    .description("replay archived runs, store the evidence and print the ladder")
    .argument("[archive...]", "files or folders of runs")
    .option("--out <dir>", "where the evidence and reports go (default: audit)")
    .option("--control <list>", "N, C, H, U or JSON files (default: N,C)", commaList)
    .option("--repeat <n>", "repetitions under each control (default: 2)", positiveInteger)
    .option("--contract <file>", "add a contract of your own to the ladder (repeatable)", commaList)
    .option("--stop-early", "end each attempt at its first differing output")
    .option("--resume", "go on with the latest audit in --out, and try its censored attempts again")
    .option("--json", "print the result as JSON");
  addReplayOptions(command).action(async (archives: string[], flags: AuditFlags) => {
    process.exitCode = await (await import("../actions/audit.js")).audit(archives, flags);
  });
}
