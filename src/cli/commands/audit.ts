import { type Command, InvalidArgumentError } from "commander";
import { OPTIONS } from "../../core/options.js";
import type { Selection } from "../../core/store/plan.js";
import { exitWith } from "../../terminal/exit.js";
import { addDisclosureOptions, addOptions, addReplayOptions } from "../../terminal/flags.js";
import type { AuditFlags } from "../run-audit.js";

function shard(text: string): Selection["shard"] {
  const [index = 0, count = 0] = /^\d{1,5}\/\d{1,5}$/.test(text) ? text.split("/").map(Number) : [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError("It must be K/N, with K from 1 to N.");
}

export function define(command: Command): void {
  const { out, controls, repeat, contracts, stopEarly } = OPTIONS.audit;
  const { explain, json, censusTools, queue, workerWait } = OPTIONS.commands;
  command.argument("[archive...]", "files or folders of runs");
  addOptions(command, { out, controls, repeat, contracts, stopEarly, explain, json });
  command.option("--resume", "go on with the latest audit in --out, and repeat the replays that were cut short");
  addOptions(addDisclosureOptions(addReplayOptions(command)), { censusTools })
    .optionsGroup("Several machines:")
    .option("--shard <k/n>", "audit only the Kth of N parts, for samerun merge", shard);
  addOptions(command, { queue, workerWait }).action(exitWith(audit));
}

/** The work is imported late, so that `--help` and a mistyped flag are answered at once. */
async function audit(archives: string[], flags: AuditFlags): Promise<number> {
  return (await import("../run-audit.js")).auditArchives(archives, flags);
}
