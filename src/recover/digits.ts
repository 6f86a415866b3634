/** Fits draws that are printed as digits: UUIDs, and hex, base32, base36, base64 or decimal tokens, whole or cut. */
import { groupBy } from "../support/group-by.js";
import { isBytes, isFloat, isInteger, type PlacedDraw, sizeOf, unitsOf } from "./draws.js";
import { type Encoding, floatWithDigits } from "./encodings.js";
import { wholeOf } from "./origins.js";
import type { Round } from "./round.js";
import { type Stretch, stretchesIn } from "./stretches.js";
import type { ArchivedField } from "./targets.js";

/** The positions of a field's characters, without the separators that every attempt printed too, as in a UUID. */
function digitPositions({ text }: ArchivedField, twins: string[]): number[] {
  const isSeparator = (at: number) =>
    /[^A-Za-z0-9]/.test(text[at] ?? "0") && twins.every((twin) => twin[at] === text[at]);
  const longest = Math.max(text.length, ...twins.map(({ length }) => length));
  return Array.from({ length: longest }, (_, at) => at).filter((at) => !isSeparator(at));
}

/** Writes archived symbols into the next tape. A symbol of a draw is written once, by the first field that shows it. */
class Writer {
  private readonly written = new Map<string, Map<number, string>>();

  constructor(private readonly round: Round) {}

  /** Gives false if no legal value has those symbols. `following` is what the archive has after them. */
  write({ encoding: { numeral }, draw, inDraw }: Stretch, wanted: string, following: string): boolean {
    const { round } = this;
    const key = `${draw.key} ${numeral.base}`;
    const earlier = this.written.get(key);
    if (!earlier && round.isHeld(draw.key)) return true;
    const added = [...wanted]
      .map((symbol, at) => [inDraw + at, symbol] as const)
      .filter(([, symbol]) => symbol !== "?");
    const written = new Map([...added, ...(earlier ?? [])]);
    if (written.size === (earlier?.size ?? 0)) return true;
    const end = Math.max(inDraw + wanted.length, ...written.keys());
    function overwrite(value: string): string | undefined {
      const symbols = [...numeral.write(draw, value)];
      for (const [at, symbol] of written) symbols[at] = symbol;
      const text = symbols.join("");
      return isFloat(draw)
        ? floatWithDigits(numeral.base, text, [Math.min(...written.keys()), end], following)
        : numeral.parse(draw, text, end);
    }
    const value = overwrite(round.values.get(draw.key) ?? draw.value);
    if (value === undefined) return false;
    round.values.set(draw.key, value);
    this.written.set(key, written);
    round.hold(draw.key);
    if (!isBytes(draw)) return true;
    // A byte that is shown only in part may still be varied, and its shown bits are then put back.
    const isWhole = (byte = 0) =>
      numeral.base > 2 || [0, 1, 2, 3, 4, 5, 6, 7].every((bit) => written.has(8 * byte + bit));
    for (const { name, byte } of unitsOf(draw)) if (isWhole(byte)) round.hold(name);
    round.repairs.set(draw.key, overwrite);
    return true;
  }
}

function fitField(round: Round, writer: Writer, field: ArchivedField, positions: number[], stretches: Stretch[]): void {
  /** The bits of a character may come from several stretches, but it is read in one encoding only. */
  const characters = new Map<number, { encoding: Encoding; taken: Set<number> }>();
  const isElsewhere = positions.map((start) => round.isClaimed({ field, start, end: start + 1 }));
  // A stretch can run on by chance past a draw's last digit, so the better attested ones choose first.
  const ranked = stretches.sort((one, other) => other.evidence - one.evidence);
  for (const parts of groupBy(ranked, ({ draw, encoding }) => `${draw.key} ${encoding.name}`).values()) {
    const { encoding, draw } = parts[0] as Stretch;
    const archived = encoding.read(field.text, positions);
    const characterOf = (place: number) => Math.floor(place / encoding.width);
    const isOpen = (place: number) => {
      const known = characters.get(characterOf(place));
      if (place >= archived.length || isElsewhere[characterOf(place)]) return false;
      return !known || (known.encoding === encoding && !known.taken.has(place));
    };
    const covered = parts.map(({ inField, length }) => Array.from({ length }, (_, at) => inField + at));
    const open = covered.flat().filter(isOpen);
    if (2 * open.length <= covered.flat().length) continue;
    const [start = 0, last = 0] = [Math.min(...open), Math.max(...open)].map((place) => positions[characterOf(place)]);
    const span = { field, start, end: last + 1 };
    const inDraw = Math.min(...parts.map((part) => part.inDraw));
    const length = open.length;
    const symbols = isBytes(draw) && encoding.numeral.base === 2 ? 8 * Number(sizeOf(draw)) : 0;
    const origin =
      symbols > 0 ? { key: draw.key, from: inDraw / symbols, to: (inDraw + length) / symbols } : wholeOf(draw.key);
    if (round.repeats(span, open.length * Math.log2(encoding.numeral.base), origin)) continue;
    let isLegal = true;
    for (const [at, stretch] of parts.entries()) {
      const places = covered[at] ?? [];
      const wanted = places.map((place) => (isOpen(place) ? archived[place] : "?")).join("");
      isLegal = writer.write(stretch, wanted, archived.slice(stretch.inField + stretch.length)) && isLegal;
      for (const place of places.filter(isOpen)) {
        const known = characters.get(characterOf(place)) ?? { encoding, taken: new Set<number>() };
        characters.set(characterOf(place), { encoding, taken: known.taken.add(place) });
      }
    }
    if (isLegal) round.claim(span, "fitted");
  }
}

/** So few characters of a field are not worth another encoding. */
const FEW_CHARACTERS = 3;

const isWide = (draw: PlacedDraw) => isFloat(draw) || isBytes(draw) || (isInteger(draw) && sizeOf(draw) >= 2n ** 12n);

export function fitDigits(round: Round, encodings: Encoding[]): void {
  const open = new Set(round.draws.filter((draw) => isWide(draw) && !round.isHeld(draw.key)).map(({ key }) => key));
  const writer = new Writer(round);
  const found = (open.size > 0 ? round.openFields() : []).map((field) => {
    const positions = digitPositions(field, round.twinsOf(field));
    const stretches: Stretch[] = [];
    for (const encoding of encodings) {
      const characters = stretches.reduce((sum, each) => sum + each.length / each.encoding.width, 0);
      if (characters === 0 || characters < positions.length - FEW_CHARACTERS)
        stretches.push(...stretchesIn(round, field, positions, encoding, open));
    }
    return { field, positions, stretches, shows: stretches.reduce((most, { length }) => Math.max(most, length), 0) };
  });
  // A field that shows only the start of a draw may run on by chance, so one that shows more of it goes first.
  for (const { field, positions, stretches } of found.sort((one, other) => other.shows - one.shows)) {
    if (stretches.length > 0) fitField(round, writer, field, positions, stretches);
  }
}
