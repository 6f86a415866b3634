/** Tells a text that no tape gives from one that the search only did not find. */
import stableStringify from "fast-json-stable-stringify";
import type { Outline } from "../core/trace/alignment.js";
import { groupBy } from "../support/group-by.js";
import { holdsFitted } from "./moves.js";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField, Target } from "./targets.js";

/** A text is steady if this many attempts gave it, with what is fitted held and the rest varied. */
const STEADY_ATTEMPTS = 7;
/** So many different tokens show which of their parts are constant. */
const TELLING_VARIANTS = 6;

const isConstant = <Value>(values: Value[]) => new Set(values).size <= 1;

/** A text without its fields: its brackets, commas and spaces. */
const skeletonOf = ({ text, fields }: Outline) =>
  fields
    .map(({ start }, at) => text.slice((fields[at - 1]?.start ?? 0) + (fields[at - 1]?.text.length ?? 0), start))
    .join("_");

/** Whether a token's constant characters, or its constant length, are not the archive's. */
function hasOtherShape({ text }: ArchivedField, twins: string[]): boolean {
  if (new Set(twins).size < TELLING_VARIANTS) return false;
  const constantStart = (texts: string[]) => {
    const [first = ""] = texts;
    const length = [...first].findIndex(
      (character, at) => /\d/.test(character) || texts.some((each) => each[at] !== character),
    );
    return first.slice(0, Math.max(0, length));
  };
  const reversed = (each: string) => [...each].reverse().join("");
  if (!text.startsWith(constantStart(twins)) || !reversed(text).startsWith(constantStart(twins.map(reversed))))
    return true;
  const [first = ""] = twins;
  const isToken =
    twins.every(({ length }) => length >= 8 && length === first.length) && /[a-z].*\d|\d.*[a-z]/i.test(twins.join(""));
  if (!isToken || text.length !== first.length) return isToken;
  // Such as the version of a UUID, which stands alone among characters that vary.
  const varies = (at: number) => new Set(twins.map((twin) => twin[at])).size > 2;
  return [...text].some(
    (character, at) =>
      character !== first[at] && isConstant(twins.map((twin) => twin[at])) && varies(at + 1) && first[at - 1] === "-",
  );
}

export class Certainty {
  private readonly recent: Sample[];
  /** Attempts that had the very same inputs. */
  private readonly repeats: Sample[][];

  constructor(
    private readonly round: Round,
    private readonly best: Sample,
  ) {
    const { samples } = round;
    const held = samples.filter(({ move }) => holdsFitted(move));
    // Climbing changes little at a time, so the latest attempts that changed everything count too.
    const shaken = held.filter(({ move }) => move.units !== "climb" && move.units !== "same");
    this.recent = [...new Set([...held.slice(-STEADY_ATTEMPTS), ...shaken.slice(-3)])];
    const byInputs = groupBy(samples, ({ evidence }) => stableStringify(evidence.conditions));
    this.repeats = [...byInputs.values()].filter(({ length }) => length > 1);
  }

  /** Whether the archive's text is a difference, and not just a value that was hard to find. */
  differs(target: Target): boolean {
    const { round, recent, best } = this;
    if (target.fields.some((field) => round.has(field, "impossible") || this.ignoresInputs(field))) return true;
    if (target.fields.some((field) => !best.shows(field) && this.isTiedToAnother(field))) return true;
    if (round.samples.some((sample) => sample.score(target) === 1)) return false;
    if (target.fields.some((field) => this.isNeverShown(field))) return true;
    const isInDoubt = (field: ArchivedField) =>
      round.has(field, "unlikely") ||
      (round.has(field, "fitted") && round.samples.every((sample) => !sample.shows(field)));
    if (target.fields.some(isInDoubt)) return false;
    if (isConstant(recent.map((sample) => sample.textAt(target)))) return true;
    const skeletons = round.samples.map((sample) => skeletonOf(sample.view(target).outline));
    return target.fields.length > 0 && isConstant(skeletons) && skeletons[0] !== skeletonOf(target.outline);
  }

  /** Whether every attempt showed one value here and in another field, where the archive has two. */
  private isTiedToAnother(field: ArchivedField): boolean {
    const { round } = this;
    const twins = round.twinsOf(field);
    const isId = new Set(twins).size >= 3 && twins.every((twin) => twin.length >= 6 && !/^[\d.:TZ+/-]+$/.test(twin));
    if (!isId || twins.length < round.samples.length) return false;
    const isTwin = (other: ArchivedField) =>
      round.samples.every((sample) => sample.twinOf(other)?.text === sample.twinOf(field)?.text);
    return round.targets.some(
      ({ step, fields }) =>
        step <= field.target.step && fields.some((other) => other.text !== field.text && isTwin(other)),
    );
  }

  /** As an elapsed time does, or a short id that a server makes. */
  private ignoresInputs(field: ArchivedField): boolean {
    const varies = (samples: Sample[]) => !isConstant(samples.map((sample) => sample.twinOf(field)?.text));
    return !this.best.shows(field) && this.repeats.some(varies);
  }

  private isNeverShown(field: ArchivedField): boolean {
    const { round } = this;
    if (round.has(field, "unlikely") || round.has(field, "seeking")) return false;
    if (round.samples.some((sample) => sample.shows(field))) return false;
    const twins = this.recent.map((sample) => sample.twinOf(field)?.text);
    // A field that has no twin may belong to a branch or a longer list that other values would give.
    const isPlaced =
      twins[0] !== undefined ||
      isConstant(this.recent.map((sample) => sample.view(field.target).outline.fields.length));
    const isSteady = isPlaced && isConstant(twins) && !this.mayBeMisfitted(field, twins[0] ?? "");
    return isSteady || hasOtherShape(field, round.twinsOf(field));
  }

  /** A field may be steady only because a solver holds its draw at a wrong value. */
  private mayBeMisfitted(field: ArchivedField, twin: string): boolean {
    const claims = this.round.claimsOn(field);
    if (claims.length === 0 || twin.toLowerCase() === field.text.toLowerCase()) return false;
    const twins = this.round.twinsOf(field);
    if (!isConstant(twins.map(({ length }) => length))) return true;
    // What no draw ever changed, such as a UUID's version, is not the solver's doing.
    const isFixed = (at: number) => twins.every((each) => each[at] === twin[at]) && twin[at] !== field.text[at];
    if (twin.length !== field.text.length || [...field.text].some((_, at) => isFixed(at))) return false;
    return claims.some(({ start, end }) => twin.slice(start, end) !== field.text.slice(start, end));
  }
}
