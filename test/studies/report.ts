import type { Estimate } from "../../src/studies/shared/statistics.js";
import type { StudyReport } from "../../src/studies/shared/study-report.js";

/** The rows of a table that have these cells, with each estimate as "numerator/denominator". */
export function rowsOf(report: StudyReport, name: string, where: Record<string, string> = {}) {
  const table = report.tables.find((each) => each.name === name);
  if (!table) throw new Error(`no table ${name}`);
  const rows = table.rows.filter((row) => Object.entries(where).every(([key, value]) => row[key] === value));
  return rows.map((row) =>
    Object.fromEntries(
      Object.entries(row).map(([key, cell]) => [key, typeof cell === "object" ? fraction(cell) : cell]),
    ),
  );
}

export function curveOf(report: StudyReport, name: string, label: string) {
  const series = report.plots.find((plot) => plot.name === name)?.series.find((each) => each.label === label);
  return series?.points.map(({ rate }) => fraction(rate));
}

const fraction = ({ numerator, denominator }: Estimate) => `${numerator}/${denominator}`;
