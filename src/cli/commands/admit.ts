import type { Command } from "commander";
import { addReplayOptions, positiveInteger, type ReplayFlags, wholeNumber } from "../options.js";

export interface AdmitFlags extends ReplayFlags {
  contract: string;
  control?: string;
  list?: boolean;
  export?: string;
  minSteps?: number;
  json?: boolean;
}

export function admitCommand(program: Command): void {
  const command = program
    .command("admit")
    .description("the gate: exit 0 only if every run matches under a contract")
    .argument("<archive|dir...>", "files or folders of runs, or the folder of an audit")
    .requiredOption("--contract <name|file>", "such as observable, materialized or primary")
    .option("--control <name|file>", "one control (default: N)")
    .option("--repeat <n>", "repetitions (default: 2)", positiveInteger)
    .option("--list", "print the admitted ids")
    .option("--export <dir>", "write the admitted traces into this folder")
    .option("--min-steps <n>", "leave out shorter runs", wholeNumber)
    .option("--stop-early", "end each attempt at its first differing output")
    .option("--out <dir>", "keep the evidence here")
    .option("--json", "print the result as JSON");
  addReplayOptions(command).action(async (paths: string[], flags: AdmitFlags) => {
    process.exitCode = await (await import("../actions/admit.js")).admit(paths, flags);
  });
}
