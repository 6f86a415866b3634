/** Stretches of a text, and which of them meet. */

/** From `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Whether two spans share a character, or one is empty and touches the other. */
export function overlap(one: Span, other: Span): boolean {
  const slack = one.start === one.end || other.start === other.end ? 1 : 0;
  return one.start < other.end + slack && other.start < one.end + slack;
}

/** Gives the items that overlap a span, by their start. */
export type Finder<Item> = (span: Span) => Item[];

/** A table can differ in every row, so asking about each of its spans must not go through all the others. */
export function finderOf<Item>(items: Item[], spanOf: (item: Item) => Span): Finder<Item> {
  const sorted = items.toSorted((one, other) => spanOf(one).start - spanOf(other).start);
  let farthest = 0;
  const reaches = sorted.map((item) => {
    farthest = Math.max(farthest, spanOf(item).end);
    return farthest;
  });
  return (span) => {
    const first = firstWhere(sorted.length, (at) => (reaches[at] as number) >= span.start);
    const beyond = firstWhere(sorted.length, (at) => spanOf(sorted[at] as Item).start > span.end);
    return sorted.slice(first, beyond).filter((item) => overlap(spanOf(item), span));
  };
}

/** The first index from which on `holds` is true, or `length`. */
function firstWhere(length: number, holds: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const finderOfSpans = (spans: Span[]): Finder<Span> => finderOf(spans, (span) => span);
