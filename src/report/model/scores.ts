/** Would the leaderboard change? Archived against replayed passes, for each evaluation of a model. */
import { basename, sep } from "node:path";
import { groupBy } from "../../support/group-by.js";
import { compareText } from "../../support/text.js";
import type { CaseSummary } from "./case-summary.js";
import { type Bounds, compareOnSharedTasks, type Pairing, type Results, ranksOf } from "./ranking.js";

/** `archived` and `replayed` count passes, and `unknown` the runs for which the replay gave no verdict. */
export interface Score {
  model: string;
  control: string;
  runs: number;
  archived: number;
  replayed: number;
  unknown: number;
}

export interface Standing extends Score {
  /** Whether a run is of this evaluation. */
  has: (each: CaseSummary) => boolean;
  /** Runs without an archived verdict. */
  ungraded: number;
  /** The ids of runs that failed in the archive and pass now, and the reverse. */
  gained: string[];
  lost: string[];
  /** Among the models with which it shares tasks, if there are any. */
  rank?: { archived: Bounds; replayed: Bounds };
}

export interface Leaderboard {
  standings: Standing[];
  /** Neighbours in the order of the replay, and any two whose order changed. */
  pairs: (Pairing & { control: string })[];
}

const NO_MODEL = "(no model named)";

/** The last part of a path that none of the others has in that place, or else all of it. */
function distinctPart(path: string, others: string[]): string {
  const fromEnd = (each: string) => each.split(sep).reverse();
  const rest = others.map(fromEnd);
  return fromEnd(path).find((part, depth) => rest.every((other) => other[depth] !== part)) ?? path;
}

const modelOf = ({ model, archive }: CaseSummary) => model ?? (archive ? basename(archive) : NO_MODEL);

const sameEvaluationAs = (one?: CaseSummary) => (other: CaseSummary) =>
  one !== undefined && modelOf(one) === modelOf(other) && (one.archive ?? "") === (other.archive ?? "");

/** The cases of each evaluation, under its model's name. Two of one model are told apart by their paths. */
function evaluations(cases: readonly CaseSummary[]): [string, CaseSummary[]][] {
  const byModel = groupBy(cases, modelOf);
  return [...byModel].flatMap(([model, all]) => {
    const byArchive = groupBy(all, ({ archive = "" }) => archive);
    return [...byArchive].map(([path, some]): [string, CaseSummary[]] => {
      const others = [...byArchive.keys()].filter((other) => other !== path);
      return [others.length > 0 ? `${model} (${distinctPart(path, others) || "other runs"})` : model, some];
    });
  });
}

function standingOf(model: string, control: string, cases: CaseSummary[]): [Standing, Results] {
  const runs = cases.map(({ id, task, archivedVerdict, controls }) => {
    return { id, task, archived: archivedVerdict?.success, replayed: controls[control]?.success };
  });
  const having = (wanted: (run: (typeof runs)[number]) => boolean | undefined) =>
    runs.filter(wanted).map(({ id }) => id);
  const standing = {
    model,
    control,
    runs: runs.length,
    has: sameEvaluationAs(cases[0]),
    archived: having(({ archived }) => archived).length,
    replayed: having(({ replayed }) => replayed).length,
    unknown: having(({ replayed }) => replayed === undefined).length,
    ungraded: having(({ archived }) => archived === undefined).length,
    gained: having(({ archived, replayed }) => archived === false && replayed).sort(compareText),
    lost: having(({ archived, replayed }) => archived && replayed === false).sort(compareText),
  };
  return [standing, { model, tasks: groupBy(runs, ({ task }) => task) }];
}

function underControl(named: [string, CaseSummary[]][], control: string): Leaderboard {
  const entries = named
    .map(([model, cases]) => standingOf(model, control, cases))
    .filter(([{ runs, unknown, ungraded }]) => unknown < runs || ungraded < runs)
    .sort(([a], [b]) => b.replayed / b.runs - a.replayed / a.runs || compareText(a.model, b.model));
  const rows = entries.map(([, first], at) =>
    entries.slice(at + 1).flatMap(([, second]) => compareOnSharedTasks(first, second) ?? []),
  );
  const pairings = rows.flat();
  return {
    standings: entries.map(([standing]) => ({ ...standing, rank: ranksOf(standing.model, pairings) })),
    pairs: rows.flatMap((row) =>
      row.filter((pair, at) => at === 0 || pair.changed).map((pair) => ({ control, ...pair })),
    ),
  };
}

/** An evaluation without a single verdict, archived or replayed, is left out. */
export function leaderboardOf(cases: readonly CaseSummary[], controls: readonly string[]): Leaderboard {
  const named = evaluations(cases);
  const boards = controls.map((control) => underControl(named, control));
  return { standings: boards.flatMap(({ standings }) => standings), pairs: boards.flatMap(({ pairs }) => pairs) };
}
