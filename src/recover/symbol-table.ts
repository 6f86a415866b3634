/** Learns which symbol each value of a draw picks, where the host cannot see what it picks from. */
import { groupBy } from "../support/group-by.js";
import type { Cell } from "./cells.js";
import { fractionOf, setUnit, type Unit, valueAt } from "./draws.js";
import type { Round } from "./round.js";

/** A cell, and the unit that makes it. */
export interface Link {
  cell: Cell;
  unit: Unit;
}

/** A float is taken to have no further symbol between two values that are this close. */
const FINEST_SHARE = 1 / 2000;

/** Values that have not been tried, the most promising first. */
function untriedValues(unit: Unit, table: Map<string, string>, lacking: string[], most: number): string[] {
  if (unit.count !== undefined && unit.count <= 256n) {
    return Array.from({ length: Number(unit.count) }, (_, value) => String(value)).filter((value) => !table.has(value));
  }
  const points = [...table]
    .map(([value, symbol]) => ({ x: fractionOf(unit, value), symbol }))
    .sort((one, other) => one.x - other.x);
  const gaps = [undefined, ...points].map((low, at) => ({
    low,
    high: points[at],
    from: low?.x ?? 0,
    to: points[at]?.x ?? 1,
    cuts: 0,
  }));
  const open = gaps.filter(({ low, high, from, to }) => low?.symbol !== high?.symbol && to - from > FINEST_SHARE);
  // Alphabets are mostly in order, so a symbol is first sought between its neighbours.
  const weigh = ({ low, high, from, to, cuts }: (typeof gaps)[number]) => {
    const holdsOne = lacking.some((symbol) => (low?.symbol ?? "") < symbol && symbol < (high?.symbol ?? "\uffff"));
    return ((holdsOne ? 4 : 1) * (to - from)) / (cuts + 1);
  };
  for (let left = open.length > 0 ? most : 0; left > 0; left--) {
    open.reduce((widest, gap) => (weigh(gap) > weigh(widest) ? gap : widest)).cuts++;
  }
  const fractions = open.flatMap(({ from, to, cuts }) =>
    Array.from({ length: cuts }, (_, at) => from + ((to - from) * (at + 1)) / (cuts + 1)),
  );
  return fractions.map((fraction) => valueAt(unit, fraction)).filter((value) => !table.has(value));
}

interface Entry {
  value: string;
  symbol: string;
  /** The largest value that the attempt had drawn up to here. */
  largest: number;
}

/**
 * Some tools throw away a byte that is too large for their alphabet, and every later symbol then moves up. So the
 * entries that only small values came before are the surest, and come first.
 */
function entriesOf({ samples }: Round, links: Link[]): Entry[] {
  const entries = samples.flatMap((sample) => {
    let largest = 0;
    return links.flatMap(({ cell, unit }) => {
      const [value, symbol] = [sample.valueOf(unit), cell.shown.get(sample)];
      largest = Math.max(largest, unit.byte === undefined ? 0 : Number(value ?? 0));
      return value === undefined || symbol === undefined ? [] : [{ value, symbol, largest }];
    });
  });
  return entries.sort((one, other) => one.largest - other.largest);
}

/** Where bytes are seen to be thrown away, only values that were tried in rising order, from 0 on, are believed. */
function trusted(entries: Entry[], { byte }: Unit): Entry[] {
  const symbols = new Map(entries.map(({ value, symbol }) => [value, symbol]));
  if (byte === undefined || entries.every(({ value, symbol }) => symbols.get(value) === symbol)) return entries;
  const inOrder = new Set(entries.flatMap(({ value, largest }) => (Number(value) === largest ? [largest] : [])));
  let frontier = 0;
  while (inOrder.has(frontier)) frontier++;
  return entries.filter(({ largest }) => largest < frontier);
}

/** The cells that showed another symbol than most do for the same value. */
function strayLinks(links: Link[]): Link[] {
  const seen = links.flatMap((link) =>
    [...link.cell.shown].map(([sample, symbol]) => ({ link, symbol, value: sample.valueOf(link.unit) })),
  );
  const strays = [...groupBy(seen, ({ value }) => value).values()].flatMap((same) => {
    const [, ...fewer] = [...groupBy(same, ({ symbol }) => symbol).values()]
      .map((each) => new Set(each.map(({ link }) => link)))
      .sort((one, other) => other.size - one.size);
    return same[0]?.value === undefined ? [] : fewer.flatMap((each) => [...each]);
  });
  return [...new Set(strays)];
}

/** `links` share one table. While it lacks a symbol, all of them explore it. */
export function fitFromTable(round: Round, links: Link[]): void {
  const { unit } = links[0] as Link;
  const entries = trusted(entriesOf(round, links), unit).reverse();
  const table = new Map(entries.map(({ value, symbol }) => [value, symbol]));
  const values = new Map(entries.map(({ value, symbol }) => [symbol, value]));
  // A cell may follow another table than its neighbours, as the variant of a hand-made UUID does.
  const strays = links.length > 1 && unit.byte === undefined ? strayLinks(links) : [];
  if (strays.length > 0 && strays.length < links.length) {
    for (const group of [...strays.map((link) => [link]), links.filter((link) => !strays.includes(link))])
      fitFromTable(round, group);
    return;
  }
  const valueFor = ({ cell, unit: own }: Link) => {
    const [sample] = (own.byte === undefined && [...cell.shown].find(([, symbol]) => symbol === cell.wanted)) || [];
    return sample?.valueOf(own) ?? values.get(cell.wanted);
  };
  const lacking = links.filter((link) => valueFor(link) === undefined).map(({ cell }) => cell.wanted);
  const untried = lacking.length > 0 ? untriedValues(unit, table, lacking, links.length) : [];
  for (const [at, link] of links.entries()) {
    const value = untried[at] ?? valueFor(link);
    if (value !== undefined) setUnit(round.values, link.unit, value);
    if (untried.length > 0) round.claim(link.cell, "seeking");
    else if (value === undefined) round.claim(link.cell, "impossible");
  }
}
