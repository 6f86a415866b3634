/**
 * Guesses draws that no output shows, but that come back in an argument, such as a code that was sent by SMS. With
 * nothing printed to compare, no solver can learn how the tool spells such a draw, so the usual spellings are tried.
 */
import { normalizeOutput } from "../core/trace/output.js";
import type { Trace } from "../core/trace/trace.js";
import { groupBy } from "../support/group-by.js";
import { type DrawValues, isBytes, isFloat, isInteger, type PlacedDraw, sizeOf } from "./draws.js";

const DIGITS = "0123456789";
const LOWER = "abcdefghijklmnopqrstuvwxyz";
const UPPER = LOWER.toUpperCase();
/** For a draw whose options the host could not see. */
const ALPHABETS = [DIGITS, UPPER, LOWER, UPPER + DIGITS, DIGITS + UPPER, LOWER + DIGITS, LOWER + UPPER + DIGITS];

/** The words of a step's arguments that the agent cannot have read in an earlier output. */
function unseenWords({ steps }: Trace, step: number): string[] {
  const action = steps[step - 1]?.action;
  const seen = steps.slice(0, step - 1).map(({ output }) => ("text" in output ? normalizeOutput(output.text) : ""));
  const values = action?.kind === "call" ? action.arguments.replace(/"\w+"\s*:/g, "") : (action?.code ?? "");
  const words = new Set(values.match(/[\w-]{4,}/g));
  return [...words].filter((word) => !seen.some((text) => text.includes(word)));
}

/** The values under which one draw is spelled as `word`. */
function wholeValues(draw: PlacedDraw, word: string): string[] {
  if (isBytes(draw)) {
    const spelled = [Buffer.from(word.replaceAll("-", ""), "hex"), Buffer.from(word, "base64url")];
    return spelled.filter(({ length }) => BigInt(length) === sizeOf(draw)).map((bytes) => bytes.toString("hex"));
  }
  if (!/^\d{4,15}$/.test(word)) return [];
  // A code is either padded with zeros, or drawn from the least number of its length on.
  const end = 10 ** word.length;
  return [0, end / 10].flatMap((least) => {
    const [value, count] = [Number(word) - least, end - least];
    if (value < 0) return [];
    if (isFloat(draw)) return String((value + 0.25) / count);
    const size = Number(sizeOf(draw));
    return isInteger(draw) && value < size && Math.abs(size - count) <= 1 ? String(value) : [];
  });
}

/** The values under which each of `draws` picks one character of `word`. */
function pickedValues(draws: [PlacedDraw, ...PlacedDraw[]], word: string): DrawValues[] {
  const [first] = draws;
  if (draws.length !== word.length) return [];
  const alphabets = first.options ? [first.options.join("")] : ALPHABETS;
  return alphabets
    .filter((alphabet) => [...word].every((character) => alphabet.includes(character)))
    .filter(({ length }) => isFloat(first) || (isInteger(first) && sizeOf(first) === BigInt(length)))
    .map((alphabet) => {
      const valueFor = (index: number) => String(isFloat(first) ? (index + 0.25) / alphabet.length : index);
      return new Map(draws.map(({ key }, at) => [key, valueFor(alphabet.indexOf(word.charAt(at)))]));
    });
}

/** Values for some of the `unshown` draws that would make an argument of `step` a secret of the run, latest first. */
export function guessSecrets(trace: Trace, step: number, unshown: PlacedDraw[]): DrawValues[] {
  const words = unseenWords(trace, step);
  const earlier = unshown.filter((draw) => draw.step < step);
  const bySite = groupBy(earlier, (draw) => `${draw.step} ${draw.primitive} ${draw.where}`);
  return [...bySite.values()].reverse().flatMap((draws) =>
    words.flatMap((word) => {
      const picked = pickedValues(draws, word);
      const wholes = () =>
        draws.flatMap((draw) => wholeValues(draw, word).map((value) => new Map([[draw.key, value]])));
      return picked.length > 0 ? picked : wholes();
    }),
  );
}
