/** What a study finds, as data. Every format is rendered from it, and `--json` prints it. */
import { compareText } from "../../support/text.js";
import type { Estimate } from "./statistics.js";

/** `percent` and `times` are for estimates: 12.5% and 3.00×. `number` is for an estimate or a plain mean. */
export type Unit = "text" | "count" | "percent" | "times" | "number";

export interface Column {
  /** The name of its field in JSON and CSV. */
  key: string;
  label: string;
  unit: Unit;
}

export type StudyCell = string | number | Estimate;

export interface StudyTable {
  /** Short, and unique in its report. */
  name: string;
  title: string;
  note?: string;
  /** Left out of the terminal, to keep the main results on one screen or two. */
  detail?: boolean;
  columns: Column[];
  rows: Record<string, StudyCell>[];
}

/** Rates over a few whole-numbered positions, such as steps or rounds. */
export interface StudyPlot {
  name: string;
  title: string;
  detail?: boolean;
  xLabel: string;
  yLabel: string;
  series: { label: string; points: { x: number; rate: Estimate }[] }[];
}

export interface StudyReport {
  version: 1;
  study: string;
  title: string;
  /** What a reader must know first, such as that the agents are scripted. */
  notes: string[];
  tables: StudyTable[];
  plots: StudyPlot[];
}

/** The note that names the scripted agents among these runs, or "" if there is none. */
export function scriptedNote(runs: readonly { agent: string; scripted: boolean }[]): string {
  const names = [...new Set(runs.flatMap(({ scripted, agent }) => (scripted ? [agent] : [])))]
    .sort(compareText)
    .join(", ");
  return names && `Scripted agents: ${names}. Their figures follow from their rules, and say nothing of any model.`;
}

export type ColumnOf<Row> = [key: string, label: string, unit: Unit, cell: (row: Row) => StudyCell];

export function tableOf<Row>(
  heading: Pick<StudyTable, "name" | "title" | "note" | "detail">,
  rows: readonly Row[],
  columns: readonly ColumnOf<Row>[],
): StudyTable {
  return {
    ...heading,
    columns: columns.map(([key, label, unit]) => ({ key, label, unit })),
    rows: rows.map((row) => Object.fromEntries(columns.map(([key, , , cell]) => [key, cell(row)]))),
  };
}

function inUnit(value: number, unit: Unit): string {
  return unit === "percent" ? (100 * value).toFixed(1) : value.toFixed(2);
}

/** Such as `12.5% (5/40)`, `12.5% [2.5, 22.5] (5/40)` or `undefined (0/0)`. */
export function cellText(cell: StudyCell | undefined, unit: Unit): string {
  if (cell === undefined || typeof cell === "string") return cell ?? "";
  const sign = unit === "percent" ? "%" : unit === "times" ? "×" : "";
  if (typeof cell === "number") return unit === "count" || unit === "text" ? String(cell) : inUnit(cell, unit) + sign;
  const { numerator, denominator, value, interval } = cell;
  const fraction = Number.isInteger(numerator) && Number.isInteger(denominator) ? ` (${numerator}/${denominator})` : "";
  if (value === undefined) return `undefined${fraction}`;
  const bounds = interval ? ` [${interval.map((bound) => inUnit(bound, unit)).join(", ")}]` : "";
  return `${inUnit(value, unit)}${sign}${bounds}${unit === "percent" ? fraction : ""}`;
}
