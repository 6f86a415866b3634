import type { Command } from "commander";

export interface MergeFlags {
  out?: string;
  json?: boolean;
}

export function mergeCommand(program: Command): void {
  program
    .command("merge")
    .description("join the shards of an audit")
    .argument("<dir...>", "the folders of audits made with --shard")
    .option("--out <dir>", "where the whole audit goes (default: audit)")
    .option("--json", "print the result as JSON")
    .action(async (folders: string[], flags: MergeFlags) => {
      process.exitCode = await (await import("../actions/merge.js")).merge(folders, flags);
    });
}
