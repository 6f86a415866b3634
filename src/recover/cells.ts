/** Cuts a field into the parts that one draw each may have made: its numbers, its words or its characters. */
import type { Round, Span } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField } from "./targets.js";

/** A part of a field, and what stood in its place in each attempt. */
export interface Cell extends Span {
  wanted: string;
  shown: Map<Sample, string>;
  /** It is only some of a number's digits. */
  isPart?: boolean;
}

/** How many bits of evidence it takes to believe that a draw made a cell, beyond those that name the draw. */
export const OWN_STEP_MARGIN = 1;
export const EARLIER_STEP_MARGIN = 4;
/** With this many bits more for a draw of the cell's own step, those of earlier steps are not looked at. */
export const SURE_LEAD = 4;

/** A minus belongs to a number only where it cannot be a hyphen. */
const NUMBERS = /(?:(?<![\w-])-)?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?/g;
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

export function numberCells(round: Round, field: ArchivedField): Cell[] {
  const plain = (number: string) => number.replaceAll(",", "");
  return bothWays(round, field, NUMBERS)
    .flat()
    .map((cell) => ({
      ...cell,
      wanted: plain(cell.wanted),
      shown: new Map([...cell.shown].map(([sample, number]) => [sample, plain(number)])),
    }));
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
