import type { Command } from "commander";
import { mergeShards } from "../../audit/merge.js";
import { inheritedChoices, keepChoices, reportOptions } from "../../report/options.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { presentAudit } from "../run-audit.js";

interface MergeFlags {
  out?: string;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<dir...>", "the folders of audits made with --shard")
    .option("--out <dir>", "where the whole audit goes (default: audit)")
    .option("--json", "print the result as JSON")
    .action(exitWith(merge));
}

async function merge(folders: string[], { out = "audit", json }: MergeFlags): Promise<number> {
  const merged = mergeShards(folders, out);
  try {
    const reporting = await reportOptions(inheritedChoices(folders));
    keepChoices(merged, reporting);
    await presentAudit(merged, reporting, { json, quiet: false });
    return EXIT.done;
  } finally {
    merged.close();
  }
}
