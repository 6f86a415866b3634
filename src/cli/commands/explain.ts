import type { Command } from "commander";
import {
  addExecutionOptions,
  addPluginOption,
  commaList,
  type ExecutionFlags,
  type PluginFlags,
  positiveInteger,
  repeated,
} from "../options.js";

export interface ExplainFlags extends PluginFlags, ExecutionFlags {
  case?: string[];
  control?: string[];
  versions?: boolean;
  budget?: number;
  json?: boolean;
}

export function explainCommand(program: Command): void {
  const command = program
    .command("explain")
    .description("find the cause of each difference by experiment")
    .argument("<dir>", "an audit's folder, or DIR@N")
    .argument("[case...]", "ids or globs (default: every case that differs)")
    .option("--case <glob>", "the same as naming a case (repeatable)", repeated)
    .option("--control <list>", "only under these of the audit's controls", commaList)
    .option("--versions", "also search releases, git history and Python versions; this installs them into the cache")
    .option("--budget <n>", "the most experiments on one case under one control (default: 300)", positiveInteger)
    .option("--json", "print the result as JSON");
  addExecutionOptions(addPluginOption(command)).action(async (dir: string, cases: string[], flags: ExplainFlags) => {
    process.exitCode = await (await import("../actions/explain.js")).explain(dir, cases, flags);
  });
}
