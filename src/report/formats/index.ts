import type { StoredAudit } from "../../core/store/stored-audit.js";
import { baselineReport } from "../compare/baseline.js";
import { CasePages } from "../html/case-pages.js";
import { buildReport, type Report, type ReportOptions } from "../model/report.js";
import { csvReport } from "./csv.js";
import { htmlReport } from "./html.js";
import { jsonReport } from "./json.js";
import { junitReport, type UnknownAs } from "./junit.js";
import { latexReport } from "./latex.js";
import { markdownReport } from "./markdown.js";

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
  junit: (report, { unknown }) => junitReport(report, unknown),
  latex: (report) => [latexReport(report)],
  baseline: baselineReport,
} satisfies Record<string, (report: Report, options: RenderOptions) => Iterable<string>>;

export type ReportFormat = keyof typeof RENDERERS | "html";

/** A report in pieces. The same evidence and options always give the same bytes. */
export async function renderReport(audit: StoredAudit, format: ReportFormat, options: RenderOptions) {
  if (format !== "html") return RENDERERS[format](buildReport(audit, options), options);
  const pages = new CasePages(audit, options);
  const report = buildReport(audit, options, (each) => pages.add(each));
  return htmlReport(report, pages);
}
