import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { StoredAudit } from "../core/store/stored-audit.js";
import { messageOf, StoreError } from "../support/errors.js";
import { htmlReport } from "./formats/html.js";
import { markdownReport } from "./formats/markdown.js";
import { CasePages } from "./html/case-pages.js";
import { buildReport, type Report, type ReportOptions } from "./model/report.js";
import { keptChoices, reportOptions } from "./options.js";

async function replaceFile(path: string, content: string | Iterable<string>): Promise<void> {
  const draft = join(path, "..", `.report-${process.pid}`);
  try {
    await writeFile(draft, content);
    await rename(draft, path);
  } catch (error) {
    throw new StoreError(`cannot write ${path}: ${messageOf(error)}. The evidence is kept; samerun report renders it.`);
  }
}

/** Writes AUDIT.md and report.html into the audit's folder. */
export async function writeReports(audit: StoredAudit, options: ReportOptions): Promise<Report> {
  const pages = new CasePages(audit, options);
  const report = buildReport(audit, options, (each) => pages.add(each));
  await replaceFile(join(audit.folder, "report.html"), await htmlReport(report, pages));
  await replaceFile(join(audit.folder, "AUDIT.md"), markdownReport(report));
  return report;
}

/** After findings were added: writes the reports again as the audit did, unless a later audit's are there by now. */
export async function refreshReports(audit: StoredAudit): Promise<void> {
  audit.flush();
  const latest = StoredAudit.open(audit.folder);
  latest.close();
  if (latest.number === audit.number) await writeReports(audit, await reportOptions(keptChoices(audit)));
}
