/** Finds a Python hash seed under which sets of strings come in the archive's order. */
import { createRequire } from "node:module";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
import { orderIn } from "./shuffles.js";
import type { Target } from "./targets.js";

interface SipHash {
  hash(key: number[], message: Uint8Array): { l: number };
}

/** Python hashes strings with the first from 3.11 on, and with the second before. */
const HASHES = ["siphash13", "siphash"].map(
  (name): SipHash => createRequire(import.meta.url)(`siphash/lib/${name}.js`),
);
/** About two seconds of hashing, which finds an order of up to nine strings. */
const MOST_SEEDS = 3_000_000;
/** An order that is the same under this many seeds depends on none. */
const TELLING_SEEDS = 7;

/** Strings in the archive's order. */
interface Listing {
  target: Target;
  items: string[];
}

/** Python fills its key from the seed with this generator. */
function keyOf(seed: number): number[] {
  let state = seed;
  const nextByte = () => {
    state = (Math.imul(state, 214013) + 2531011) | 0;
    return (state >>> 16) & 0xff;
  };
  return [0, 1, 2, 3].map(() => nextByte() | (nextByte() << 8) | (nextByte() << 16) | (nextByte() << 24));
}

/** Python hashes a string as it stores it: in one byte for each character if that is enough, else in two. */
const bytesOf = (item: string) => Buffer.from(item, /^[\0-\xff]*$/.test(item) ? "latin1" : "utf16le");

/** Lists whose order depends on the hash seed, as far as the attempts show. */
function listingsOf({ samples, targets }: Round): Listing[] {
  const found = new Map<string, Listing>();
  for (const sample of samples) {
    for (const target of targets.filter((each) => sample.misses.has(each))) {
      const { reordered, twins } = sample.view(target);
      const moved = target.fields.filter((field) => twins[field.index] && !sample.shows(field));
      const words = (texts: (string | undefined)[]) => texts.toSorted().join("\n");
      const isPermuted =
        moved.length > 1 &&
        words(moved.map(({ text }) => text)) === words(moved.map(({ index }) => twins[index]?.text));
      const lists = reordered.length === 0 && isPermuted ? [moved.map(({ text }) => text)] : reordered;
      for (const items of lists) found.set(items.join("\n"), { target, items });
    }
  }
  return [...found.values()].filter((listing) => {
    const orders = new Map<number, string>();
    return samples.every((sample) => {
      const [seed, order] = [
        sample.evidence.conditions.hashSeed,
        orderIn(sample, listing.target, listing.items)?.join("\n"),
      ];
      if (order !== undefined && !orders.has(seed)) orders.set(seed, order);
      return order === undefined || orders.get(seed) === order;
    });
  });
}

/** How Python lays out one set: with which hash, and in a table of how many slots. */
interface Layout {
  items: Uint8Array[];
  sip: SipHash;
  size: number;
}

/** A set lists its items by their slots. The layout is the one that the attempts so far bear out best. */
function layoutOf({ target, items }: Listing, samples: Sample[]): Layout {
  const usual = items.length < 5 ? 8 : items.length < 19 ? 32 : 128;
  const sizes = [usual, 8, 16, 32, 64].filter((size) => size > items.length);
  const layouts = HASHES.flatMap((sip) => sizes.map((size) => ({ items: items.map(bytesOf), sip, size })));
  const orders = new Map(
    samples.map((sample) => [sample.evidence.conditions.hashSeed, orderIn(sample, target, items) ?? []]),
  );
  const faults = layouts.map(({ sip, size }) => {
    const rows = [...orders].map(([seed, order]) =>
      order.map((item) => sip.hash(keyOf(seed), bytesOf(item)).l & (size - 1)),
    );
    return rows.flatMap((slots) => slots.filter((slot, at) => slot < (slots[at - 1] ?? 0))).length;
  });
  return layouts[faults.indexOf(Math.min(...faults))] ?? { items: [], sip: HASHES[0] as SipHash, size: 8 };
}

/** Whether each item has a slot of its own, in the archive's order. The order in which they were added is then moot. */
function risesAlone({ items, sip, size }: Layout, key: number[]): boolean {
  let last = -1;
  return items.every((item) => {
    const before = last;
    last = sip.hash(key, item).l & (size - 1);
    return last > before;
  });
}

/** Whether the order may come about where two items want one slot, and the one that is added later goes elsewhere. */
function risesButForOne({ items, sip, size }: Layout, key: number[]): boolean {
  const slots = items.map((item) => sip.hash(key, item).l & (size - 1));
  const rises = (some: number[]) => some.every((slot, at) => slot > (some[at - 1] ?? -1));
  return (
    rises(slots) || slots.some((slot, at) => slots.toSpliced(at, 1).includes(slot) && rises(slots.toSpliced(at, 1)))
  );
}

/** The share of the seeds under which the items rise alone. */
const chanceOf = ({ items, size }: Layout) =>
  items.reduce((chance, _, at) => (chance * (size - at)) / (size * (at + 1)), 1);

/** Seeds are tried without running anything, and the likely ones are then left to an attempt. */
export class SeedFinder {
  private seed = 3;
  private tests = [risesAlone, risesButForOne];

  /** The next seed worth an attempt, if a list is out of order and the search has not run out. */
  next(round: Round): number | undefined {
    const listings = listingsOf(round);
    if (!listings.some(({ target }) => round.latest.misses.has(target))) return undefined;
    const seeds = new Set(round.samples.map(({ evidence }) => evidence.conditions.hashSeed));
    const hasMoved = ({ target, items }: Listing) =>
      new Set(round.samples.flatMap((sample) => orderIn(sample, target, items)?.join("\n") ?? [])).size > 1;
    if (seeds.size >= TELLING_SEEDS && !listings.some(hasMoved)) return undefined;
    // Where no seed can be worked out, a few still show whether the order depends on one.
    return this.likelySeed(listings, round) ?? (seeds.size < TELLING_SEEDS ? ++this.seed : undefined);
  }

  private likelySeed(listings: Listing[], round: Round): number | undefined {
    const layouts = listings.map((listing) => layoutOf(listing, round.samples));
    const expected = 1 / layouts.reduce((chance, layout) => chance * chanceOf(layout), 1);
    if (expected > MOST_SEEDS) return undefined;
    for (const test of this.tests) {
      for (const last = Math.min(this.seed + 20 * expected, MOST_SEEDS); ++this.seed < last; ) {
        const key = keyOf(this.seed);
        if (layouts.every((layout) => test(layout, key))) return this.seed;
      }
      // Two sets may hold the same items in other orders, which only a shared slot explains.
      this.tests = [risesButForOne];
    }
    return undefined;
  }
}
