/** Bisects for the versions that restore a value, without assuming that they are adjacent or lie at one end. */

/** `seen` tells apart versions that are wrong in different ways. Undefined is a version that cannot be run. */
export type Probe = (index: number) => Promise<{ restores: boolean; seen: string } | undefined>;

export interface VersionRange {
  length: number;
  /** The version that the audit ran, which is known not to restore the value. */
  current: { index: number; seen: string };
  /** Indexes to try first. */
  hints?: number[];
  /** Indexes that may lie next to the boundary. */
  likely?: number[];
  /** Where a restoring version must lie, if no hint is one. Its ends are tried first. By default, anywhere. */
  among?: [first: number, last: number];
  mostTries: number;
  /** Also try versions between two that are wrong in the same way. */
  thorough?: boolean;
}

/** Every index here was tried, or is the current one. */
export interface Boundary {
  /** The restoring version nearest to the current one, and its nearest neighbour that runs and does not restore. */
  good: number;
  bad: number;
  restoring: number[];
}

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

/** Indexes at doubling distances from `start`: first the older ones, then the newer ones. */
function leaps(start: number, length: number): number[] {
  const distances = Array.from({ length: Math.ceil(Math.log2(length)) + 1 }, (_, power) => 2 ** power);
  return [
    ...distances.map((far) => Math.max(0, start - far)),
    ...distances.map((far) => Math.min(length - 1, start + far)),
  ];
}

export async function findBoundary(range: VersionRange, probe: Probe): Promise<Boundary | undefined> {
  const { length, current, among: [first, last] = [0, length - 1] } = range;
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
    const ends = [first - 1, ...indexes().filter((index) => index >= first && index <= last), last + 1];
    const gaps = ends.slice(1).flatMap((high, at) => {
      const low = ends[at] ?? -1;
      const middle = middleOf(low, high, tried);
      const changes = low >= first && high <= last && tried.get(low)?.seen !== tried.get(high)?.seen;
      return middle !== undefined && (changes || range.thorough)
        ? [{ middle, weight: high - low + (changes ? length : 0) }]
        : [];
    });
    return gaps.sort((one, other) => other.weight - one.weight)[0]?.middle;
  }

  for (const index of range.hints ?? []) if (indexes(true).length === 0) await attempt(index);
  // The oldest versions often cannot be run, and then a later one stands in.
  const standIn = () =>
    tried.has(first) && !tried.get(first) ? middleOf(first, Math.min(last, current.index), tried) : undefined;
  const planned = range.among ? [last, first] : leaps(current.index, length);
  while (indexes(true).length === 0) {
    const hasOlder = indexes().some((index) => index < Math.min(last, current.index));
    const next = planned.shift() ?? (hasOlder ? undefined : standIn()) ?? mostPromising();
    if (next === undefined || tried.size > range.mostTries) return undefined;
    await attempt(next);
  }
  for (;;) {
    const distance = (index: number) => Math.abs(index - current.index);
    const [good = 0] = indexes(true).sort((one, other) => distance(one) - distance(other));
    const wrong = indexes(false);
    const bad = (good < current.index ? wrong.find((at) => at > good) : wrong.findLast((at) => at < good)) as number;
    const next =
      range.likely?.find((at) => (at - good) * (bad - at) > 0 && !tried.has(at)) ?? middleOf(good, bad, tried);
    if (next === undefined) return { good, bad, restoring: indexes(true) };
    await attempt(next);
  }
}
