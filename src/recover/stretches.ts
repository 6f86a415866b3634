/** Finds the stretches of symbols that a field has in common with a draw, in one attempt after another. */
import { groupBy } from "../support/group-by.js";
import type { DrawKey, PlacedDraw } from "./draws.js";
import type { Encoding, Numeral } from "./encodings.js";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField } from "./targets.js";

/** A stretch is looked up by its first this many bits. A shorter one is found only beside one that is. */
const SEED_BITS = 12;
/** How unlikely a stretch must be to agree by chance, over and above the number of places where it could lie. */
const MARGIN_BITS = 7;
const SHORT_MARGIN_BITS = 4;
/** A stretch this long is believed although most attempts showed another draw there, as in a list sorted by id. */
const SURE_BITS = 40;
/** A draw may be a pool for many ids, so a short stretch is sought only this many bits from a long one. */
const NEAR_BITS = 64;
const MOST_HISTORY = 24;

export interface Stretch {
  encoding: Encoding;
  draw: PlacedDraw;
  inField: number;
  inDraw: number;
  length: number;
  /** How unlikely it is to agree by chance, in bits. */
  evidence: number;
}

/** One attempt's draws in one numeral. */
class Numerals {
  private static readonly known = new WeakMap<Sample, Map<Numeral, Numerals>>();
  private readonly texts = new Map<DrawKey, string | undefined>();
  private seeds: Map<string, [PlacedDraw, number][]> | undefined;

  static of(sample: Sample, numeral: Numeral): Numerals {
    const own = Numerals.known.get(sample) ?? new Map<Numeral, Numerals>();
    Numerals.known.set(sample, own.set(numeral, own.get(numeral) ?? new Numerals(sample, numeral)));
    return own.get(numeral) as Numerals;
  }

  private constructor(
    private readonly sample: Sample,
    private readonly numeral: Numeral,
  ) {}

  textOf(key: DrawKey): string | undefined {
    if (!this.texts.has(key)) {
      const draw = this.sample.draw(key);
      this.texts.set(key, draw && this.numeral.suits(draw) ? this.numeral.write(draw, draw.value) : undefined);
    }
    return this.texts.get(key);
  }

  /** Where each seed of this length occurs. */
  places(length: number): Map<string, [PlacedDraw, number][]> {
    if (this.seeds) return this.seeds;
    this.seeds = new Map();
    for (const draw of this.sample.draws) {
      const text = this.textOf(draw.key) ?? "";
      for (let at = 0; at + length <= text.length; at++) {
        const seed = text.slice(at, at + length);
        this.seeds.get(seed)?.push([draw, at]) ?? this.seeds.set(seed, [[draw, at]]);
      }
    }
    return this.seeds;
  }
}

/** What one attempt showed in a field's place, as symbols, and what it drew. */
interface Showing {
  symbols: string;
  numerals: Numerals;
}

/** In bits. Experiments use small values, so a run that is mostly zeros counts for less. */
function surpriseOf(symbols: string, bitsPerSymbol: number): number {
  const others = symbols.replaceAll("0", "").length;
  return bitsPerSymbol * Math.min(symbols.length, bitsPerSymbol === 1 ? 2.5 * others : others + 1);
}

/** The stretches at one offset between the field and the draw. `shown` begins with the attempt that had the seed. */
function along(
  shown: Showing[],
  encoding: Encoding,
  draw: PlacedDraw,
  offset: number,
  seed: [number, number],
): Stretch[] {
  const bitsPerSymbol = Math.log2(encoding.numeral.base);
  const drawn = shown.flatMap(({ symbols, numerals }) => {
    const digits = numerals.textOf(draw.key);
    return digits === undefined ? [] : [{ symbols, digits }];
  });
  const agreeing = drawn.filter(({ symbols, digits }) =>
    digits.startsWith(symbols.slice(...seed) || "?", seed[0] + offset),
  );
  const [first] = agreeing;
  if (!first) return [];
  // A numeral that has ended, as a float's does after ten or eleven digits, contradicts nothing.
  const agrees = (at: number) =>
    at < first.symbols.length &&
    first.symbols[at] === first.digits[at + offset] &&
    agreeing.every(({ symbols, digits }) => (digits[at + offset] ?? symbols[at]) === symbols[at]);
  if (2 * agreeing.length <= drawn.length) {
    let end = seed[0];
    while (agrees(end)) end++;
    if ((end - seed[0]) * bitsPerSymbol < SURE_BITS) return [];
  }
  const found: Stretch[] = [];
  for (let at = Math.max(0, -offset); at < first.symbols.length; at++) {
    const inField = at;
    while (agrees(at)) at++;
    if (at === inField) continue;
    const variants = [...new Set(agreeing.map(({ symbols }) => symbols.slice(inField, at)))];
    const length = at - inField;
    found.push({
      encoding,
      draw,
      inField,
      inDraw: inField + offset,
      length,
      evidence: variants.reduce((sum, symbols) => sum + surpriseOf(symbols, bitsPerSymbol), 0),
    });
  }
  return found;
}

