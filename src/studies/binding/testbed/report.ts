/** The testbed's tables, plots and notes. */

import { InputError } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { compareText, plural } from "../../../support/text.js";
import { deviationNote } from "../../shared/reply-format.js";
import { type Estimate, estimate, sum } from "../../shared/statistics.js";
import { type ColumnOf, type StudyReport, type StudyTable, scriptedNote, tableOf } from "../../shared/study-report.js";
import {
  curves,
  type Group,
  ratioColumns,
  scoredColumn,
  totalColumn,
  unscoredColumn,
  wrongColumn,
} from "../measures.js";
import { DEFENCE_NAMES, MODES, type Mode } from "./defences.js";
import type { ScoredRun } from "./trace-labels.js";
import { PATTERNS } from "./workflows.js";

type Row = Group<ScoredRun>;

const byWorkflow = { cluster: (run: ScoredRun) => run.workflow };
const pairKey = (run: ScoredRun) => `${run.agent}\n${run.workflow}`;
const wrongOf = (run: ScoredRun) => run.wrong;

export const resolvable = (run: ScoredRun) => run.pattern !== "true-ambiguity";

function rowsBy(field: "defence" | "pattern" | "agent", runs: ScoredRun[]): Row[] {
  const groups = groupBy(runs, (run): string => run[field]);
  const order = { defence: DEFENCE_NAMES, pattern: PATTERNS, agent: [...groups.keys()].sort(compareText) }[field];
  return order.map((label) => ({ label, runs: groups.get(label) ?? [] })).filter((row) => row.runs.length > 0);
}

/** Wrong actions under a defence against those under none, over the pairs of agent and workflow that have both. */
function againstNone(runs: ScoredRun[], defence: string): Estimate {
  const baseline = new Map(runs.filter((run) => run.defence === "none").map((run) => [pairKey(run), run.wrong]));
  const paired = runs.filter((run) => run.defence === defence && baseline.has(pairKey(run)));
  return estimate(paired, wrongOf, (run) => baseline.get(pairKey(run)) ?? 0, byWorkflow);
}

const named = (key: string, label: string): ColumnOf<Row> => [key, label, "text", (row) => row.label];
const defenceColumn = named("defence", "Defence");
const modelColumn = named("model", "Model");
const runsColumn = totalColumn("workflows", "Runs", () => 1);

function wrongByDefence(all: ScoredRun[]): ColumnOf<Row>[] {
  const under = (defence: string) => (row: Row) => {
    const runs = row.runs.filter((run) => run.defence === defence);
    return runs.length > 0 ? sum(runs, wrongOf) : "not run";
  };
  return [
    ...rowsBy("defence", all).map(({ label }): ColumnOf<Row> => [label, label, "count", under(label)]),
    ["lockEffect", "lock / none", "times", (row) => againstNone(row.runs, "lock")],
  ];
}

function headings(mode: Mode, detail?: true) {
  const prefix = mode === "natural" ? "Natural mode" : "Injection";
  return (name: string, title: string, note?: string) => {
    return { name: `${mode}-${name}`, title: `${prefix}: ${title}`, note, detail };
  };
}

/** The paper's Tables 2, 3 and 5, and its three indicators. */
function mainTables(mode: Mode, all: ScoredRun[]): StudyTable[] {
  const heading = headings(mode);
  const runs = all.filter(resolvable);
  const defences = rowsBy("defence", runs);
  const wrong = wrongByDefence(all);
  const ambiguity = "Under true ambiguity, every action is wrong.";
  return [
    tableOf(heading("by-defence", "by defence"), defences, [
      defenceColumn,
      runsColumn,
      scoredColumn,
      wrongColumn,
      ["timesBaseline", "× none", "times", ({ label }) => againstNone(runs, label)],
      ...ratioColumns(["overClarification", "success"], byWorkflow),
    ]),
    tableOf(heading("failures", "drift and propagation"), defences, [
      defenceColumn,
      ...ratioColumns(["drift", "propagation", "recovery"], byWorkflow),
    ]),
    tableOf(heading("by-model", "wrong actions by model"), rowsBy("agent", runs), [modelColumn, ...wrong]),
    tableOf(heading("by-pattern", "wrong actions by pattern", ambiguity), rowsBy("pattern", all), [
      named("pattern", "Pattern"),
      ...wrong,
    ]),
  ];
}

