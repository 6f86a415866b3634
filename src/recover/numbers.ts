/** Fits draws that are printed as numbers: shifted, scaled, rounded, taken modulo something, or bent by a curve. */

import { groupBy } from "../support/group-by.js";
import { type Cell, EARLIER_STEP_MARGIN, OWN_STEP_MARGIN, SURE_LEAD } from "./cells.js";
import { fractionOf, isBytes, LARGEST_FLOAT, type PlacedDraw, sizeOf, type Unit, unitValue } from "./draws.js";
import { nextDouble } from "./encodings.js";
import { absolute, larger } from "./integers.js";
import { wholeOf } from "./origins.js";
import type { Round } from "./round.js";
import type { ArchivedField } from "./targets.js";

/** A draw read as one number. Tools read a few bytes in either order. */
interface Quantity {
  draw: PlacedDraw;
  /** How many values it has. A float has no such number. */
  count?: bigint;
  units: string[];
  read(value: string): string;
  write(number: string): string;
}

/** What one attempt drew, and the number that it showed. */
interface Point {
  drawn: string;
  shown: string;
}

interface Model {
  /** How unlikely the points are to fit by chance, in bits. */
  evidence: number;
  /** The draw that gives the archived number. Undefined if that lies outside the draw's range. */
  value: string | undefined;
}

const MOST_BYTES = 16;
const MOST_EARLIER_FOR_PARTS = 20;
/** A number's parts, and a token's readings, are so many that one may fit by chance. They need this many bits more. */
const PART_BITS = 8;

function quantitiesOf(units: Unit[]): Quantity[] {
  const whole = units.filter(
    ({ byte, draw }) => !byte && !draw.options?.some((option) => Number.isNaN(Number(option))),
  );
  return whole.flatMap((unit): Quantity[] => {
    const { draw, count, name } = unit;
    if (!isBytes(draw)) return [{ draw, count, units: [name], read: (value) => unitValue(unit, value), write: String }];
    const size = Number(sizeOf(draw));
    if (size > MOST_BYTES) return [];
    const names = Array.from({ length: size }, (_, byte) => `${draw.key} ${byte}`);
    const orders = [(hex: string) => hex, (hex: string) => Buffer.from(hex, "hex").reverse().toString("hex")];
    return orders.map((order) => ({
      draw,
      count: 256n ** BigInt(size),
      units: names,
      // The tools see a UUID's number with its version and variant set.
      read: (value) => String(BigInt(`0x${order(/uuid/i.test(draw.api) && size === 16 ? asUuid(value) : value)}`)),
      write: (number) =>
        order(
          BigInt(number)
            .toString(16)
            .padStart(2 * size, "0"),
        ),
    }));
  });
}

const asUuid = (hex: string) =>
  `${hex.slice(0, 12)}4${hex.slice(13, 16)}${((Number.parseInt(hex[16] ?? "", 16) & 3) | 8).toString(16)}${hex.slice(17)}`;

const decimalsOf = (number: string) => number.split(".")[1]?.length ?? 0;

const gcd = (one: bigint, other: bigint): bigint => (other === 0n ? absolute(one) : gcd(other, one % other));
const log2 = (value: bigint) => Math.log2(Number(value));

