/** A probe's result as captions, tables and sentences, for the terminal and for every report. */

import { sameOutput } from "../../core/trace/output.js";
import { groupBy } from "../../support/group-by.js";
import { plural } from "../../support/text.js";
import {
  type ArmResult,
  ASPECTS,
  type ContinuationCase,
  type ContinuationResult,
  type ExportCase,
  type ExportResult,
  type ProbeResult,
  type SearchResult,
  type SideRecord,
  type TableChange,
} from "./result.js";

/** Every text is plain and may come from an archive: escape it for the medium. */
export interface Section {
  caption: string;
  /** A cell that is exactly equal, different, match, difference or unknown may be coloured. */
  table?: { head: string[]; rows: string[][] };
  /** For a block of fixed-width text. */
  lines: string[];
}

const NAMED_CASES = 3;
const LONGEST_LINE = 280;

/** The items whose keys are the same as JSON, the largest group first. */
function alike<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = groupBy(items, (item) => JSON.stringify(keyOf(item)));
  return [...groups.values()].sort((left, right) => right.length - left.length);
}

/** Such as `5 cases (a, b, c and 2 more)`. */
function someCases(cases: readonly { id: string }[]): string {
  const named = cases.slice(0, NAMED_CASES).map(({ id }) => id);
  const more = cases.length > NAMED_CASES ? ` and ${cases.length - NAMED_CASES} more` : "";
  return `${plural(cases.length, "run")} (${named.join(", ")}${more})`;
}

function oneLine(text: string, longest = LONGEST_LINE): string {
  const line = text.trim();
  return (line.length > longest ? `${line.slice(0, longest)}…` : line).replace(/\s*\n\s*/g, " ⏎ ");
}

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
function witnesses({ id, sides, arms }: ContinuationCase): string[] {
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

function matrixOf({ arms }: ContinuationCase): NonNullable<Section["table"]> {
  const row = (arm: ArmResult) => [arm.name, `${arm.observed}/${arm.attempted}`, ...ASPECTS.map((a) => arm.aspects[a])];
  return { head: HEAD, rows: arms.map(row) };
}

/** One matrix for each group of cases that behaved alike. */
function matrices(cases: ContinuationCase[]): Section[] {
  return alike(cases, (each) => [each.sides, matrixOf(each), effects(each)]).map((group) => ({
    caption: `${group[0].sides.join(" against ")}: ${someCases(group)}`,
    table: matrixOf(group[0]),
    lines: [...effects(group[0]), ...witnesses(group[0])],
  }));
}

export interface ProbeView {
  title: string;
  description: string;
  sections: Section[];
  /** The outcome, what it does and does not show, and which cases were left out. */
  sentences: string[];
}

type Body = Pick<ProbeView, "sections" | "sentences">;

/** It hides nothing, so give it a result whose secrets are masked. */
export function probeView(result: ProbeResult): ProbeView {
  const { sections, sentences } =
    result.kind === "continuation" ? continuation(result) : result.kind === "export" ? exports(result) : search(result);
  return {
    title: `Probe ${result.probe}`,
    description: result.description,
    sections,
    sentences: [...sentences, result.scope, ...leftOutLines(result.leftOut)],
  };
}

export function leftOutLines(leftOut: ProbeResult["leftOut"]): string[] {
  return alike(leftOut, ({ reason }) => reason).map((group) => `Left out, ${someCases(group)}: ${group[0].reason}.`);
}

function continuation({ cases }: ContinuationResult): Body {
  const arms = alike(
    cases.flatMap((each) => each.arms),
    (arm) => arm.name,
  );
  const sentences = arms.map((group) => {
    const observed = group.filter((arm) => arm.diverges !== undefined);
    const apart = observed.filter((arm) => arm.diverges).length;
    const unknown = group.length > observed.length ? `; ${group.length - observed.length} more unknown` : "";
    return `${group[0].name}: the sides behave differently in ${apart} of ${plural(observed.length, "run")}${unknown}.`;
  });
  return { sections: matrices(cases), sentences };
}

/** What all observed attempts of a case agree on, else each attempt's own. */
function exportRow({ attempts, observed, attempted, control }: ExportCase): string[] {
  const seen = observed > 0 ? attempts.filter((attempt) => !attempt.missing) : attempts;
  const columns = (["before", "naive", "retained", "rows", "trackers"] as const).map((column) =>
    [...new Set(seen.map((attempt) => attempt[column]))].join(", "),
  );
  return [control, `${observed}/${attempted}`, ...columns];
}

function exports({ cases }: ExportResult): Body {
  const groups = alike(cases, exportRow);
  const head = ["runs", "control", "attempts", "before the oracle", "naive", "retained", "rows", "trackers"];
  const databases = (each: ExportCase) => [...new Set(each.attempts.flatMap((attempt) => attempt.affected))];
  const affected = cases.filter((each) => databases(each).length > 0);
  const lines = [
    ...alike(affected, databases).map((group) => `${databases(group[0]).join(", ")} differs: ${someCases(group)}`),
    ...cases.flatMap(({ id, attempts }) => attempts.flatMap(({ missing }) => (missing ? [`${id}: ${missing}`] : []))),
  ];
  const mended = affected.filter(({ attempts }) => attempts.every((each) => each.missing || each.retained === "match"));
  const observed = cases.filter((each) => each.observed > 0);
  const rows = groups.map((group) => [String(group.length), ...exportRow(group[0])]);
  return {
    sections: [
      { caption: "Exports against the archive; rows and trackers across the oracle", table: { head, rows }, lines },
    ],
    sentences: [
      `The naive export differs in ${affected.length} of ${plural(observed.length, "observed run")}; ` +
        `the retained one matches in ${mended.length} of those.`,
    ],
  };
}

function search({ found, notFound, budget, pairs }: SearchResult): Body {
  const sections = found.map((each) => ({
    caption: `${each.tool} tells ${each.sides.join(" from ")}${each.rowsOnly ? ", in rows alone" : ""}`,
    table: matrixOf(each),
    lines: [
      ...each.continuation.map((action, index) => `action ${index + 1}: ${oneLine(action)}`),
      ...witnesses(each),
      `probe file: ${each.file}`,
    ],
  }));
  const tried = notFound.map(({ tool, tried }) => `${tool} (${tried})`).join(", ");
  return {
    sections,
    sentences: [
      `Spent ${budget.spent} of a budget of ${budget.actions} actions, with seed ${budget.seed}, ` +
        `on ${pairs.continued} of ${plural(pairs.admitted, "admitted pair")}.`,
      found.length > 0
        ? `Found a continuation that tells the sides apart for ${plural(found.length, "tool")}.`
        : "A continuation that tells the sides apart was not found within the budget.",
      ...(tried ? [`Not found within the budget, with the number of tries: ${tried}.`] : []),
    ],
  };
}
