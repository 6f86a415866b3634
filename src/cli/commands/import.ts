import type { Command } from "commander";
import { loadPlugins } from "../../audit/plugins.js";
import { convertArchives, type ImportSummary } from "../../record/import.js";
import { plural } from "../../support/text.js";
import { addPluginOption, addSelectionOptions, configured, type Flags } from "../../terminal/flags.js";
import { printJson, printLines } from "../../terminal/output.js";

const LINES_A_SECTION = 20;

interface ImportFlags extends Flags {
  out: string;
}

export function define(command: Command): void {
  command
    .argument("<archive...>", "files or folders of runs")
    .option("--out <dir|file>", "a folder that gets a file for each run, or one .jsonl file", "imported")
    .option("--json", "print the summary as JSON");
  addSelectionOptions(addPluginOption(command)).action(importArchives);
}

function section(title: string, lines: string[]): string[] {
  const shown = lines.slice(0, LINES_A_SECTION).map((line) => `  ${line}`);
  if (lines.length > shown.length) shown.push(`  and ${lines.length - shown.length} more (--json lists all)`);
  return lines.length > 0 ? [`${title}:`, ...shown] : [];
}

function summaryLines(summary: ImportSummary): string[] {
  const counted = (counts: Record<string, number>) =>
    Object.entries(counts).map(([what, count]) => `${count}  ${what}`);
  const placed = (notes: ImportSummary["warnings"]) => notes.map(({ source, message }) => `${source}: ${message}`);
  const formats = Object.entries(summary.files).map(([format, count]) => `${plural(count, "file")} of ${format}`);
  const { runs, calls, results, verdicts, unselected, skippedFiles } = summary;
  return [
    `Read ${formats.join(", ")}.`,
    `Wrote ${plural(runs, "run")} to ${summary.out}: ${plural(calls, "call")}, ${plural(results, "result")}, ${plural(verdicts, "verdict")}.`,
    ...section("Calls without a usable result", counted(summary.unknownResults)),
    ...section("Calls that cannot be replayed", counted(summary.notReplayable)),
    ...section("Runs whose steps are not all known", counted(summary.stepsUnknown)),
    ...section("Warnings", placed(summary.warnings)),
    ...section("Unreadable", placed(summary.unreadable)),
    ...(unselected > 0 ? [`Not selected: ${plural(unselected, "run")}.`] : []),
    ...(skippedFiles > 0
      ? [`Skipped: ${plural(skippedFiles, "file that is no archive", "files that are no archives")}.`]
      : []),
  ];
}

async function importArchives(archives: string[], { out, json, ...flags }: ImportFlags): Promise<void> {
  const { plugins } = await configured(flags);
  await loadPlugins(plugins);
  const summary = await convertArchives({ archives, ...flags }, out, plugins);
  await (json ? printJson(summary) : printLines(summaryLines(summary)));
}