/** For an integer draw: shown = drawn × a + b exactly, or drawn modulo something, plus b. */
function exactModel(points: Point[], wanted: string, count: bigint): Model | undefined {
  const decimals = Math.max(...[wanted, ...points.map(({ shown }) => shown)].map(decimalsOf));
  const scaled = (number: string) => BigInt(number.replace(".", "") + "0".repeat(decimals - decimalsOf(number)));
  const [first, ...others] = points.map(({ drawn, shown }) => ({ x: BigInt(drawn), y: scaled(shown) }));
  if (!first) return undefined;
  const goal = scaled(wanted) - first.y;
  const moves = others.map(({ x, y }) => ({ x: x - first.x, y: y - first.y }));
  const inRange = (value: bigint) => (value >= 0n && value < count ? String(value) : undefined);
  const [move] = moves;
  if (!move) return first.x === first.y ? { evidence: log2(count), value: inRange(first.x + goal) } : undefined;
  if (move.y % move.x === 0n && move.y !== 0n) {
    const slope = move.y / move.x;
    if (moves.every(({ x, y }) => y === slope * x)) {
      const confirming = moves.length - (slope === 1n ? 0 : 0.75);
      const value = goal % slope === 0n ? inRange(first.x + goal / slope) : undefined;
      return { evidence: confirming * log2(count), value };
    }
  }
  const modulus = moves.map(({ x, y }) => x - y).reduce(gcd, 0n);
  const spread = moves.map(({ y }) => absolute(y)).reduce(larger);
  if (moves.length < 2 || modulus <= spread || spread === 0n) return undefined;
  const value = absolute(goal) < modulus ? (inRange(first.x + goal) ?? inRange(first.x + goal + modulus)) : undefined;
  return { evidence: (moves.length - 1) * log2(modulus), value };
}

/** Tools multiply by round numbers, so with these the last digit of a float can be had too. */
function exactFloat(slope: number, intercept: number, goal: number): number | undefined {
  const [a, b] = [Number(slope.toPrecision(9)), Number(intercept.toFixed(9))];
  const near = [0, 1, -1, 2, -2, 3, -3, 4, -4].map((steps) => nextDouble((goal - b) / a, steps));
  return near.find((x) => x >= 0 && x < 1 && a * x + b === goal);
}

/** For any draw: the number rises or falls with it, along a line or a curve, and may be rounded. */
function risingModel(points: Point[], wanted: string, count: bigint | undefined): Model | undefined {
  const unit = { count } as Unit;
  const sorted = points
    .map(({ drawn, shown }) => ({ drawn, x: fractionOf(unit, drawn), y: Number(shown) }))
    .sort((one, other) => one.x - other.x);
  const [first, last] = [sorted[0], sorted.at(-1)];
  if (!first || !last || sorted.length < 3 || first.y === last.y) return undefined;
  const slope = (last.y - first.y) / (last.x - first.x);
  if (sorted.some(({ y }, at) => (y - (sorted[at - 1]?.y ?? y)) * slope < 0)) return undefined;
  const precision = 10 ** -Math.max(...[wanted, ...points.map(({ shown }) => shown)].map(decimalsOf));
  const errors = sorted.slice(1, -1).map(({ x, y }) => Math.abs(first.y + slope * (x - first.x) - y));
  const tolerance = Math.max(precision, Math.abs(slope) * 1e-13);
  const isLine = errors.every((error) => error <= tolerance);
  const distinct = new Set(sorted.map(({ y }) => y)).size;
  const ofOrder = Array.from({ length: distinct }, (_, at) => Math.log2(at + 1)).reduce((sum, each) => sum + each, -1);
  // Points that were drawn close together say little more than one of them.
  const apart = new Set(sorted.map(({ x }) => Math.floor(x * 64))).size;
  const ofLine = isLine
    ? Math.min(errors.length, apart - 2) * Math.log2(1 + Math.abs(last.y - first.y) / tolerance)
    : 0;
  const evidence = Math.max(ofLine, apart >= 6 ? ofOrder - 4 : 0);

  const goal = Number(wanted);
  const hits = sorted.filter(({ y }) => y === goal);
  if (hits.length > 0) return { evidence, value: hits[hits.length >> 1]?.drawn };
  const above = sorted.findIndex(({ y }) => (y - goal) * slope > 0);
  const [low, high] = [sorted[above < 0 ? sorted.length - 1 : above - 1], sorted[above]];
  const end = count === undefined ? LARGEST_FLOAT : 1 - 1 / Number(count);
  let x = isLine && count === undefined ? exactFloat(slope, first.y - slope * first.x, goal) : undefined;
  if (low && high) x ??= low.x + ((goal - low.y) / (high.y - low.y)) * (high.x - low.x);
  else if (high ? high.x === 0 : last.x >= end) return { evidence, value: undefined };
  else {
    const [edge, inner] = high
      ? [first, sorted.find(({ y }) => y !== first.y)]
      : [last, sorted.findLast(({ y }) => y !== last.y)];
    const local = isLine || !inner ? slope : (edge.y - inner.y) / (edge.x - inner.x);
    x ??= Math.min(Math.max(edge.x + (goal - edge.y) / local, 0), end);
  }
  const value = count === undefined ? String(x) : String(BigInt(Math.round(x * Number(count))));
  const isSpent = sorted.some(({ drawn }) => drawn === value) || (count !== undefined && BigInt(value) >= count);
  return isSpent ? undefined : { evidence, value };
}

