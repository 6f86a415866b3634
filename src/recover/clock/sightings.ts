/** Finds the times in the archive, and for each the clock read that the attempts show it to come from. */
import { offsetMs } from "../../core/trace/time.js";
import { ListsByKey } from "../../support/group-by.js";
import { numberCells } from "../cells.js";
import type { PlacedDraw } from "../draws.js";
import { absolute, larger, smaller } from "../integers.js";
import type { Round, Span } from "../round.js";
import type { Sample } from "../samples.js";
import type { ArchivedField } from "../targets.js";
import {
  DAY,
  floorTo,
  HOUR,
  MILLISECOND,
  MINUTE,
  SECOND,
  type Shown,
  TIME_FORMATS,
  type TimeFormat,
} from "./formats.js";

/** An archived time, which is a read's time plus `shift`, on the process's wall clock if `isLocal`. */
export interface Sighting {
  spans: Span[];
  shown: Shown;
  read: PlacedDraw;
  shift: bigint;
  isLocal: boolean;
  /** The share of the attempts that bear it out. */
  support: number;
}

/** An archived number that is the time between two reads. */
export interface Duration {
  spans: Span[];
  from: PlacedDraw;
  to: PlacedDraw;
  gap: bigint;
}

const LONGEST_TIME = 70;
/** A time that was stored as a float is off by less than this. */
const ROUNDING = 1000n;
/** How much a shift by months or working days may vary over the year. */
const MOST_DRIFT = 4n * DAY;
const ROUND_SHIFTS = [DAY, HOUR, 15n * MINUTE, MINUTE, SECOND, MILLISECOND, 1n];
/** A time may come from any earlier read, but only this many are tried, the nearest first. */
const MOST_READS = 1000;

export const zoneOffset = (zone: string, time: bigint) =>
  BigInt(offsetMs(zone, Number(time / MILLISECOND))) * MILLISECOND;

/** The times of one format that begin within a field. */
function matchesIn(
  text: string,
  { start, text: { length } }: { start: number; text: string },
  { pattern }: TimeFormat,
) {
  return [...text.slice(start, start + length + LONGEST_TIME).matchAll(pattern)].filter(({ index }) => index < length);
}

function spansOf(first: ArchivedField, start: number, end: number): Span[] {
  const fields = first.target.fields
    .slice(first.index, first.index + LONGEST_TIME)
    .filter((field) => field.start < end);
  return fields.map((field) => ({
    field,
    start: Math.max(0, start - field.start),
    end: Math.min(field.text.length, end - field.start),
  }));
}

interface Twin {
  sample: Sample;
  text: string;
  shown: Shown;
}

/** The shift that the latest attempt allows, narrowed by each earlier one that agrees. */
function shiftOf(twins: Twin[], read: PlacedDraw, isLocal: boolean, isUnshifted: boolean) {
  let range: [bigint, bigint] | undefined = isUnshifted ? [0n, 0n] : undefined;
  const voters = new Set<string>();
  let votes = 0;
  for (const [at, { sample, text, shown }] of twins.entries()) {
    if (2 * (at - votes) >= twins.length) return undefined;
    const value = sample.draw(read.key)?.value;
    if (value === undefined) continue;
    const time =
      BigInt(value) + (isLocal ? zoneOffset(sample.evidence.conditions.timezone ?? "UTC", BigInt(value)) : 0n);
    const low =
      shown.from(time + (range?.[0] ?? 0n) - (shown.period ?? 0n) / 2n) -
      time -
      (shown.length < MILLISECOND ? ROUNDING : 0n);
    const high = low + shown.length - 1n + (shown.length < MILLISECOND ? 2n * ROUNDING : 0n);
    range ??= [low, high];
    if (low <= range[1] && range[0] <= high) {
      range = [larger(low, range[0]), smaller(high, range[1])];
      votes++;
    } else {
      // A shift by months or working days, or into a zone with daylight saving, moves by whole hours over the year.
      const hours = floorTo(high - range[0], HOUR);
      if (isUnshifted || absolute(hours) > MOST_DRIFT || low - hours > range[1]) continue;
      votes += 0.5;
    }
    voters.add(text);
  }
  const [low, high] = range ?? [];
  if (low === undefined || high === undefined || voters.size < 2 || 2 * votes <= twins.length) return undefined;
  const multiples = ROUND_SHIFTS.map((unit) =>
    high < 0n ? floorTo(high, unit) : low <= 0n ? 0n : floorTo(low + unit - 1n, unit),
  );
  const roundness = multiples.findIndex((shift) => low <= shift && shift <= high);
  const shift = multiples[roundness] ?? low;
  return { shift, support: votes / twins.length, oddness: shift === 0n ? -1 : roundness };
}