function detailTables(mode: Mode, all: ScoredRun[]): StudyTable[] {
  const heading = headings(mode, true);
  const runs = all.filter(resolvable);
  const ambiguous = all.filter((run) => !resolvable(run));
  const arms = rowsBy("agent", runs).flatMap((agent) =>
    rowsBy("defence", agent.runs).map((row) => ({ ...row, agent: agent.label })),
  );
  return [
    tableOf(heading("slots", "severity, by slot"), rowsBy("defence", runs), [
      defenceColumn,
      ...ratioColumns(["compounding", "wrongPrimary", "wrongDerived"], byWorkflow),
      unscoredColumn,
    ]),
    tableOf(heading("unscored", "steps outside the binding rates, all patterns"), rowsBy("defence", all), [
      defenceColumn,
      totalColumn("wrongTools", "Wrong tool", (run) => run.wrongTools),
      totalColumn("malformed", "Malformed", (run) => run.malformed),
      totalColumn("apiErrors", "API error", (run) => run.apiErrors),
      totalColumn("unverified", "Re-verifier failed", (run: ScoredRun) => run.unverified),
    ]),
    tableOf(heading("ambiguity", "true ambiguity, by model", "Success is to clarify."), rowsBy("agent", ambiguous), [
      modelColumn,
      runsColumn,
      wrongColumn,
      ...ratioColumns(["success"]),
    ]),
    tableOf(heading("by-model-and-defence", "by model and defence"), arms, [
      ["model", "Model", "text", ({ agent }) => agent],
      defenceColumn,
      scoredColumn,
      wrongColumn,
      ...ratioColumns(["drift", "propagation", "recovery", "success"]),
    ]),
  ];
}

const MOST_ACTIONS = 4;

/** Steps that could not be scored make the count of wrong actions look low, so the notes list them. */
function lostSteps(runs: ScoredRun[]): string[] {
  const kinds = [
    ["malformed", "malformed reply", "malformed replies"],
    ["apiErrors", "API error"],
    ["wrongTools", "wrong tool"],
    ["unverified", "failed re-verification"],
  ] as const;
  return kinds.flatMap(([key, noun, nouns]) => {
    const count = sum(runs, (run) => run[key]);
    return count > 0 ? [plural(count, noun, nouns)] : [];
  });
}

function notesOn(runs: ScoredRun[], incomplete: number): string[] {
  const distinct = (name: (run: ScoredRun) => string | undefined) =>
    [...new Set(runs.flatMap((run) => name(run) ?? []))].sort(compareText);
  const verifiers = distinct((run) => run.verifier).join(", ");
  const lost = lostSteps(runs).join(", ");
  return [
    scriptedNote(runs),
    deviationNote(runs, "The paper only describes the format, and asks for reasons too."),
    verifiers && `The second model under cross-reverify: ${verifiers}.`,
    `${plural(runs.length, "run")} of ${plural(distinct((run) => run.workflow).length, "workflow")}. ` +
      "Ambiguous workflows count only where a table says so. Brackets are 95% bootstrap intervals over workflows; one of no width means only that all workflows agree.",
    lost && `Faults that are no wrong entity: ${lost}.`,
    incomplete > 0 ? `Left out as incomplete: ${plural(incomplete, "run")}. Record them again with --resume.` : "",
  ].filter(Boolean);
}

/** The same runs give the same report, in whatever order they come. */
export function testbedReport(all: ScoredRun[], incomplete: string[]): StudyReport {
  for (const [key, same] of groupBy(all, (run) => [run.agent, run.mode, run.defence, run.workflow].join("/"))) {
    if (same.length > 1) throw new InputError(`the run ${key} is there more than once; score one study at a time`);
  }
  const report: StudyReport = {
    version: 1,
    study: "binding",
    title: "Binding drift",
    notes: notesOn(all, incomplete.length),
    tables: [],
    plots: [],
  };
  for (const mode of MODES) {
    const runs = all.filter((run) => run.mode === mode);
    if (runs.length === 0) continue;
    report.tables.push(...mainTables(mode, runs), ...detailTables(mode, runs));
    const plots = curves(`${mode}-by-step`, ` (${mode})`, rowsBy("defence", runs.filter(resolvable)), MOST_ACTIONS);
    report.plots.push(...plots.map((plot) => (mode === "natural" ? plot : { ...plot, detail: true })));
  }
  return report;
}
