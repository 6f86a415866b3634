/** The measures over any archive, given a slot map. */
import { InputError } from "../../../support/errors.js";
import { compareText, plural } from "../../../support/text.js";
import { ratio } from "../../shared/statistics.js";
import { type StudyReport, type StudyTable, tableOf } from "../../shared/study-report.js";
import { curves, ratioColumns, scoredColumn, totalColumn, unscoredColumn, wrongColumn } from "../columns.js";
import type { Score } from "../measures.js";
import type { LoggedRun } from "./read-run.js";
import type { SlotMap } from "./slot-map.js";
import { switchTables } from "./switches.js";

const LONGEST_CURVE = 10;

type GoldRun = Score & Pick<LoggedRun, "id" | "family">;

function goldTables(runs: GoldRun[]): StudyTable[] {
  const byFamily = { cluster: (run: GoldRun) => run.family };
  const acted = runs.filter(({ curve }) => curve.length > 0);
  const affected = runs.filter(({ wrong }) => wrong > 0);
  const manner = (run: Score) => (["drift", "propagation", "recovery"] as const).filter((flag) => run[flag]).join(", ");
  const note =
    "Over the runs with a scored step. Success means that every binding was right, not that the task was done.";
  return [
    tableOf(
      { name: "failures", title: "Against the gold entities", note },
      [{ label: "", runs: acted }],
      [
        totalColumn("workflows", "Runs", () => 1),
        scoredColumn,
        wrongColumn,
        ...ratioColumns(["drift", "propagation", "recovery", "success"], byFamily),
      ],
    ),
    tableOf(
      { name: "slots", title: "Severity, by slot" },
      [{ label: "", runs }],
      [...ratioColumns(["compounding", "wrongPrimary", "wrongDerived"], byFamily), unscoredColumn],
    ),
    tableOf({ name: "wrong-runs", title: "Runs with a wrong entity" }, affected, [
      ["case", "Case", "text", ({ id }) => id],
      ["wrong", "Wrong steps", "percent", ({ wrong, curve }) => ratio(wrong, curve.length)],
      ["manner", "As", "text", manner],
    ]),
  ];
}

export function logReport(logged: LoggedRun[], map: SlotMap): StudyReport {
  const runs = logged.toSorted((left, right) => compareText(left.id, right.id));
  const report: StudyReport = {
    version: 1,
    study: "binding",
    title: map.hasGold ? "Binding drift" : "Binding switches",
    notes: [`${plural(runs.length, "run")}. Brackets are 95% bootstrap intervals over families of runs.`],
    tables: switchTables(runs, map),
    plots: [],
  };
  if (!map.hasGold) {
    report.notes.push(
      "The slot map gives no gold entities, so this says where bindings switched, not which were wrong.",
    );
    return report;
  }
  const scored = runs.flatMap(({ id, family, score }) => (score ? [{ id, family, ...score }] : []));
  if (scored.length === 0) {
    throw new InputError(`${map.source}: its gold entities match no run. The first has the id ${runs[0]?.id}`);
  }
  if (scored.length < runs.length) {
    report.notes.push(
      `No gold entity is given for ${plural(runs.length - scored.length, "run")}: only switches count them.`,
    );
  }
  const longest = Math.min(
    LONGEST_CURVE,
    scored.reduce((most, { curve }) => Math.max(most, curve.length), 1),
  );
  report.tables.unshift(...goldTables(scored));
  report.plots = curves("by-step", "", [{ label: "all runs", runs: scored }], longest);
  return report;
}
