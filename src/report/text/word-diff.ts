import { diffArrays } from "diff";
import { grouped } from "../../support/text.js";
import { type Styled, styled } from "../document/document.js";
import { wordsOf } from "./words.js";

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
/** Bounds on the work of a diff. They are not times, so that the result is the same on every machine. */
const MOST_COMPARED = 100_000;
const MOST_EDITS = 200;
const LONGEST_WORD = 50;

const isInPair = (text: string, index: number) => /[\udc00-\udfff]/.test(text[index] ?? "");
/** Never parts a surrogate pair. */
const slice = (text: string, from: number, to = text.length) =>
  text.slice(from - Number(from > 0 && isInPair(text, from)), to - Number(to > 0 && isInPair(text, to)));

const gap = (characters: number) => styled("gap", `‹${grouped(characters)} more characters›`);

function commonPrefix(left: string, right: string): number {
  let length = 0;
  while (length < left.length && left.charCodeAt(length) === right.charCodeAt(length)) length++;
  return length;
}

function commonSuffix(left: string, right: string, most: number): number {
  let length = 0;
  while (length < most && left.at(-1 - length) === right.at(-1 - length)) length++;
  return length;
}

/** By words, or else by lines, or else as one whole change. */
function changes(left: string, right: string): Styled[] {
  for (const unitsOf of left.length + right.length > MOST_COMPARED ? [] : [wordsOf, linesOf]) {
    const parts = diffArrays(unitsOf(left), unitsOf(right), { maxEditLength: MOST_EDITS });
    if (!parts) continue;
    return parts.map(({ value, removed, added }) => {
      return { text: value.join(""), style: removed ? "removed" : added ? "added" : undefined };
    });
  }
  return [styled("removed", left), styled("added", right)];
}

function joined(spans: Styled[]): Styled[] {
  const result: Styled[] = [];
  for (const span of spans.filter(({ text }) => text !== "")) {
    const last = result.at(-1);
    if (last && last.style === span.style) last.text += span.text;
    else result.push({ ...span });
  }
  return result;
}

/** About `limit` characters of one side: its changes, and what is around them. Every cut is shown. */
function around(spans: Styled[], limit: number): Styled[] {
  let left = spans.reduce((length, { text }) => length + text.length, 0);
  if (left <= limit) return spans;
  const context = Math.ceil(limit / 8);
  const result: Styled[] = [];
  let room = limit;
  for (const [index, { text, style }] of spans.entries()) {
    if (room <= 0) return [...result, gap(left)];
    const head = style ? Math.max(room, context) : index > 0 ? context : 0;
    const tail = style || (index > 0 && index === spans.length - 1) ? 0 : context;
    const hidden = text.length - head - tail;
    if (hidden <= LONGEST_WORD) result.push({ text, style });
    else result.push({ text: slice(text, 0, head), style }, gap(hidden), { text: slice(text, head + hidden), style });
    room -= Math.min(text.length, head + tail);
    left -= text.length;
  }
  return result.filter(({ text }) => text !== "");
}

/** Both texts as one, in which what only the left has is `removed`, and what only the right has is `added`. */
export function aligned(left: string, right: string): Styled[] {
  // The common ends are cut off first, but not so closely as to cut into the words that differ.
  const prefix = commonPrefix(left, right);
  const suffix = commonSuffix(left, right, Math.min(left.length, right.length) - prefix);
  const [start, end] = [Math.max(0, prefix - LONGEST_WORD), Math.max(0, suffix - LONGEST_WORD)];
  const middle = (text: string) => slice(text, start, text.length - end);
  return [
    { text: slice(left, 0, start) },
    ...changes(middle(left), middle(right)),
    { text: slice(left, left.length - end) },
  ];
}

/** Two texts, each with what the other lacks marked. */
export function wordDiff(left: string, right: string, limit = Number.POSITIVE_INFINITY): [Styled[], Styled[]] {
  const spans = aligned(left, right);
  const without = (other: Styled["style"]) => around(joined(spans.filter(({ style }) => style !== other)), limit);
  return [without("added"), without("removed")];
}

/** The start of a text, and how much more there is. */
export function shortened(text: string, limit: number): Styled[] {
  return text.length <= limit + LONGEST_WORD ? [{ text }] : [{ text: slice(text, 0, limit) }, gap(text.length - limit)];
}

/** From `from`, at most `length` characters, with an ellipsis for each cut. */
export function excerpt(text: string, length: number, from = 0): string {
  const kept = `${from > 0 ? "…" : ""}${slice(text, from, from + length)}${from + length < text.length ? "…" : ""}`;
  // A copy, since a slice would keep the whole of a long text alive.
  return structuredClone(kept);
}
