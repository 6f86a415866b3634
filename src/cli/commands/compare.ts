import type { Command } from "commander";
import { commaList } from "../options.js";

export interface CompareFlags {
  contract?: string[];
  control?: string[];
  json?: boolean;
}

export function compareCommand(program: Command): void {
  program
    .command("compare")
    .description("which cases changed between two audits: exit 1 if any was lost")
    .argument("<before>", "the folder of an audit, DIR@N, or a file from report --format baseline")
    .argument("<after>", "likewise")
    .option("--contract <name|file>", "only this contract's checks (repeatable)", commaList)
    .option("--control <list>", "only these controls", commaList)
    .option("--json", "print the result as JSON")
    .action(async (before: string, after: string, flags: CompareFlags) => {
      process.exitCode = await (await import("../actions/compare.js")).compare(before, after, flags);
    });
}
