import { type Command, Option } from "commander";
import type { ReportFormat } from "../../report/formats/index.js";
import type { UnknownAs } from "../../report/formats/junit.js";
import { commaList } from "../options.js";
import { addReportingOptions, type ReportingFlags } from "../report-options.js";

const FORMATS: ReportFormat[] = ["md", "html", "json", "csv", "junit", "latex", "baseline"];

export interface ReportFlags extends ReportingFlags {
  format: ReportFormat;
  unknown: UnknownAs;
  portable?: boolean;
}

export function reportCommand(program: Command): void {
  const command = program
    .command("report")
    .description("print a report from stored evidence, with no replay")
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .addOption(new Option("--format <name>", "the format").choices(FORMATS).default("md"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .option("--contract <name|file>", "the contract to lead with; a file adds your own (repeatable)", commaList)
    .addOption(
      new Option("--unknown <as>", "in junit, what an unknown is").choices(["error", "skipped"]).default("error"),
    )
    .option("--portable", "in md, leave out the date and this machine's details");
  addReportingOptions(command).action(async (dir: string, flags: ReportFlags) => {
    process.exitCode = await (await import("../actions/report.js")).report(dir, flags);
  });
}
