/** Reads the time that a hunk is part of, however it is written. */
import { en } from "chrono-node";
import { parseTime } from "../../../core/trace/time.js";
import type { Hunk } from "../compare/hunks.js";
import { overlap, type Span } from "../compare/hunks.js";

const REACH = 48;
const ISO = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?/g;
const COMPACT = /(?<!\d)(\d{4})[-_/.]?([01]\d)[-_/.]?([0-3]\d)(?:[-_T ]?([0-2]\d)[-_.:]?([0-5]\d)[-_.:]?([0-5]\d))?/g;
const NUMBER = /\d+(?:\.\d+)?/g;
/** Microseconds in a second, a millisecond, a microsecond, a nanosecond, a minute, an hour, a day and a year. */
const UNITS = [1e6, 1e3, 1, 1e-3, 6e7, 3.6e9, 8.64e10, 3.15576e13];

/** Gives microseconds since the epoch, taking a time without a zone for UTC, and missing fields from `now`. */
type Reader = (text: string, span: Span, now: Date) => number | undefined;

function matchAt(pattern: RegExp, text: string, span: Span): RegExpExecArray | undefined {
  return [...text.matchAll(pattern)].find(({ index, 0: found }) =>
    overlap({ start: index, end: index + found.length }, span),
  );
}

const inWords =
  (chrono: typeof en.GB): Reader =>
  (text, span, now) => {
    const results = chrono.parse(text, { instant: now, timezone: 0 });
    const found = results.find(({ index, text: words }) => overlap({ start: index, end: index + words.length }, span));
    return found && found.start.date().getTime() * 1000;
  };

const READERS: Reader[] = [
  (text, span) => parseTime(matchAt(ISO, text, span)?.[0].replace(",", ".") ?? ""),
  inWords(en.casual),
  inWords(en.GB),
  (text, span) => {
    const [, year, month, day, hour = "00", minute = "00", second = "00"] = matchAt(COMPACT, text, span) ?? [];
    return parseTime(`${year}-${month}-${day}T${hour}:${minute}:${second}`);
  },
];

function around(text: string, { start, end }: Span): [string, Span] {
  const from = Math.max(0, start - REACH);
  return [text.slice(from, Math.min(end, start + REACH) + REACH), { start: start - from, end: end - from }];
}

/** Exact for integers of any length, such as nanoseconds since the epoch. */
function minus(one: string, other: string): number {
  return /\./.test(one + other) ? Number(one) - Number(other) : Number(BigInt(one) - BigInt(other));
}

/**
 * By how many microseconds the clock might have to move for `replayed` to read as `archived` does at a hunk, likeliest
 * first. A shift, unlike an absolute time, also fits a due date or a time in another zone.
 */
export function clockShifts(archived: string, replayed: string, hunk: Hunk, now: number): number[] {
  const sides = [around(archived, hunk.left), around(replayed, hunk.right)];
  const asTimes = READERS.map((read) => {
    const [then, instead] = sides.map(([text, span]) => read(text, span, new Date(now / 1000)));
    return then === undefined || instead === undefined ? 0 : then - instead;
  });
  const [olds, news] = [hunk.left.text.match(NUMBER) ?? [], hunk.right.text.match(NUMBER) ?? []];
  const changed = olds.flatMap((old, at) => (news[at] === undefined || news[at] === old ? [] : [minus(old, news[at])]));
  const asNumbers = changed.length === 1 ? UNITS.map((unit) => Math.round((changed[0] ?? 0) * unit)) : [];
  const plausible = (shift: number) => shift !== 0 && now + shift > 0 && Number.isSafeInteger(now + shift);
  return [...new Set([...asTimes, ...asNumbers])].filter(plausible);
}

/** The full times that a text holds, in order. */
export function timesIn(text: string): number[] {
  return [...text.matchAll(ISO)].flatMap(([found]) => {
    const time = parseTime(found.replace(",", "."));
    return time && time > 0 && Number.isSafeInteger(time) ? [time] : [];
  });
}
