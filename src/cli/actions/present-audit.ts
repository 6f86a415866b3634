import type { StoredAudit } from "../../core/store/stored-audit.js";
import { toTerminal } from "../../report/document/terminal.js";
import { jsonReport } from "../../report/formats/json.js";
import { screen } from "../../report/formats/screen.js";
import type { ReportOptions } from "../../report/model/report.js";
import { writeReports } from "../../report/write-reports.js";
import { print } from "../print.js";

/**
 * Writes an audit's reports, and prints its result.
 * With `quiet`, the reason for its failure has been given, and people need no more.
 */
export async function presentAudit(
  audit: StoredAudit,
  options: ReportOptions,
  flags: { json?: boolean; quiet: boolean },
): Promise<void> {
  const report = await writeReports(audit, options);
  if (flags.json) await print(jsonReport(report));
  else if (!flags.quiet) await print([toTerminal(screen(report, audit.folder))]);
}
