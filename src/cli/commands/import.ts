import type { Command } from "commander";
import { addSelectionOptions, type SelectionFlags } from "../options.js";

export interface ImportFlags extends SelectionFlags {
  out: string;
  json?: boolean;
}

export function importCommand(program: Command): void {
  const command = program
    .command("import")
    .description("convert archives to samerun's trace format, and say what was found and left out")
    .argument("<archive...>", "files or folders of runs")
    .option("--out <dir|file>", "a folder that gets a file for each run, or one .jsonl file", "imported")
    .option("--json", "print the summary as JSON");
  addSelectionOptions(command).action(async (paths: string[], flags: ImportFlags) => {
    await (await import("../actions/import.js")).importArchives(paths, flags);
  });
}
