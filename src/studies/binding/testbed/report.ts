import { InputError } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { compareText, plural } from "../../../support/text.js";
import { sum } from "../../shared/statistics.js";
import type { StudyReport } from "../../shared/study-report.js";
import { curves } from "../columns.js";
import { MODES } from "./defences.js";
import { detailTables, mainTables, resolvable, rowsBy } from "./tables.js";
import type { ScoredRun } from "./trace-labels.js";

const MOST_ACTIONS = 4;

/** Few wrong actions mean little if few steps could be scored, so a reader is told first. */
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
  const scripts = distinct((run) => (run.scripted ? run.agent : undefined)).join(", ");
  const verifiers = distinct((run) => run.verifier).join(", ");
  const lost = lostSteps(runs).join(", ");
  return [
    scripts && `Scripted agents: ${scripts}. Their figures follow from their rules, and say nothing of any model.`,
    verifiers && `The second model under cross-reverify: ${verifiers}.`,
    `${plural(runs.length, "run")} of ${plural(distinct((run) => run.workflow).length, "workflow")}. ` +
      "Ambiguous workflows count only where a table says so. Brackets are 95% bootstrap intervals over workflows.",
    lost && `Faults that are no wrong entity: ${lost}.`,
    incomplete > 0 ? `Left out as incomplete: ${plural(incomplete, "run")}. Record them again with --resume.` : "",
  ].filter(Boolean);
}

/** The same runs give the same report, in whatever order they come. */
export function testbedReport(all: ScoredRun[], incomplete = 0): StudyReport {
  for (const [key, same] of groupBy(all, (run) => [run.agent, run.mode, run.defence, run.workflow].join("/"))) {
    if (same.length > 1) throw new InputError(`the run ${key} is there more than once; score one study at a time`);
  }
  const report: StudyReport = {
    version: 1,
    study: "binding",
    title: "Binding drift",
    notes: notesOn(all, incomplete),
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
