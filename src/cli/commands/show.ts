import type { Command } from "commander";
import type { Disclosure } from "../../report/text/veil.js";
import { commaList, positiveInteger } from "../options.js";
import { addDisclosureOptions } from "../report-options.js";

export interface ShowFlags extends Disclosure {
  control?: string[];
  contract?: string[];
  step?: number;
  full?: boolean;
  json?: boolean;
}

export function showCommand(program: Command): void {
  const command = program
    .command("show")
    .description("one case: its checks, its steps and their diffs")
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .argument("<case>", "its id, or the end of it")
    .option("--control <list>", "only these controls", commaList)
    .option("--contract <file>", "judge by a contract of your own too (repeatable)", commaList)
    .option("--step <n>", "only this step, in full", positiveInteger)
    .option("--full", "every step, text and row, however long")
    .option("--json", "print each check with its whole witness, as JSON");
  addDisclosureOptions(command).action(async (dir: string, id: string, flags: ShowFlags) => {
    process.exitCode = await (await import("../actions/show.js")).show(dir, id, flags);
  });
}
