/** Leaves out the words that vary between replays of the same code. A text with such gaps is a pattern. */
import { diffArrays } from "diff";
import { unmatched } from "../../core/trace/row-diff.js";

const ANY_NUMBER = "‹any number›";
const ANY_WORD = "‹any word›";
/** Stands where even the number of words varied. It could hide anything, so a run that has one is never the same. */
const ANY_TEXT = "‹any text›";
const GAP = /‹any (?:number|word|text)›/;

/** A gap or a masked secret, a whole number, id or time, or any one character. A line break may be escaped. */
const WORDS =
  /(?:[A-Za-z]+[-_])?‹[^‹›\n]{1,40}›|\\[nrt]|(?:-(?=\d))?[\p{L}\p{N}_]+(?:(?:[.-]|(?<=\d)[:+](?=\d))[\p{L}\p{N}_]+)*|./gsu;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
/** The hash of a whole text is no word. */
const WORD = /^(?:[\p{L}\p{N}_]|-.|‹(?!sha256).)/u;
const MOST_EDITS = 300;

export const wordsOf = (text: string): string[] => text.match(WORDS) ?? [];

/** Keeps a text that happens to look like a gap from being taken for one. */
export const literal = (text: string) => text.replaceAll("‹any ", "‹ any ");

export const hasGap = (pattern: string) => GAP.test(pattern);
export const isLoose = (pattern: string) => pattern.includes(ANY_TEXT);

function fitsWord(pattern: string, word: string): boolean {
  if (pattern === ANY_NUMBER) return word === pattern || NUMBER.test(word);
  if (!pattern.endsWith(ANY_WORD)) return pattern === word;
  return WORD.test(word) && word.startsWith(pattern.slice(0, -ANY_WORD.length));
}

export function fits(pattern: string, text: string): boolean {
  if (pattern === text || !hasGap(pattern)) return pattern === text;
  const words = wordsOf(text);
  const [head = [], tail] = pattern.split(ANY_TEXT).map(wordsOf);
  if (tail ? head.length + tail.length > words.length : head.length !== words.length) return false;
  const fitsFrom = (part: string[], start: number) => part.every((word, at) => fitsWord(word, words[start + at] ?? ""));
  return fitsFrom(head, 0) && (!tail || fitsFrom(tail, words.length - tail.length));
}

function gapFor(one: string, other: string): string | undefined {
  if (fitsWord(one, other)) return one;
  if (!WORD.test(one) || !WORD.test(other)) return undefined;
  if (fitsWord(ANY_NUMBER, one) && NUMBER.test(other)) return ANY_NUMBER;
  const [prefix = ""] = /^[A-Za-z]+[-_]/.exec(one) ?? [];
  return other.startsWith(prefix) ? prefix + ANY_WORD : ANY_WORD;
}

/** The narrowest pattern that fits both `text` and whatever `pattern` fits. */
export function widened(pattern: string, text: string): string {
  if (fits(pattern, text)) return pattern;
  const [olds, news] = [wordsOf(pattern), wordsOf(text)];
  if (olds.length === news.length && !isLoose(pattern)) {
    const gaps = olds.map((word, at) => gapFor(word, news[at] ?? ""));
    if (!gaps.includes(undefined)) return gaps.join("");
  }
  const shortest = Math.min(olds.length, news.length);
  const agree = (at: number) => !isLoose(olds.at(at) ?? "") && fitsWord(olds.at(at) ?? "", news.at(at) ?? "");
  let [head, tail] = [0, 0];
  while (head < shortest && agree(head)) head++;
  while (head + tail < shortest && agree(-1 - tail)) tail++;
  return [...olds.slice(0, head), ANY_TEXT, ...olds.slice(olds.length - tail)].join("");
}

/** The stretches of words that two texts share, and that only one has. A gap that fits is filled from `text`. */
export function wordChanges(pattern: string, text: string) {
  return diffArrays(wordsOf(pattern), wordsOf(text), { comparator: fitsWord, maxEditLength: MOST_EDITS });
}

/** The pattern with each gap filled from `text`, so that only what changed tells them apart. */
export function filled(pattern: string, text: string): string {
  const changes = hasGap(pattern) ? wordChanges(pattern, text) : undefined;
  return changes?.flatMap(({ added, value }) => (added ? [] : value)).join("") ?? pattern;
}

/** The patterns that no line fits, and the lines that fit no pattern. Their order does not count. */
export function unfitted(patterns: string[], lines: string[]): [string[], string[]] {
  const [open, extra] = unmatched(patterns, lines, (line) => line);
  // The narrowest go first, so that a wide one does not take the only line that they fit.
  const narrowestFirst = open.sort((one, other) => one.split(GAP).length - other.split(GAP).length);
  const missing = narrowestFirst.filter((pattern) => {
    const at = hasGap(pattern) ? extra.findIndex((line) => fits(pattern, line)) : -1;
    if (at >= 0) extra.splice(at, 1);
    return at < 0;
  });
  return [missing, extra];
}

/** Pairs each of `olds` with the one of `news` that has most of its words in the same places. */
export function likestPairs(olds: string[], news: string[]): [string | undefined, string | undefined][] {
  const free = news.map((line) => ({ line, words: wordsOf(line) }));
  const pairs = olds.map((old): [string, string | undefined] => {
    const words = wordsOf(old);
    const scores = free.map((each) => words.filter((word, at) => word === each.words[at]).length);
    const best = scores.reduce((most, score, at) => (score > (scores[most] ?? 0) ? at : most), 0);
    return [old, free.splice(best, 1)[0]?.line];
  });
  return [...pairs, ...free.map(({ line }): [undefined, string] => [undefined, line])];
}

/** As `widened`, for lines in any order. */
export function widenedLines(patterns: string[], lines: string[]): string[] {
  const [missing, extra] = unfitted(patterns, lines);
  const [kept] = unmatched(patterns, missing, (line) => line);
  if (missing.length !== extra.length) return [...kept.filter((line) => line !== ANY_TEXT), ANY_TEXT];
  return [...kept, ...likestPairs(missing, extra).map(([old = "", line = ""]) => widened(old, line))];
}

/** For something that one replay had and another lacked. */
export const ANYTHING = ANY_TEXT;
