/** Where two texts differ, word by word. A time, a UUID or an address is one word. */
import { diffArrays } from "diff";

/** A stretch of a text, from `start` up to, and without, `end`. */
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

export interface Piece extends Span {
  text: string;
}

/** A stretch of the left text, and what stands in its place in the right one. */
export interface Hunk {
  left: Piece;
  right: Piece;
}

const LETTERS = String.raw`[\p{L}\p{N}_]`;
/** A zone's offset is a word of its own, since it has another cause than the time before it. */
const OFFSET = String.raw`(?<=:\d\d(?:\.\d+)? ?)[+-]\d\d:?\d\d(?![\d:])`;
const WORD = new RegExp(`${OFFSET}|${LETTERS}+(?:(?!${OFFSET})[.:@+-]${LETTERS}+)*`, "gu");
const LONE_OFFSET = /^[+-]\d\d:?\d\d$/;
const BREAK = /[\s",]/;
/** Past this many edits, everything between the first and the last difference is one hunk. */
const MOST_EDITS = 600;

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

function isWord(text: string): boolean {
  return text.length < 2000 && (wordsOf(text)[0] === text || LONE_OFFSET.test(text));
}

/** The words of `piece` that lie in none of the spans. */
export function wordsOutside(piece: Piece, spansAt: Finder<Span>): string[] {
  const words = [...piece.text.matchAll(WORD)].filter(({ index, 0: word }) => {
    const start = piece.start + index;
    const end = start + word.length;
    return !spansAt({ start, end }).some((span) => span.start < end && start < span.end);
  });
  return words.map(([word]) => word);
}

/** Whether hunks only put the same words in another order. */
export function isReordering(hunks: Hunk[]): boolean {
  const words = (side: keyof Hunk) =>
    hunks
      .flatMap((hunk) => wordsOf(hunk[side].text))
      .sort()
      .join(" ");
  return words("left") !== "" && words("left") === words("right");
}

/** One word in place of another. */
export function isSwap({ left, right }: Hunk): boolean {
  return isWord(left.text) && isWord(right.text);
}

/** Words, and single characters between them. */
function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  let done = 0;
  for (const { index, 0: word } of [...text.matchAll(WORD), { index: text.length, 0: "" }]) {
    for (; done < index; done++) tokens.push(text.charAt(done));
    if (word) tokens.push(word);
    done += word.length;
  }
  return tokens;
}

/** How much both texts share at each end, in whole words, so that a large table costs no more than its change. */
function sharedEnds(left: string, right: string): [number, number] {
  const most = Math.min(left.length, right.length);
  let [head, tail] = [0, 0];
  while (head < most && left[head] === right[head]) head++;
  while (head > 0 && !BREAK.test(left.charAt(head - 1))) head--;
  while (tail < most - head && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
  while (tail > 0 && !BREAK.test(left.charAt(left.length - tail))) tail--;
  return [head, tail];
}

/** The lengths of what is kept, removed and added, in order. */
function edits(left: string, right: string): { length: number; removed?: boolean; added?: boolean }[] {
  const [olds, news] = [tokensOf(left), tokensOf(right)];
  const alike = (token: string, at: number) => token === news[at] || (isWord(token) && isWord(news[at] ?? ""));
  // With the same punctuation throughout, words pair up by position, which a shortest edit need not respect.
  const changes =
    olds.length === news.length && olds.every(alike)
      ? olds.flatMap((token, at) =>
          token === news[at]
            ? [{ value: [token] }]
            : [
                { value: [token], removed: true },
                { value: news.slice(at, at + 1), added: true },
              ],
        )
      : diffArrays(olds, news, { maxEditLength: MOST_EDITS });
  const whole = [
    { value: [left], removed: true },
    { value: [right], added: true },
  ];
  return (changes ?? whole).map(({ value, ...kind }) => ({ ...kind, length: value.join("").length }));
}

/** Nothing stands between a time and its offset, so a diff takes them for one change. */
function offsetApart(hunk: Hunk): Hunk[] {
  const [left, right] = [hunk.left, hunk.right].map(({ start, end, text }) => {
    const [time = "", offset = ""] = wordsOf(text);
    const middle = start + time.length;
    return offset && time + offset === text
      ? [
          { start, end: middle, text: time },
          { start: middle, end, text: offset },
        ]
      : [];
  });
  const halves = (left ?? []).flatMap((piece, at) => (right?.[at] ? [{ left: piece, right: right[at] }] : []));
  return halves.length > 0 ? halves : [hunk];
}

export function hunksOf(left: string, right: string): Hunk[] {
  if (left === right) return [];
  const [head, tail] = sharedEnds(left, right);
  const piece = (text: string, start: number, end: number): Piece => ({ start, end, text: text.slice(start, end) });
  const joined = (first: Hunk, last: Hunk): Hunk => ({
    left: piece(left, first.left.start, last.left.end),
    right: piece(right, first.right.start, last.right.end),
  });
  const found: Hunk[] = [];
  let [leftAt, rightAt] = [head, head];
  for (const edit of edits(left.slice(head, left.length - tail), right.slice(head, right.length - tail))) {
    const hunk = {
      left: piece(left, leftAt, edit.added ? leftAt : leftAt + edit.length),
      right: piece(right, rightAt, edit.removed ? rightAt : rightAt + edit.length),
    };
    const last = found.at(-1);
    const goesOn = last?.left.end === leftAt && last.right.end === rightAt;
    if (edit.added || edit.removed) found.push(last && goesOn ? joined(found.pop() ?? last, hunk) : hunk);
    [leftAt, rightAt] = [hunk.left.end, hunk.right.end];
  }
  // Two rewritten stretches with only punctuation between them are one change: that punctuation agrees by chance.
  const merged: Hunk[] = [];
  for (const hunk of found.flatMap(offsetApart)) {
    const last = merged.at(-1);
    const apart = !last || (isSwap(last) && isSwap(hunk)) || wordsOf(left.slice(last.left.end, hunk.left.start)).length;
    merged.push(apart ? hunk : joined(merged.pop() ?? hunk, hunk));
  }
  return merged;
}
