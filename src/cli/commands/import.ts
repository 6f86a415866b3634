import type { Command } from "commander";
import { addPluginOption, addSelectionOptions, type PluginFlags, type SelectionFlags } from "../options.js";

export interface ImportFlags extends PluginFlags, SelectionFlags {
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
  addSelectionOptions(addPluginOption(command)).action(async (paths: string[], flags: ImportFlags) => {
    await (await import("../actions/import.js")).importArchives(paths, flags);
  });
}