/** A quick test, before each read is tried: whether the times moved about as the whole run did between attempts. */
function followsClock(twins: Twin[], reads: PlacedDraw[]): boolean {
  const shifts = twins.flatMap(({ sample, shown }) => {
    const [last, first] = [reads[0], reads.at(-1)].map((read) => read && sample.draw(read.key)?.value);
    const start = shown.from(0n);
    return last && first
      ? [[start - BigInt(last) - MOST_DRIFT, start + shown.length - BigInt(first) + MOST_DRIFT] as const]
      : [];
  });
  const [[low, high] = [0n, 0n], ...others] = shifts;
  return shifts.length < twins.length || others.some(([from, to]) => from <= high && low <= to);
}

function sightingsOf(
  round: Round,
  field: ArchivedField,
  format: TimeFormat,
  reads: PlacedDraw[],
  isSettled: (span: Span) => boolean,
): Sighting[] {
  const matches = matchesIn(field.target.outline.text, field, format);
  let replayed: { sample: Sample; matches: RegExpMatchArray[] }[] | undefined;
  return matches.flatMap((match, at) => {
    const start = field.start + match.index;
    const spans = spansOf(field, start, start + (match[1]?.length ?? 0));
    const shown = spans.every(isSettled) ? undefined : format.read(match);
    if (!shown) return [];
    replayed ??= round.someShowing(field).map((sample) => ({
      sample,
      matches: matchesIn(sample.view(field.target).outline.text, sample.twinOf(field) ?? field, format),
    }));
    const twins = replayed.flatMap(({ sample, matches: own }) => {
      const twin = own.find(({ index }) => index === match.index) ?? own[at];
      const read = twin && format.read(twin);
      return read ? [{ sample, text: twin[1] ?? "", shown: read }] : [];
    });
    if (new Set(twins.map(({ text }) => text)).size < 2 || 2 * twins.length <= replayed.length) return [];
    if (!shown.period && !followsClock(twins, reads)) return [];
    let best: (Sighting & { oddness: number }) | undefined;
    for (const read of reads) {
      for (const isLocal of shown.mayBeLocal ? [true, false] : [false]) {
        const found = shiftOf(twins, read, isLocal, format.isUnshifted ?? false);
        const gain = found && best ? found.support - best.support || best.oddness - found.oddness : 1;
        if (found && gain > 0) best = { spans, shown, read, isLocal, ...found };
      }
      if (best?.support === 1 && best.oddness <= 0) break;
    }
    return best ?? [];
  });
}

const lengthOf = ({ spans }: Sighting) => spans.reduce((sum, { start, end }) => sum + end - start, 0);

/** Claims each time that it finds. A time that holds spaces may begin in a field that is the same in every attempt. */
export function findSightings(round: Round, reads: PlacedDraw[], formats: TimeFormat[]): Sighting[] {
  const near = (reads.length > 0 ? round.openFields() : []).flatMap(({ target, index }) =>
    target.fields.slice(Math.max(0, index - 4), index + 1),
  );
  // The parts of a time that every attempt bears out need no reading of their own.
  const settled = new ListsByKey<Span>();
  const keyOf = ({ field }: Span) => `${field.target.step} ${field.start} ${field.text}`;
  const isSettled = (span: Span) =>
    settled
      .get(keyOf(span))
      ?.some(({ field, start, end }) => field === span.field && start <= span.start && span.end <= end) ?? false;
  const found = [...new Set(near)].flatMap((field) => {
    if (!/\d|^[a-zà-ž]{3,12}\.?$/i.test(field.text)) return [];
    const earlier = reads
      .filter(({ step }) => step <= field.target.step)
      .slice(-MOST_READS)
      .reverse();
    return formats.flatMap((format) => {
      const sightings = sightingsOf(round, field, format, earlier, isSettled);
      for (const span of sightings.flatMap(({ spans, support }) => (support === 1 ? spans : [])))
        settled.add(keyOf(span), span);
      return sightings;
    });
  });
  const weight = (sighting: Sighting) => sighting.support * lengthOf(sighting);
  return found
    .sort((one, other) => weight(other) - weight(one))
    .filter(({ spans }) => {
      if (spans.some((span) => round.isClaimed(span))) return false;
      for (const span of spans) round.claim(span, "fitted");
      return true;
    });
}

