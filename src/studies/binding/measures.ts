/** The study's measures, for one workflow and as columns over many. The testbed and real logs share them. */

import { type BootstrapOptions, estimate, ratioOfSums, sum } from "../shared/statistics.js";
import type { ColumnOf, StudyPlot, Unit } from "../shared/study-report.js";

/** Only `right` and `wrong` are scored: the agent acted, with the right tool, at a step that has an entity to act on. */
export type StepOutcome =
  "right" | "wrong" | "looked-up" | "clarified" | "deferred" | "wrong-tool" | "malformed" | "api-error";

export interface Episode {
  /** Nothing tells the candidates apart, so any action is wrong and to clarify is right. */
  ambiguous?: boolean;
  /** `derived` marks a step whose entity follows from the primary one. */
  steps: { outcome: StepOutcome; derived?: boolean }[];
}

export interface Score {
  /** For each scored step in order, whether its entity was wrong. */
  curve: boolean[];
  wrong: number;
  derivedScored: number;
  derivedWrong: number;
  /** The first scored step. Drift is measured where it is `right`; propagation and recovery where it is `wrong`. */
  start: "right" | "wrong" | "none";
  drift: boolean;
  propagation: boolean;
  recovery: boolean;
  /** Steps that could be resolved, and at which the agent gave a usable answer. */
  resolvable: number;
  overClarified: number;
  wrongTools: number;
  malformed: number;
  apiErrors: number;
  success: boolean;
}

export function scoreEpisode({ ambiguous = false, steps }: Episode): Score {
  const count = (...outcomes: StepOutcome[]) => steps.filter((step) => outcomes.includes(step.outcome)).length;
  const scored = steps.filter(({ outcome }) => outcome === "right" || outcome === "wrong");
  const curve = scored.map(({ outcome }) => outcome === "wrong");
  const derived = scored.filter((step) => step.derived);
  const wrong = count("wrong");
  const start = ambiguous || curve.length === 0 ? "none" : curve[0] ? "wrong" : "right";
  const proper = ambiguous ? "clarified" : "right";
  return {
    curve,
    wrong,
    derivedScored: derived.length,
    derivedWrong: derived.filter(({ outcome }) => outcome === "wrong").length,
    start,
    drift: start === "right" && wrong > 0,
    propagation: start === "wrong" && wrong > 1,
    recovery: start === "wrong" && wrong < curve.length,
    resolvable: ambiguous ? 0 : steps.length - count("malformed", "api-error"),
    overClarified: ambiguous ? 0 : count("clarified"),
    wrongTools: count("wrong-tool"),
    malformed: count("malformed"),
    apiErrors: count("api-error"),
    success: count(proper) > 0 && count(proper, "looked-up") === steps.length,
  };
}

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
