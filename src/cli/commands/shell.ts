import type { Command } from "commander";
import {
  addExecutionOptions,
  addPluginOption,
  type ExecutionFlags,
  type PluginFlags,
  wholeNumber,
} from "../options.js";

export interface ShellFlags extends PluginFlags, ExecutionFlags {
  at?: number;
  control?: string;
}

export function shellCommand(program: Command): void {
  const command = program
    .command("shell")
    .description("restore a run to a step, and take further calls or cells")
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .argument("<case>", "a case's id, or its end")
    .option("--at <n>", "how many steps to restore (default: all)", wholeNumber)
    .option("--control <name>", "one that the audit ran (default: its first)");
  addExecutionOptions(addPluginOption(command), false).action(async (folder: string, id: string, flags: ShellFlags) => {
    process.exitCode = await (await import("../actions/shell.js")).shell(folder, id, flags);
  });
}
