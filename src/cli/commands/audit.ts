import { type Command, InvalidArgumentError } from "commander";
import type { Selection } from "../../core/store/plan.js";
import { addReplayOptions, commaList, positiveInteger, type ReplayFlags, seconds } from "../options.js";
import { addReportingOptions, type ReportingFlags } from "../report-options.js";

export interface AuditFlags extends ReplayFlags, ReportingFlags {
  control?: string[];
  resume?: boolean;
  explain?: boolean;
  json?: boolean;
  shard?: Selection["shard"];
  queue?: string;
  workerWait?: number;
}

function shard(text: string): Selection["shard"] {
  const [index = 0, count = 0] = /^\d{1,5}\/\d{1,5}$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("It must be K/N, with K from 1 to N.");
}

export function auditCommand(program: Command): void {
  const command = program
    .command("audit")
    .description("replay archived runs, store the evidence and print the ladder")
    .argument("[archive...]", "files or folders of runs")
    .option("--out <dir>", "where the evidence and reports go (default: audit)")
    .option("--control <list>", "N, C, H, U or JSON files (default: N,C)", commaList)
    .option("--repeat <n>", "repetitions under each control (default: 2)", positiveInteger)
    .option("--contract <name|file>", "the contract to lead with; a file adds your own (repeatable)", commaList)
    .option("--stop-early", "end each attempt at its first differing output")
    .option("--resume", "go on with the latest audit in --out, and try its censored attempts again")
    .option("--explain", "then find the cause of each difference, as samerun explain does")
    .option("--json", "print the result as JSON");
  addReportingOptions(addReplayOptions(command))
    .optionsGroup("Several machines:")
    .option("--shard <k/n>", "audit only the Kth of N parts, for samerun merge", shard)
    .option("--queue <url>", "have workers make the attempts, through redis://HOST:PORT")
    .option("--worker-wait <s>", "give up after this long without a worker (default: 30)", seconds);
  command.action(async (archives: string[], flags: AuditFlags) => {
    process.exitCode = await (await import("../actions/audit.js")).audit(archives, flags);
  });
}
