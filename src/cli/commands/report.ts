import { type Command, Option } from "commander";
import { OPTIONS } from "../../core/options.js";
import { StoredAudit } from "../../core/store/stored-audit.js";
import type { UnknownAs } from "../../report/formats/junit.js";
import { keptChoices, reportOptions } from "../../report/options.js";
import { type ReportFormat, renderReport } from "../../report/render.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { addDisclosureOptions, addOptions, type Flags } from "../../terminal/flags.js";
import { print, verbatim } from "../../terminal/output.js";
import { choicesOf } from "../earlier-audit.js";

const FORMATS: ReportFormat[] = ["md", "html", "json", "csv", "junit", "latex", "baseline", "scores"];

interface ReportFlags extends Flags {
  format: ReportFormat;
  unknown: UnknownAs;
  portable?: boolean;
}

export function define(command: Command): void {
  command
    .argument("<dir>", "the folder of an audit, or DIR@N for an earlier one")
    .addOption(new Option("--format <name>", "the format").choices(FORMATS).default("md"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .addOption(
      new Option("--unknown <as>", "in junit, what an unknown is").choices(["error", "skipped"]).default("error"),
    )
    .option("--portable", "in md, leave out the date and this machine's details");
  addOptions(command, { contracts: OPTIONS.audit.contracts });
  addOptions(addDisclosureOptions(command), { censusTools: OPTIONS.commands.censusTools }).action(exitWith(report));
}

async function report(reference: string, flags: ReportFlags): Promise<number> {
  const audit = StoredAudit.open(reference);
  try {
    const options = await reportOptions(choicesOf(flags, keptChoices(audit)));
    const { format, portable, unknown } = flags;
    await print(
      await renderReport(audit, format, { ...options, portable, unknown }),
      format === "csv" ? verbatim : undefined,
    );
    return EXIT.done;
  } finally {
    audit.close();
  }
}
