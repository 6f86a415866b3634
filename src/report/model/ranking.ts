/** The order of models. Two are compared only on the tasks that both ran, and a task's trials count as one. */

type Side = "archived" | "replayed";

export interface Results {
  model: string;
  /** Whether each run of a task passed, where that is known. */
  tasks: Map<string, Partial<Record<Side, boolean>>[]>;
}

/** The least and the most that a figure can be, given what is unknown. */
export type Bounds = [number, number];

export interface Pairing extends Record<Side, Bounds> {
  first: string;
  second: string;
  /** How many tasks both ran. `archived` and `replayed` bound how many more of those the first passed. */
  tasks: number;
  /** Their order in the replay is certainly not the archive's. */
  changed: boolean;
  /** Of a two-sided sign test on the replay, over the tasks whose runs all have a verdict. */
  p: number;
  withinSamplingError: boolean;
}

const SIGNIFICANCE = 0.05;

function passRate(runs: Partial<Record<Side, boolean>>[], side: Side): Bounds {
  const share = (wanted: (boolean | undefined)[]) =>
    runs.filter((run) => wanted.includes(run[side])).length / runs.length;
  return [share([true]), share([true, undefined])];
}

/** The chance of a split at least as uneven, if either model is as likely to win a task. Logarithms keep it finite. */
export function signTest(wins: number, losses: number): number {
  const count = wins + losses;
  let logChance = -count * Math.LN2;
  let tail = 0;
  for (let fewer = 0; fewer <= Math.min(wins, losses); fewer++) {
    tail += Math.exp(logChance);
    logChance += Math.log((count - fewer) / (fewer + 1));
  }
  return Math.min(1, 2 * tail);
}

/** Thirds of a task must add up to a tie, and not to nearly one. */
const sumOf = (values: number[]) => Math.round(values.reduce((sum, value) => sum + value, 0) * 1e6) / 1e6 + 0;

export function compareOnSharedTasks(first: Results, second: Results): Pairing | undefined {
  const shared = [...first.tasks].flatMap(([task, ours]) => {
    const theirs = second.tasks.get(task);
    return theirs ? [{ ours, theirs }] : [];
  });
  if (shared.length === 0) return undefined;
  const leadsOn = (side: Side) =>
    shared.map(({ ours, theirs }): Bounds => {
      const [[ourLeast, ourMost], [theirLeast, theirMost]] = [passRate(ours, side), passRate(theirs, side)];
      return [ourLeast - theirMost, ourMost - theirLeast];
    });
  const total = (leads: Bounds[]): Bounds => [
    sumOf(leads.map(([least]) => least)),
    sumOf(leads.map(([, most]) => most)),
  ];
  const leads = leadsOn("replayed");
  const [archived, replayed] = [total(leadsOn("archived")), total(leads)];
  const decided = leads.flatMap(([least, most]) => (least === most ? [least] : []));
  const p = signTest(decided.filter((lead) => lead > 0).length, decided.filter((lead) => lead < 0).length);
  const isBelow = (lower: Bounds, upper: Bounds) => Math.sign(lower[1]) < Math.sign(upper[0]);
  return {
    first: first.model,
    second: second.model,
    tasks: shared.length,
    archived,
    replayed,
    changed: isBelow(archived, replayed) || isBelow(replayed, archived),
    p,
    withinSamplingError: p >= SIGNIFICANCE,
  };
}

/** One more than the number of models that are ahead: certainly, and possibly. */
export function ranksOf(model: string, pairings: readonly Pairing[]): Record<Side, Bounds> | undefined {
  const own = pairings.filter(({ first, second }) => first === model || second === model);
  if (own.length === 0) return undefined;
  function rank(side: Side): Bounds {
    const deficits = own.map(
      ({ first, [side]: [least, most] }): Bounds => (first === model ? [-most, -least] : [least, most]),
    );
    return [1 + deficits.filter(([least]) => least > 0).length, 1 + deficits.filter(([, most]) => most > 0).length];
  }
  return { archived: rank("archived"), replayed: rank("replayed") };
}
