import seedrandom from "seedrandom";
import { groupBy } from "../../support/group-by.js";

export type Interval = readonly [low: number, high: number];

/** A rate or a ratio. With an empty denominator it has no value, which is not the same as zero. */
export interface Estimate {
  numerator: number;
  denominator: number;
  value?: number;
  /** 95%, by percentiles of a bootstrap. */
  interval?: Interval;
}

export interface BootstrapOptions<Unit> {
  /** Units with the same key are drawn together, as the runs of one task are. By default each is drawn alone. */
  cluster?: (unit: Unit) => string;
  draws?: number;
  seed?: number;
}

const DEFAULT_DRAWS = 10_000;
export const DEFAULT_SEED = 42;
const TAIL = 0.025;

export function ratio(numerator: number, denominator: number): Estimate {
  return denominator === 0 ? { numerator, denominator } : { numerator, denominator, value: numerator / denominator };
}

export function sum<Unit>(units: readonly Unit[], amount: (unit: Unit) => number | boolean): number {
  return units.reduce((total, unit) => total + Number(amount(unit)), 0);
}

/** As `estimate`, without an interval. */
export function ratioOfSums<Unit>(
  units: readonly Unit[],
  numerator: (unit: Unit) => number | boolean,
  denominator: (unit: Unit) => number | boolean = () => 1,
): Estimate {
  return ratio(sum(units, numerator), sum(units, denominator));
}

function quantile(sorted: Float64Array, share: number): number {
  const position = (sorted.length - 1) * share;
  const below = sorted[Math.floor(position)] ?? Number.NaN;
  const above = sorted[Math.ceil(position)] ?? Number.NaN;
  return below + (above - below) * (position - Math.floor(position));
}

type Totals = readonly [numerator: number, denominator: number];

function percentileInterval(clusters: readonly Totals[], draws: number, seed: number): Interval | undefined {
  const random = seedrandom.xor128(String(seed));
  const numerators = Float64Array.from(clusters, (totals) => totals[0]);
  const denominators = Float64Array.from(clusters, (totals) => totals[1]);
  const values: number[] = [];
  for (let draw = 0; draw < draws; draw++) {
    let numerator = 0;
    let denominator = 0;
    for (let taken = 0; taken < clusters.length; taken++) {
      const index = Math.floor(random() * clusters.length);
      numerator += numerators[index] ?? 0;
      denominator += denominators[index] ?? 0;
    }
    if (denominator !== 0) values.push(numerator / denominator);
  }
  // The draws without a value could all lie in one tail; if they would fill it, that bound is not known.
  if (values.length === 0 || values.length < draws * (1 - TAIL)) return undefined;
  const sorted = Float64Array.from(values).sort();
  return [quantile(sorted, TAIL), quantile(sorted, 1 - TAIL)];
}

/**
 * A ratio of two sums over the same units, with a seeded bootstrap interval: a rate, a mean, a conditional rate or a
 * paired comparison. The order of the units does not count. Fewer than two clusters give no interval.
 */
export function estimate<Unit>(
  units: readonly Unit[],
  numerator: (unit: Unit) => number | boolean,
  denominator: (unit: Unit) => number | boolean = () => 1,
  { cluster, draws = DEFAULT_DRAWS, seed = DEFAULT_SEED }: BootstrapOptions<Unit> = {},
): Estimate {
  const point = ratioOfSums(units, numerator, denominator);
  const groups = cluster ? [...groupBy(units, cluster).values()] : units.map((unit) => [unit]);
  if (point.value === undefined || groups.length < 2) return point;
  const clusters = groups
    .map((group): Totals => [sum(group, numerator), sum(group, denominator)])
    .sort((left, right) => left[0] - right[0] || left[1] - right[1]);
  const interval = percentileInterval(clusters, draws, seed);
  return interval ? { ...point, interval } : point;
}
