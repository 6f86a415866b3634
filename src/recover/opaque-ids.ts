/** Finds the ids that may be renamed: those that vary although everything fitted stays, and that no solver can invert. */
import type { RenamedId } from "../core/environment/tape.js";
import { holdsFitted } from "./moves.js";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField } from "./targets.js";

const LEAST_LENGTH = 8;
const LEAST_VARIANTS = 3;
const TOKENS = [/[A-Za-z0-9]+/g, /[A-Za-z0-9](?:[\w-]*[A-Za-z0-9])?/g, /[\w-]+/g];
/** The alphabets of ids, each with its size, the narrowest first. */
const ALPHABETS = Object.entries({
  "0-9a-f": 16,
  "0-9A-F": 16,
  "0-9a-z": 36,
  "0-9A-Z": 36,
  "0-9A-Za-z": 62,
  "\\w-": 64,
});
/** An archived id must use the replay's alphabet. It may keep to a narrower one only where chance would. */
const LEAST_CHANCE = 1e-3;

const alphabetOf = (characters: string) => ALPHABETS.find(([range]) => new RegExp(`^[${range}]*$`).test(characters));

/** The pattern that all `variants` follow, if they are opaque tokens and `id` could be one more. */
function shapeOf(id: string, variants: string[]): string | undefined {
  const [first = ""] = variants;
  if (new Set(variants).size < LEAST_VARIANTS || variants.some(({ length }) => length !== id.length)) return undefined;
  const varies = [...first].map((character, at) => variants.some((variant) => variant[at] !== character));
  const varying = (token: string) => [...token].filter((_, at) => varies[at]).join("");
  const seen = variants.map(varying).join("");
  // Digits alone are a quantity or a date, and letters of one case may be a word.
  const isOpaque = /[a-z]/i.test(seen) && /\d|[a-z][A-Z]/.test(seen) && varying(id).length >= LEAST_LENGTH;
  const [[range, size] = [], [, narrowest = 0] = []] = [alphabetOf(seen), alphabetOf(varying(id))];
  if (!isOpaque || !size || (narrowest / size) ** varying(id).length < LEAST_CHANCE) return undefined;
  const shapeWith = (alphabet: string | undefined, isFree: (at: number) => boolean | undefined) =>
    [...first].map((character, at) => (isFree(at) ? `[${alphabet}]` : character)).join("");
  if (!new RegExp(`^${shapeWith(range, (at) => varies[at])}$`).test(id)) return undefined;
  // A few attempts may share a lone character by chance, or lack a rare one, and a later attempt must not fail by that.
  const isLone = (at: number) =>
    /[a-z\d]/i.test(id[at] ?? "") && [at - 1, at + 1].every((next) => varies[next] || !/[a-z\d]/i.test(id[next] ?? ""));
  return shapeWith(
    size === 62 ? "\\w-" : range,
    (at) => varies[at] || (isLone(at) && new RegExp(`[${range}]`).test(id[at] ?? "")),
  );
}

function idsIn(round: Round, field: ArchivedField, settled: Sample[]): RenamedId[] {
  const twinsIn = (samples: Sample[]) => samples.flatMap((sample) => sample.twinOf(field)?.text ?? []);
  const ways = TOKENS.map((pattern) =>
    [...field.text.matchAll(pattern)].flatMap(({ 0: id, index: start }, at) => {
      const variantsIn = (samples: Sample[]) => twinsIn(samples).map((twin) => twin.match(pattern)?.[at] ?? "");
      if (round.isClaimed({ field, start, end: start + id.length })) return [];
      // A hash of a fitted value varied too, but only until that value was found.
      if (new Set(variantsIn(settled)).size < LEAST_VARIANTS) return [];
      const shape = shapeOf(id, variantsIn(round.samples));
      return shape === undefined ? [] : [{ step: field.target.step, id, shape }];
    }),
  );
  // Tools often take an id without its constant prefix, so that is left out. A UUID is renamed whole.
  const varyingIn = (ids: RenamedId[]) => ids.flatMap(({ shape }) => shape.match(/\[/g) ?? []).length;
  return ways.reduce((best, ids) => (varyingIn(ids) > varyingIn(best) ? ids : best));
}

/** `known` were found earlier. An id is listed once, at the step that first shows it. */
export function opaqueIds(round: Round, known: RenamedId[]): RenamedId[] {
  const ids = new Map(known.map((each) => [each.id, each]));
  const fitted = round.fields.filter((field) => round.has(field, "fitted"));
  for (const field of round.fields.filter(({ target }) => target.isOutput)) {
    if (round.latest.shows(field)) continue;
    const isRight = (sample: Sample) => (other: ArchivedField) =>
      round
        .claimsOn(other)
        .every(({ start, end }) => sample.twinOf(other)?.text.includes(other.text.slice(start, end)));
    const settled = round.samples.filter((sample) => holdsFitted(sample.move) && fitted.every(isRight(sample)));
    for (const found of idsIn(round, field, settled)) if (!ids.has(found.id)) ids.set(found.id, found);
  }
  return [...ids.values()];
}
