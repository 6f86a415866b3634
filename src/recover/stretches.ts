/** Finds the stretches of symbols that a field has in common with a draw, in one attempt after another. */
import type { DrawKey, PlacedDraw } from "./draws.js";
import type { Encoding, Numeral } from "./encodings.js";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import type { ArchivedField } from "./targets.js";

/** A stretch is looked up by its first this many bits. A shorter one is found only beside one that is. */
const SEED_BITS = 12;
const SHORT_SEED_BITS = 4;
/** How unlikely a stretch must be to agree by chance, over and above the number of places where it could lie. */
const MARGIN_BITS = 7;
/** A stretch this long is believed although most attempts showed another draw there, as in a list sorted by id. */
const SURE_BITS = 40;
/** Draws longer than this many symbols are pools, which are not searched for short stretches. */
const LONGEST_ID = 256;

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

/** The stretches at one offset between the field and the draw. `shown` begins with the attempt that had the seed. */
function along(shown: Showing[], encoding: Encoding, draw: PlacedDraw, offset: number, seed: [number, number]): Stretch[] {
  const bitsPerSymbol = Math.log2(encoding.numeral.base);
  const drawn = shown.flatMap(({ symbols, numerals }) => {
    const digits = numerals.textOf(draw.key);
    return digits === undefined ? [] : [{ symbols, digits }];
  });
  const agreeing = drawn.filter(({ symbols, digits }) => digits.startsWith(symbols.slice(...seed) || "?", seed[0] + offset));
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
    const variants = new Set(agreeing.map(({ symbols }) => symbols.slice(inField, at))).size;
    const length = at - inField;
    found.push({ encoding, draw, inField, inDraw: inField + offset, length, evidence: length * bitsPerSymbol * variants });
  }
  return found;
}

/** Some ids shift parts of a draw about, so that a few bits lie at an offset of their own. */
function shortStretches(shown: Showing[], long: Stretch[]): Stretch[] {
  const { encoding, draw } = long[0] as Stretch;
  const { symbols, numerals } = shown[0] as Showing;
  const digits = numerals.textOf(draw.key) ?? "";
  if (encoding.numeral.base !== 2 || digits.length > LONGEST_ID) return [];
  const found: Stretch[] = [];
  const overlaps = (start: number, side: "inField" | "inDraw") =>
    [...long, ...found].some((each) => each[side] < start + SHORT_SEED_BITS - 1 && start + 1 < each[side] + each.length);
  for (let at = 0; at + SHORT_SEED_BITS <= symbols.length; at++) {
    const seed = symbols.slice(at, at + SHORT_SEED_BITS);
    for (let inDraw = digits.indexOf(seed); inDraw >= 0 && !overlaps(at, "inField"); inDraw = digits.indexOf(seed, inDraw + 1)) {
      const stretches = overlaps(inDraw, "inDraw") ? [] : along(shown, encoding, draw, inDraw - at, [at, at + SHORT_SEED_BITS]);
      found.push(...stretches.filter(({ inField, length, evidence }) => inField <= at && at < inField + length && evidence >= SEED_BITS + MARGIN_BITS));
    }
  }
  return found;
}

/** `positions` are those of the field's characters that count, and `open` the draws that it may come from. */
export function stretchesIn(round: Round, field: ArchivedField, positions: number[], encoding: Encoding, open: Set<DrawKey>): Stretch[] {
  const lengthOff = (sample: Sample) => Number(sample.twinOf(field)?.text.length !== field.text.length);
  const shown = round
    .someShowing(field)
    .sort((one, other) => lengthOff(one) - lengthOff(other))
    .map((sample) => ({
      symbols: encoding.read(sample.twinOf(field)?.text ?? "", positions),
      numerals: Numerals.of(sample, encoding.numeral),
    }));
  const [reference] = shown;
  if (!reference) return [];
  const seedLength = Math.ceil(SEED_BITS / Math.log2(encoding.numeral.base));
  const places = reference.numerals.places(seedLength);
  const needed = Math.log2((1 + places.size) * (1 + reference.symbols.length)) + MARGIN_BITS;
  const stretches: Stretch[] = [];
  const taken = new Set<string>();
  for (let at = 0; at + seedLength <= reference.symbols.length; at++) {
    for (const [draw, inDraw] of places.get(reference.symbols.slice(at, at + seedLength)) ?? []) {
      const diagonal = `${draw.key} ${inDraw - at}`;
      if (draw.step > field.target.step || !open.has(draw.key) || taken.has(diagonal)) continue;
      const found = along(shown, encoding, draw, inDraw - at, [at, at + seedLength]);
      if (!found.some(({ evidence }) => evidence >= needed)) continue;
      taken.add(diagonal);
      stretches.push(...found.filter(({ evidence }) => evidence >= SEED_BITS));
    }
  }
  const best = stretches.reduce((most, each) => (each.evidence > most.evidence ? each : most), stretches[0] as Stretch);
  return best ? [...stretches, ...shortStretches(shown, stretches.filter(({ draw }) => draw === best.draw))] : [];
}