/** Some ids shift parts of a draw about, so that a few bits lie at an offset of their own. Every attempt must agree. */
function shortStretches(shown: Showing[], long: Stretch[]): Stretch[] {
  const { encoding, draw } = long[0] as Stretch;
  const pairs = shown.map(({ symbols, numerals }) => ({ symbols, digits: numerals.textOf(draw.key) ?? "" }));
  const [{ symbols = "", digits = "" } = {}] = pairs;
  if (encoding.numeral.base !== 2) return [];
  const openOn = (side: "inField" | "inDraw", text: string) =>
    [...text].flatMap((_, at) => (long.some((each) => each[side] <= at && at < each[side] + each.length) ? [] : [at]));
  // The bits that one place has had, attempt by attempt, tell it from the others.
  const history = (side: "symbols" | "digits", at: number) => pairs.map((pair) => pair[side][at] ?? "?").join("");
  const isNear = (at: number) =>
    long.some(({ inDraw, length }) => inDraw - NEAR_BITS <= at && at < inDraw + length + NEAR_BITS);
  const [inFields, inDraws] = [openOn("inField", symbols), openOn("inDraw", digits).filter(isNear)];
  const sources = groupBy(inDraws, (at) => history("digits", at));
  const links = inFields.flatMap((inField) => {
    const had = history("symbols", inField);
    return had.includes("0") && had.includes("1")
      ? (sources.get(had) ?? []).map((inDraw) => ({ inField, inDraw }))
      : [];
  });
  const variants = new Set(pairs.map((pair) => inDraws.map((at) => pair.digits[at]).join(""))).size;
  const needed = Math.log2(1 + inFields.length * inDraws.length) + SHORT_MARGIN_BITS;
  return [...groupBy(links, ({ inField, inDraw }) => inDraw - inField).values()].flatMap((diagonal) => {
    const evidence = diagonal.length * variants;
    return evidence < needed ? [] : diagonal.map((link) => ({ encoding, draw, ...link, length: 1, evidence }));
  });
}

/** `positions` are those of the field's characters that count, and `open` the draws that it may come from. */
export function stretchesIn(
  round: Round,
  field: ArchivedField,
  positions: number[],
  encoding: Encoding,
  open: Set<DrawKey>,
): Stretch[] {
  const lengthOff = (sample: Sample) => Number(sample.twinOf(field)?.text.length !== field.text.length);
  const showingOf = (sample: Sample) => ({
    symbols: encoding.read(sample.twinOf(field)?.text ?? "", positions),
    numerals: Numerals.of(sample, encoding.numeral),
  });
  // Levels have so few values that their bits agree with much by chance.
  const shown = round
    .someShowing(field, ({ isLevelled }) => !isLevelled)
    .sort((one, other) => lengthOff(one) - lengthOff(other))
    .map(showingOf);
  const [reference] = shown;
  if (!reference) return [];
  const seedLength = Math.ceil(SEED_BITS / Math.log2(encoding.numeral.base));
  const places = reference.numerals.places(seedLength);
  const needed = Math.log2((1 + places.size) * (1 + reference.symbols.length)) + MARGIN_BITS;
  const sureLength = Math.floor(needed / Math.log2(encoding.numeral.base));
  const stretches: Stretch[] = [];
  const taken = new Set<string>();
  for (let at = 0; at + seedLength <= reference.symbols.length; at++) {
    if (
      stretches.some(
        ({ inField, length }) => length >= sureLength && inField <= at && at + seedLength <= inField + length,
      )
    )
      continue;
    for (const [draw, inDraw] of places.get(reference.symbols.slice(at, at + seedLength)) ?? []) {
      const diagonal = `${draw.key} ${inDraw - at}`;
      if (draw.step > field.target.step || !open.has(draw.key) || taken.has(diagonal)) continue;
      // Most seeds agree by chance, and then neither go on far nor agree in another attempt.
      const agreesFor = (length: number, { symbols, numerals }: Showing) =>
        at + length <= symbols.length && numerals.textOf(draw.key)?.startsWith(symbols.slice(at, at + length), inDraw);
      if (!agreesFor(sureLength, reference) && !shown.some((each) => each !== reference && agreesFor(seedLength, each)))
        continue;
      const found = along(shown, encoding, draw, inDraw - at, [at, at + seedLength]);
      if (!found.some(({ evidence }) => evidence >= needed)) continue;
      taken.add(diagonal);
      stretches.push(...found.filter(({ evidence }) => evidence >= SEED_BITS));
    }
  }
  const best = stretches.reduce((most, each) => (each.evidence > most.evidence ? each : most), stretches[0] as Stretch);
  return best
    ? [
        ...stretches,
        ...shortStretches(
          round.showing(field).slice(-MOST_HISTORY).map(showingOf),
          stretches.filter(({ draw }) => draw === best.draw),
        ),
      ]
    : [];
}
