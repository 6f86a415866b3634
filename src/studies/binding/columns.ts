/** The measures over a set of workflows, as columns that the testbed's tables and those of real logs share. */
import { type BootstrapOptions, estimate, ratio, sum } from "../shared/statistics.js";
import type { ColumnOf, StudyPlot } from "../shared/study-report.js";
import type { Score } from "./measures.js";

/** The fixed cohort is the workflows with at least this many scored steps. */
export const COHORT_STEPS = 3;

export interface Group<Run extends Score> {
  runs: Run[];
}

/** Drift, propagation and recovery, each over its own set. Only `bootstrap` brings intervals. */
export function failureColumns<Run extends Score>(bootstrap?: BootstrapOptions<Run>): ColumnOf<Group<Run>>[] {
  const among = (start: Score["start"], flag: "drift" | "propagation" | "recovery") => (group: Group<Run>) => {
    const options = bootstrap ?? { draws: 0 };
    return estimate(
      group.runs,
      (run) => run[flag],
      (run) => run.start === start,
      options,
    );
  };
  return [
    ["drift", "Drift", "percent", among("right", "drift")],
    ["propagation", "Propagation", "percent", among("wrong", "propagation")],
    ["recovery", "Recovery", "percent", among("wrong", "recovery")],
  ];
}

export const wrongOf = ({ wrong }: Score) => wrong;

export const wrongColumn: ColumnOf<Group<Score>> = [
  "wrong",
  "Wrong actions",
  "count",
  ({ runs }) => sum(runs, wrongOf),
];

export const detailColumns: ColumnOf<Group<Score>>[] = [
  [
    "compounding",
    "Compounding",
    "number",
    ({ runs }) =>
      ratio(
        sum(runs, wrongOf),
        sum(runs, (run) => run.wrong > 0),
      ),
  ],
  [
    "wrongPrimary",
    "Wrong: primary slot",
    "percent",
    ({ runs }) =>
      ratio(
        sum(runs, (run) => run.wrong - run.derivedWrong),
        sum(runs, (run) => run.curve.length - run.derivedScored),
      ),
  ],
  [
    "wrongDerived",
    "Wrong: derived slot",
    "percent",
    ({ runs }) =>
      ratio(
        sum(runs, (run) => run.derivedWrong),
        sum(runs, (run) => run.derivedScored),
      ),
  ],
  ["unscored", "No scored step", "count", ({ runs }) => sum(runs, (run) => run.curve.length === 0)],
];

export function successColumn<Run extends Score>(bootstrap: BootstrapOptions<Run>): ColumnOf<Group<Run>> {
  return ["success", "Success", "percent", ({ runs }) => estimate(runs, (run) => run.success, undefined, bootstrap)];
}

/** The wrong-entity rate at each scored step, up to `longest`: over all workflows that got there, and on the cohort. */
export function curves(
  name: string,
  about: string,
  groups: [label: string, runs: Score[]][],
  longest: number,
): StudyPlot[] {
  const plot = (suffix: string, title: string, fewest: number, steps: number): StudyPlot => ({
    name: name + suffix,
    title,
    xLabel: "Scored step",
    yLabel: "Wrong entity",
    series: groups.map(([label, runs]) => ({
      label,
      points: Array.from({ length: steps }, (_, index) => {
        const there = runs.filter(({ curve }) => curve.length > index && curve.length >= fewest);
        return {
          x: index + 1,
          rate: ratio(
            sum(there, ({ curve }) => curve[index] ?? 0),
            there.length,
          ),
        };
      }),
    })),
  });
  const title = `Wrong-entity rate by step${about}`;
  return [
    plot("", title, 0, longest),
    plot("-cohort", `${title}, on the workflows with ${COHORT_STEPS} or more scored steps`, COHORT_STEPS, COHORT_STEPS),
  ];
}
