/** The measures over a set of workflows, as columns that the testbed's tables and those of real logs share. */
import { type BootstrapOptions, estimate, ratioOfSums, sum } from "../shared/statistics.js";
import type { ColumnOf, StudyPlot, Unit } from "../shared/study-report.js";
import type { Score } from "./measures.js";

/** The fixed cohort is the workflows with at least this many scored steps. */
const COHORT_STEPS = 3;

export interface Group<Run extends Score> {
  label: string;
  runs: Run[];
}

type Amount<Run> = (run: Run) => number | boolean;

export function totalColumn<Run extends Score>(key: string, label: string, amount: Amount<Run>): ColumnOf<Group<Run>> {
  return [key, label, "count", ({ runs }) => sum(runs, amount)];
}

const AMOUNTS = {
  all: () => 1,
  wrong: ({ wrong }) => wrong,
  affected: ({ wrong }) => wrong > 0,
  startsRight: ({ start }) => start === "right",
  startsWrong: ({ start }) => start === "wrong",
  primaryWrong: ({ wrong, derivedWrong }) => wrong - derivedWrong,
  primaryScored: ({ curve, derivedScored }) => curve.length - derivedScored,
} satisfies Record<string, Amount<Score>>;

const RATIOS = {
  drift: ["Drift", "percent", ({ drift }) => drift, AMOUNTS.startsRight],
  propagation: ["Propagation", "percent", ({ propagation }) => propagation, AMOUNTS.startsWrong],
  recovery: ["Recovery", "percent", ({ recovery }) => recovery, AMOUNTS.startsWrong],
  success: ["Success", "percent", ({ success }) => success, AMOUNTS.all],
  overClarification: ["Over-clarification", "percent", (run) => run.overClarified, (run) => run.resolvable],
  compounding: ["Compounding", "number", AMOUNTS.wrong, AMOUNTS.affected],
  wrongPrimary: ["Wrong: primary slot", "percent", AMOUNTS.primaryWrong, AMOUNTS.primaryScored],
  wrongDerived: ["Wrong: derived slot", "percent", (run) => run.derivedWrong, (run) => run.derivedScored],
} satisfies Record<string, [label: string, unit: Unit, numerator: Amount<Score>, denominator: Amount<Score>]>;

/** They have intervals only with `bootstrap`. */
export function ratioColumns<Run extends Score>(keys: (keyof typeof RATIOS)[], bootstrap?: BootstrapOptions<Run>) {
  return keys.map((key): ColumnOf<Group<Run>> => {
    const [label, unit, numerator, denominator] = RATIOS[key];
    const cell = ({ runs }: Group<Run>) =>
      bootstrap ? estimate(runs, numerator, denominator, bootstrap) : ratioOfSums(runs, numerator, denominator);
    return [key, label, unit, cell];
  });
}

export const scoredColumn = totalColumn("scored", "Scored", ({ curve }) => curve.length);
export const wrongColumn = totalColumn("wrong", "Wrong actions", AMOUNTS.wrong);
export const unscoredColumn = totalColumn("unscored", "No scored step", ({ curve }) => curve.length === 0);

/** The wrong-entity rate at each scored step, up to `longest`: over all workflows that got there, and on the cohort. */
export function curves(name: string, about: string, groups: Group<Score>[], longest: number): StudyPlot[] {
  const series = (steps: number, fewest: number) =>
    groups.map(({ label, runs }) => ({
      label,
      points: Array.from({ length: steps }, (_, index) => {
        const there = runs.filter(({ curve }) => curve.length > index && curve.length >= fewest);
        return { x: index + 1, rate: ratioOfSums(there, ({ curve }) => curve[index] ?? 0) };
      }),
    }));
  const title = `Wrong-entity rate by step${about}`;
  const axes = { xLabel: "Scored step", yLabel: "Wrong entity" };
  const cohortTitle = `${title}, on the workflows with ${COHORT_STEPS} or more scored steps`;
  return [
    { name, title, ...axes, series: series(longest, 0) },
    { name: `${name}-cohort`, title: cohortTitle, ...axes, series: series(COHORT_STEPS, COHORT_STEPS) },
  ];
}
