/** The matrix of a continuation: one row for each arm, one column for each aspect. */
import { sameOutput } from "../../../core/trace/output.js";
import { type ArmResult, ASPECTS, type ContinuationCase, type SideRecord, type TableChange } from "../result.js";
import { alike, oneLine, type Section, someCases } from "./section.js";

const HEAD = ["arm", "pairs", "arguments", "future RNG", "statuses", "output", "rows after"];
const CONTEXT = 40;
const LONGEST_PART = 100;

function counts({ table, inserted, deleted, changed }: TableChange): string {
  const parts = [inserted && `+${inserted}`, deleted && `-${deleted}`, changed && `~${changed}`].filter(Boolean);
  return `${table} ${parts.join(" ")}`;
}

/** The pair that shows most: one that differs, if any does. */
function shownPair(arm: ArmResult) {
  return arm.pairs.find((pair) => pair.diverges) ?? arm.pairs.find((pair) => pair.sides);
}

function summary(side: SideRecord, rowsKnown: boolean): string {
  const rows = side.changes.map(counts).join(", ") || (rowsKnown ? "no row changed" : "rows unknown");
  return side.statuses?.length ? `${side.statuses.join("/")}; ${rows}` : rows;
}

/** What each side did, in words that are the same for all cases of a group. */
function effects({ sides, arms }: ContinuationCase): string[] {
  return arms.flatMap((arm) => {
    const pair = shownPair(arm);
    const did = pair?.sides?.map((side, index) => `${sides[index]}: ${summary(side, pair.aspects.rows !== "unknown")}`);
    const missing = arm.pairs.flatMap((each) => (each.missing ? [`pair ${each.repetition}: ${each.missing}`] : []));
    return [...(did ?? []), ...missing].map((line) => `${arm.name}, ${line}`);
  });
}

/** Both texts, around the place where they part. */
function fromDifference(left: string, right: string): string[] {
  let common = 0;
  while (common < left.length && left[common] === right[common]) common++;
  return [left, right].map((text) =>
    oneLine(common > CONTEXT ? `…${text.slice(common - CONTEXT)}` : text, LONGEST_PART),
  );
}

function shortened(line: string): string {
  const [start, arrow] = [line.indexOf(": ") + 2, line.lastIndexOf(" -> ")];
  if (!line.startsWith("~ ") || arrow < start) return line;
  return line.slice(0, start) + fromDifference(line.slice(start, arrow), line.slice(arrow + 4)).join(" -> ");
}

/** The outputs and rows that differ in one case. */
export function witnesses({ id, sides, arms }: ContinuationCase): string[] {
  return arms.flatMap((arm) => {
    const pair = shownPair(arm);
    if (!arm.diverges || !pair?.sides) return [];
    const [left, right] = pair.sides;
    const outputs = left.outputs.flatMap((output, step) => {
      const other = right.outputs[step] ?? "";
      if (sameOutput(output, other)) return [];
      return fromDifference(output, other).map((text, side) => `action ${step + 1}, ${sides[side]} printed: ${text}`);
    });
    const rows = (pair.rowDiff ?? []).flatMap(({ table, lines }) => lines.map((line) => `${table} ${shortened(line)}`));
    const lines = [...outputs, ...rows].map((line) => `  ${oneLine(line)}`);
    return [`${id}, ${arm.name}, from ${sides[0]} to ${sides[1]}:`, ...lines];
  });
}

export function matrixOf({ arms }: ContinuationCase): NonNullable<Section["table"]> {
  const row = (arm: ArmResult) => [arm.name, `${arm.observed}/${arm.attempted}`, ...ASPECTS.map((a) => arm.aspects[a])];
  return { head: HEAD, rows: arms.map(row) };
}

/** One matrix for each group of cases that behaved alike. */
export function matrices(cases: ContinuationCase[]): Section[] {
  return alike(cases, (each) => [each.sides, matrixOf(each), effects(each)]).map((group) => ({
    caption: `${group[0].sides.join(" against ")}: ${someCases(group)}`,
    table: matrixOf(group[0]),
    lines: [...effects(group[0]), ...witnesses(group[0])],
  }));
}
