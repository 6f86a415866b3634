import type { Contract } from "../../contract/judge.js";
import { toTerminal } from "../../report/document/terminal.js";
import { jsonReport } from "../../report/formats/json.js";
import { screen } from "../../report/formats/screen.js";
import { keepChoices, reportOptions } from "../../report/options.js";
import { writeReports } from "../../report/write-reports.js";
import type { StoredAudit } from "../../store/stored-audit.js";
import { print } from "../print.js";
import { choicesOf, type ReportingFlags } from "../report-options.js";

/**
 * Writes an audit's reports, and prints its result.
 * With `quiet`, the reason for its failure has been given, and people need no more.
 */
export async function presentAudit(
  audit: StoredAudit,
  contracts: Contract[],
  flags: ReportingFlags & { json?: boolean; quiet: boolean },
): Promise<void> {
  const options = { ...(await reportOptions(choicesOf(flags))), contracts };
  keepChoices(audit, options);
  const report = await writeReports(audit, options);
  if (flags.json) await print(jsonReport(report));
  else if (!flags.quiet) await print([toTerminal(screen(report, audit.folder))]);
}
