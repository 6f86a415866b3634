import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { StoredAudit } from "../core/store/stored-audit.js";
import { messageOf, StoreError } from "../support/errors.js";
import { toTerminal } from "./document/terminal.js";
import { baselineOf, baselineReport } from "./formats/baseline.js";
import { csvReport } from "./formats/csv.js";
import { jsonReport } from "./formats/json.js";
import { junitReport, type UnknownAs } from "./formats/junit.js";
import { latexReport } from "./formats/latex.js";
import { markdownReport } from "./formats/markdown.js";
import { CasePages } from "./html/case-pages.js";
import { htmlReport } from "./html/report.js";
import { buildReport, type Report, type ReportOptions } from "./model/report.js";
import { keptChoices, reportOptions } from "./options.js";
import { scoresReport } from "./sections/scores.js";

export interface RenderOptions extends ReportOptions {
  /** For Markdown. */
  portable?: boolean;
  /** For JUnit. */
  unknown?: UnknownAs;
}

const RENDERERS = {
  md: (report, options) => [markdownReport(report, options)],
  json: jsonReport,
  csv: csvReport,
  scores: (report) => [toTerminal(scoresReport(report), { color: false })],
  junit: (report, { unknown }) => junitReport(report, unknown),
  latex: (report) => [latexReport(report)],
} satisfies Record<string, (report: Report, options: RenderOptions) => Iterable<string>>;

export type ReportFormat = keyof typeof RENDERERS | "html" | "baseline";

/** The page shows each case's evidence, which the model does not keep, so both are made in one pass over the store. */
function reportWithPages(audit: StoredAudit, options: ReportOptions) {
  const pages = new CasePages(audit, options);
  return { report: buildReport(audit, options, (each) => pages.add(each)), pages };
}

/** A report in pieces. The same evidence and options always give the same bytes. */
export async function renderReport(audit: StoredAudit, format: ReportFormat, options: RenderOptions) {
  if (format === "baseline") return baselineReport(baselineOf(audit, options));
  if (format !== "html") return RENDERERS[format](buildReport(audit, options), options);
  const { report, pages } = reportWithPages(audit, options);
  return htmlReport(report, pages);
}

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
  const { report, pages } = reportWithPages(audit, options);
  await replaceFile(join(audit.folder, "report.html"), htmlReport(report, pages));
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
