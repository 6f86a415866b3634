/** Bisects for the versions that restore a value, without assuming that they are adjacent or lie at one end. */

/** `seen` tells apart versions that are wrong in different ways. Undefined is a version that cannot be run. */
export type Probe = (index: number) => Promise<{ restores: boolean; seen: string } | undefined>;

export interface VersionRange {
  length: number;
  /** The version that the audit ran, which is known not to restore the value. */
  current: { index: number; seen: string };
  /** Indexes to try first. */
  hints?: number[];
  mostTries: number;
  /** Also try versions between two that are wrong in the same way. */
  thorough?: boolean;
}

/** Every index here was tried, or is the current one. */
export interface Boundary {
  /** The restoring version nearest to the current one, and its nearest neighbour that runs and does not restore. */
  good: number;
  bad: number;
  /** The far end of the range of restoring versions that starts at `good`. */
  farGood: number;
  restoring: number[];
}

/** The oldest versions often cannot be run, so the search for the far end gives up after this many of them. */
const MOST_SKIPPED_AT_THE_FAR_END = 3;

/** The untried index nearest to the middle of an open interval. */
function middleOf(one: number, other: number, tried: ReadonlyMap<number, unknown>): number | undefined {
  const [low, high] = [Math.min(one, other), Math.max(one, other)];
  for (
    let [below, above] = [(low + high) >> 1, ((low + high) >> 1) + 1];
    below > low || above < high;
    below--, above++
  ) {
    if (below > low && !tried.has(below)) return below;
    if (above < high && !tried.has(above)) return above;
  }
  return undefined;
}

/** Indexes at doubling distances from the current version: first the older ones, then the newer ones. */
function leaps({ length, current: { index } }: VersionRange): number[] {
  const distances = Array.from({ length: Math.ceil(Math.log2(length)) + 1 }, (_, power) => 2 ** power);
  return [
    ...distances.map((far) => Math.max(0, index - far)),
    ...distances.map((far) => Math.min(length - 1, index + far)),
  ];
}

export async function findBoundary(range: VersionRange, probe: Probe): Promise<Boundary | undefined> {
  const { length, current } = range;
  const tried = new Map<number, Awaited<ReturnType<Probe>>>([[current.index, { restores: false, seen: current.seen }]]);
  const attempt = async (index: number) => {
    if (!tried.has(index)) tried.set(index, await probe(index));
  };
  const indexes = (restores?: boolean) =>
    [...tried]
      .flatMap(([index, result]) => (result && result.restores === (restores ?? result.restores) ? [index] : []))
      .sort((one, other) => one - other);

  /** Prefers a gap between two versions that give different wrong values, and otherwise takes the widest gap. */
  function mostPromising(): number | undefined {
    const ends = [-1, ...indexes(), length];
    const gaps = ends.slice(1).flatMap((high, at) => {
      const low = ends[at] ?? -1;
      const middle = middleOf(low, high, tried);
      const changes = low >= 0 && high < length && tried.get(low)?.seen !== tried.get(high)?.seen;
      return middle !== undefined && (changes || range.thorough)
        ? [{ middle, weight: high - low + (changes ? length : 0) }]
        : [];
    });
    return gaps.sort((one, other) => other.weight - one.weight)[0]?.middle;
  }

  /** From a restoring version, the last one in `direction` that restores, and the first that does not. */
  async function edge(start: number, direction: number, mostSkipped: number): Promise<[good: number, bad?: number]> {
    for (let skipped = 0; ; ) {
      const ahead = (some: number[]) =>
        (direction === 1 ? some : some.toReversed()).filter((index) => (index - start) * direction >= 0);
      const [bad] = ahead(indexes(false));
      const limit = bad ?? (direction === 1 ? length : -1);
      const good = ahead(indexes(true)).findLast((index) => (limit - index) * direction > 0) ?? start;
      const end = limit - direction;
      const next = bad === undefined && !tried.has(end) ? end : middleOf(good, limit, tried);
      if (next === undefined || skipped >= mostSkipped) return [good, bad];
      await attempt(next);
      if (!tried.get(next)) skipped++;
    }
  }

  for (const index of range.hints ?? []) await attempt(index);
  const planned = leaps(range);
  while (indexes(true).length === 0) {
    const next = planned.shift() ?? mostPromising();
    if (next === undefined || tried.size > range.mostTries) return undefined;
    await attempt(next);
  }
  const distance = (index: number) => Math.abs(index - current.index);
  const [nearest = 0] = indexes(true).sort((one, other) => distance(one) - distance(other));
  const towards = nearest < current.index ? 1 : -1;
  const [good, bad = current.index] = await edge(nearest, towards, length);
  const [farthest] = await edge(good, -towards, MOST_SKIPPED_AT_THE_FAR_END);
  // Two ends that restore do not prove that all between them do.
  const between = indexes(true).length <= 2 ? middleOf(good, farthest, tried) : undefined;
  if (between !== undefined) await attempt(between);
  const spoilt = between !== undefined && tried.get(between)?.restores === false;
  const [farGood] = spoilt ? await edge(good, -towards, MOST_SKIPPED_AT_THE_FAR_END) : [farthest];
  return { good, bad, farGood, restoring: indexes(true) };
}
