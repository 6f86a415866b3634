/** Cuts a field into the parts that one draw each may have made: its numbers, its words or its characters. */
import { parseTime } from "../core/trace/time.js";
import type { Round, Span } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField } from "./targets.js";

/** A part of a field, and what stood in its place in each attempt. */
export interface Cell extends Span {
  wanted: string;
  shown: Map<Sample, string>;
  /** It is only some of a number's digits. */
  isPart?: boolean;
  /** Almost any token can be read so, and only a short draw of its own step is tried. */
  isRadix?: boolean;
}

/** How many bits of evidence it takes to believe that a draw made a cell, beyond those that name the draw. */
export const OWN_STEP_MARGIN = 1;
export const EARLIER_STEP_MARGIN = 4;
/** With this many bits more for a draw of the cell's own step, those of earlier steps are not looked at. */
export const SURE_LEAD = 4;

/** A minus belongs to a number only where it cannot be a hyphen. */
const NUMBERS = /(?:(?<![\w-])-)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?/g;
const INTEGERS = /\d+/g;
const DATES = /\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d)?/g;
const TOKENS = /[\da-z]+/gi;
const WHOLE = /^.+$/gs;
const WORDS = /\p{L}+|\d+/gu;
const CHARACTERS = /./gsu;
const LONGEST_FIELD = 200;

/** A text's runs of digits and of letters, and the rest as it is. */
const layoutOf = (text: string) => text.replace(/\d+/g, "0").replace(/\p{L}+/gu, "a");

/** The matches of a pattern, each paired with the one that has its number in each attempt. */
function cellsOf(round: Round, field: ArchivedField, pattern: RegExp, fromEnd: boolean): Cell[] {
  if (field.text.length > LONGEST_FIELD) return [];
  const twins = round.showing(field).map((sample) => {
    const text = sample.twinOf(field)?.text ?? "";
    return { sample, text, parts: [...text.matchAll(pattern)] };
  });
  const matches = [...field.text.matchAll(pattern)];
  if (fromEnd && twins.every(({ parts }) => parts.length === matches.length)) return [];
  const lead = (text: string, { 0: part, index }: RegExpExecArray) =>
    pattern === CHARACTERS ? "" : layoutOf(fromEnd ? text.slice(index + part.length) : text.slice(0, index));
  return matches.flatMap((match, at) => {
    const { 0: wanted, index: start } = match;
    const shown = new Map<Sample, string>();
    for (const { sample, text, parts } of twins) {
      const part = parts.at(fromEnd ? at - matches.length : at);
      if (part && lead(text, part) === lead(field.text, match)) shown.set(sample, part[0]);
    }
    // The digits that chance leaves within a token are no number.
    const isPlaced = 4 * shown.size > 3 * twins.length;
    const differs = [...shown.values()].some((part) => part !== wanted);
    return isPlaced && differs ? [{ field, start, end: start + wanted.length, wanted, shown }] : [];
  });
}

const bothWays = (round: Round, field: ArchivedField, pattern: RegExp) =>
  [false, true].map((fromEnd) => cellsOf(round, field, pattern, fromEnd).filter((cell) => !round.isClaimed(cell)));

/** Cells with their texts turned into decimal numbers. One that is no number in some attempt is dropped. */
function asNumbers(cells: Cell[], read: (text: string) => number | string | undefined): Cell[] {
  return cells.flatMap((cell) => {
    const [wanted, ...shown] = [cell.wanted, ...cell.shown.values()].map(read);
    if (wanted === undefined || shown.includes(undefined)) return [];
    const samples = [...cell.shown.keys()];
    return {
      ...cell,
      wanted: String(wanted),
      shown: new Map(samples.map((sample, at) => [sample, String(shown[at])])),
    };
  });
}

/** The digits that are left of a number whose start a solver has claimed, as after a time. */
function restOfNumbers(round: Round, field: ArchivedField): Cell[] {
  return cellsOf(round, field, INTEGERS, false).flatMap((cell) => {
    const cut = [...cell.wanted].findIndex((_, at) => !round.isClaimed({ ...cell, start: cell.start + at }));
    const rest = { ...cell, start: cell.start + cut };
    return cut > 0 ? asNumbers([rest], (text) => text.slice(cut) || undefined) : [];
  });
}

export function numberCells(round: Round, field: ArchivedField): Cell[] {
  // The numbers in an address or a version are no fractions.
  const pattern = /\d\.\d+\.\d/.test(field.text) ? INTEGERS : NUMBERS;
  const dates = asNumbers(bothWays(round, field, DATES).flat(), (text) => {
    const time = parseTime(text);
    return time && time / (text.includes(":") ? 1e6 : 864e8);
  });
  const numbers = asNumbers(bothWays(round, field, pattern).flat(), (text) => text.replaceAll(",", ""));
  return [...dates, ...(dates.length > 0 ? [] : numbers), ...restOfNumbers(round, field)];
}

/** Short tokens as numbers in hex and in base 36. */
export function radixCells(round: Round, field: ArchivedField): Cell[] {
  const tokens = [...field.text.matchAll(TOKENS)].flatMap(({ 0: wanted, index: start }, at) => {
    const shown = new Map(
      round.showing(field).map((sample) => [sample, sample.twinOf(field)?.text.match(TOKENS)?.[at] ?? ""]),
    );
    const cell = { field, start, end: start + wanted.length, wanted, shown, isRadix: true };
    const texts = [wanted, ...shown.values()];
    return new Set(texts).size > 2 && /[a-z]/i.test(texts.join("")) && !round.isClaimed(cell) ? [cell] : [];
  });
  const inBase = (base: number, digits: RegExp) =>
    asNumbers(tokens, (text) => (digits.test(text) ? Number.parseInt(text, base) : undefined));
  return [...inBase(16, /^[\da-f]{1,13}$/i), ...inBase(36, /^[\da-z]{1,10}$/i)];
}

/** Each way to see a field as a row of symbols. */
export function symbolRows(round: Round, field: ArchivedField): Cell[][] {
  const rows = [CHARACTERS, WORDS, WHOLE].flatMap((pattern) => bothWays(round, field, pattern));
  return rows.filter((row) => row.length > 0);
}

const LONGEST_NUMBER = 24;

/** Each run of a number's digits, since a tool may join several numbers, or add a check digit. */
export function partsOfNumbers(round: Round, field: ArchivedField): Cell[] {
  const wholes = cellsOf(round, field, /\d{3,}/g, false).filter(
    ({ wanted, shown }) =>
      wanted.length <= LONGEST_NUMBER && [...shown.values()].every(({ length }) => length === wanted.length),
  );
  return wholes.flatMap(({ start, wanted, shown }) => {
    const places = [...wanted].map((_, at) => at);
    const runs = places.flatMap((from) => places.slice(from + 1).map((last) => [from, last + 1] as const));
    return runs
      .filter(
        ([from, to]) => to - from < wanted.length && !round.isClaimed({ field, start: start + from, end: start + to }),
      )
      .map(([from, to]) => ({
        field,
        start: start + from,
        end: start + to,
        wanted: wanted.slice(from, to),
        shown: new Map([...shown].map(([sample, number]) => [sample, number.slice(from, to)])),
        isPart: true,
      }));
  });
}