function modelOf(cell: Cell, quantity: Quantity): Model | undefined {
  const byValue = new Map<string, string>();
  for (const [sample, shown] of cell.shown) {
    const value = sample.draw(quantity.draw.key)?.value;
    if (value === undefined) continue;
    const drawn = quantity.read(value);
    if ((byValue.get(drawn) ?? shown) !== shown) return undefined;
    byValue.set(drawn, shown);
  }
  const points = [...byValue].map(([drawn, shown]) => ({ drawn, shown }));
  const { count } = quantity;
  return (count && exactModel(points, cell.wanted, count)) || risingModel(points, cell.wanted, count);
}

export function fitNumbers(round: Round, cellsOf: (round: Round, field: ArchivedField) => Cell[]): void {
  const quantities = quantitiesOf(round.freeUnits().filter(({ draw }) => !round.isHeld(draw.key)));
  const byStep = groupBy(quantities, ({ draw }) => draw.step);
  function modelsOf(cell: Cell, candidates: Quantity[], margin: number) {
    const needed = Math.log2(candidates.length) + margin + (cell.isPart || cell.isRadix ? PART_BITS : 0);
    const suits = ({ count }: Quantity) =>
      cell.isRadix
        ? (count ?? 0n) <= 2n ** 32n
        : !cell.isPart || (count === undefined ? cell.wanted.length >= 3 : count <= 10n ** BigInt(cell.wanted.length));
    return candidates.filter(suits).flatMap((quantity) => {
      const model = modelOf(cell, quantity);
      return model && model.evidence >= needed ? [{ cell, quantity, ...model, lead: model.evidence - needed }] : [];
    });
  }
  const found = (quantities.length > 0 ? round.openFields() : []).flatMap((field) => {
    const { step } = field.target;
    return cellsOf(round, field).flatMap((cell) => {
      const own = modelsOf(cell, byStep.get(step) ?? [], OWN_STEP_MARGIN);
      if (cell.isRadix || own.some(({ lead }) => lead >= SURE_LEAD)) return own;
      const earlier = quantities
        .filter(({ draw }) => draw.step < step)
        .slice(cell.isPart ? -MOST_EARLIER_FOR_PARTS : 0);
      return [...own, ...modelsOf(cell, earlier, EARLIER_STEP_MARGIN)];
    });
  });
  // The best attested number is also the most exact one, so a rounded copy of it never takes the draw.
  for (const { cell, quantity, value } of found.sort((one, other) => other.lead - one.lead)) {
    const { draw, units, count } = quantity;
    if (round.isClaimed(cell) || units.some((name) => round.isHeld(name))) continue;
    const bits = Math.min(count ? log2(count) : 53, Math.log2(10) * cell.wanted.replace(/^[-0.]+|\./g, "").length);
    if (round.repeats(cell, bits, wholeOf(draw.key))) continue;
    round.claim(cell, value === undefined ? "impossible" : "fitted");
    for (const name of units) round.hold(name);
    if (value === undefined) continue;
    round.values.set(draw.key, quantity.write(value));
  }
}