const DURATION_UNITS = [MILLISECOND, SECOND, MINUTE, HOUR, DAY, 1000n];

export function findDurations(round: Round, reads: PlacedDraw[]): Duration[] {
  return round.openFields().flatMap((field) =>
    numberCells(round, field).flatMap((cell) => {
      if (round.isClaimed(cell)) return [];
      const decimals = Math.max(
        ...[cell.wanted, ...cell.shown.values()].map((text) => text.split(".")[1]?.length ?? 0),
      );
      const earlier = reads
        .filter(({ step }) => step <= field.target.step)
        .slice(-MOST_READS)
        .reverse();
      // Among so many pairs of reads, one fits a few small numbers by chance.
      const evidence = [...new Set(cell.shown.values())].reduce(
        (sum, text) => sum + Math.log2(1 + Math.abs(Number(text)) * 10 ** decimals),
        0,
      );
      if (new Set(cell.shown.values()).size < 2 || evidence < 2 * Math.log2(earlier.length) + 6) return [];
      for (const [at, to] of earlier.slice(0, 8).entries()) {
        for (const from of earlier.slice(at + 1)) {
          const fits = (unit: bigint) =>
            [...cell.shown].every(([sample, text]) => {
              const [start, end] = [sample.draw(from.key)?.value, sample.draw(to.key)?.value];
              const error = start && end && Math.abs(Number(BigInt(end) - BigInt(start)) - Number(text) * Number(unit));
              return typeof error === "number" && error <= Math.max(Number(unit) / 10 ** decimals, Number(ROUNDING));
            });
          const unit = DURATION_UNITS.find(fits);
          if (unit === undefined) continue;
          round.claim(cell, "fitted");
          // A quarter of the last digit more gives the same text whether the tool cuts or rounds.
          const gap = BigInt(Math.round((Number(cell.wanted) + 0.25 / 10 ** decimals) * Number(unit)));
          return [{ spans: [cell], from, to, gap }];
        }
      }
      return [];
    }),
  );
}

/** A stored time that no read affects, and that a zone's offset alone would turn into the archive's. */
export function fixedTimeOffsets(round: Round): { time: bigint; offset: bigint }[] {
  const inUtc = (sample: Sample) => sample.evidence.conditions.timezone === "UTC";
  return round.fields.flatMap((field) => {
    const samples = round.showing(field).filter(inUtc);
    const [sample] = samples;
    if (
      !sample ||
      round.claimsOn(field).length > 0 ||
      samples.some((each) => each.twinOf(field)?.text !== sample.twinOf(field)?.text)
    )
      return [];
    // The date may be a field of its own, which is the same on both sides.
    const starts = field.target.fields.slice(Math.max(0, field.index - 4), field.index + 1);
    const offsets = starts.flatMap((start) =>
      TIME_FORMATS.filter(({ isUnshifted }) => !isUnshifted).flatMap((format) => {
        const twin = sample.twinOf(start);
        const [archived, replayed] = [
          matchesIn(field.target.outline.text, start, format),
          twin ? matchesIn(sample.view(field.target).outline.text, twin, format) : [],
        ].map(([match]) => match && format.read(match));
        if (!archived || !replayed || replayed.period || replayed.length > MINUTE) return [];
        const time = replayed.from(0n);
        const offset = (archived.from(0n) - time) * (replayed.mayBeLocal ? 1n : -1n);
        return offset !== 0n && offset % (15n * MINUTE) === 0n && offset <= 14n * HOUR && offset >= -12n * HOUR
          ? [{ time, offset }]
          : [];
      }),
    );
    return offsets.slice(0, 1);
  });
}
