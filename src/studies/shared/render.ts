import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type CsvValue, toCsv } from "../../report/document/csv.js";
import { type Block, heading, paragraph, table } from "../../report/document/document.js";
import { toLatex } from "../../report/document/latex.js";
import { toMarkdown } from "../../report/document/markdown.js";
import { toTerminal } from "../../report/document/terminal.js";
import { toHtmlPage } from "../../report/html/page.js";
import { InputError, messageOf } from "../../support/errors.js";
import { toJson } from "../../support/text.js";
import { type ColumnOf, cellText, type StudyPlot, type StudyReport, type StudyTable, tableOf } from "./study-report.js";

const TERMINAL_ROWS = 40;

/** A plot's figures, for the formats that draw nothing. */
function plotTable({ name, title, xLabel, series, detail }: StudyPlot): StudyTable {
  const positions = [...new Set(series.flatMap(({ points }) => points.map(({ x }) => x)))];
  return tableOf({ name, title, detail }, series, [
    ["series", xLabel, "text", ({ label }) => label],
    ...positions.map((at): ColumnOf<StudyPlot["series"][number]> => {
      return [String(at), String(at), "percent", ({ points }) => points.find(({ x }) => x === at)?.rate ?? ""];
    }),
  ]);
}

function tableBlocks({ title, note, columns, rows }: StudyTable, mostRows = rows.length): Block[] {
  const cells = rows.slice(0, mostRows).map((row) => columns.map(({ key, unit }) => cellText(row[key], unit)));
  const align = columns.map(({ unit }) => (unit === "text" ? "l" : "r")).join("");
  return [
    heading(title),
    ...(note ? [paragraph(note)] : []),
    rows.length === 0
      ? paragraph("None.")
      : table(
          columns.map(({ label }) => label),
          cells,
          align,
        ),
    ...(rows.length > mostRows ? [paragraph(`And ${rows.length - mostRows} more; --format md prints all.`)] : []),
  ];
}

function chartOf({ title, xLabel, yLabel, series }: StudyPlot): Block {
  const lines = series.map(({ label, points }) => ({
    label,
    points: points.flatMap(({ x, rate }) => (rate.value === undefined ? [] : [{ x, y: 100 * rate.value }])),
  }));
  return { kind: "chart", chart: { type: "lines", title, x: xLabel, y: `${yLabel} (%)`, series: lines } };
}

function blocksOf({ title, notes, tables, plots }: StudyReport, brief = false): Block[] {
  const shown = ({ detail }: { detail?: boolean }) => !(brief && detail);
  return [
    heading(title, 1),
    ...notes.map((note) => paragraph(note)),
    ...tables.filter(shown).flatMap((each) => tableBlocks(each, brief ? TERMINAL_ROWS : undefined)),
    ...plots.filter(shown).flatMap((plot) => [...tableBlocks(plotTable(plot)), chartOf(plot)]),
  ];
}

/** A line for each figure, since the tables have different columns. A row is named by its text cells. */
function csvRows({ tables, plots }: StudyReport): CsvValue[][] {
  const lines = [...tables, ...plots.map(plotTable)].flatMap(({ name, columns, rows }) =>
    rows.flatMap((row) => {
      const label = columns.flatMap(({ key, unit }) => (unit === "text" ? [row[key]] : [])).join(" / ");
      return columns.flatMap(({ key, unit }) => {
        const cell = row[key];
        if (unit === "text") return [];
        if (typeof cell !== "object") return [[name, label, key, cell, "", "", "", ""]];
        const [low, high] = cell.interval ?? [];
        return [[name, label, key, cell.value ?? "undefined", cell.numerator, cell.denominator, low, high]];
      });
    }),
  );
  return [["table", "row", "column", "value", "numerator", "denominator", "low", "high"], ...lines];
}

const RENDERERS = {
  text: (report) => toTerminal(blocksOf(report, true)),
  md: (report) => toMarkdown(blocksOf(report)),
  html: (report) => toHtmlPage(report.title, blocksOf(report)),
  json: (report) => `${toJson(report, 2)}\n`,
  csv: (report) => toCsv(csvRows(report)),
  latex: (report) => toLatex(blocksOf(report)),
} satisfies Record<string, (report: StudyReport) => string | Promise<string>>;

const FILES = { md: "md", html: "html", json: "json", csv: "csv", tex: "latex" } as const;

export async function renderStudy(report: StudyReport, format: keyof typeof RENDERERS): Promise<string> {
  return RENDERERS[format](report);
}

export async function writeStudyReports(report: StudyReport, folder: string): Promise<void> {
  for (const [extension, format] of Object.entries(FILES)) {
    const text = await renderStudy(report, format);
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, `report.${extension}`), text);
    } catch (error) {
      throw new InputError(`cannot write the reports into ${folder}: ${messageOf(error)}`);
    }
  }
}
