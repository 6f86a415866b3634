/** Finds a Python hash seed under which sets of strings come in the archive's order. */
import { createRequire } from "node:module";
import type { Round } from "./round.js";
import type { Sample } from "./samples.js";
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
      const [seed, order] = [sample.evidence.conditions.hashSeed, orderIn(sample, listing)?.join("\n")];
      if (order !== undefined && !orders.has(seed)) orders.set(seed, order);
      return order === undefined || orders.get(seed) === order;
    });
  });
}

function orderIn(sample: Sample, { target, items }: Listing): string[] | undefined {
  const text = sample.textAt(target) ?? "";
  if (!items.every((item) => text.includes(item))) return undefined;
  return items.toSorted((one, other) => text.indexOf(one) - text.indexOf(other));
}

/** A set lists its items by their slots in a table. The hash and the table's size are those that the attempts bear out. */
function slotsOf(listing: Listing, samples: Sample[]): (key: number[], item: Uint8Array) => number {
  const { length } = listing.items;
  const usual = length < 5 ? 8 : length < 19 ? 32 : 128;
  const sizes = [usual, 8, 16, 32, 64].filter((size) => size > length);
  const models = HASHES.flatMap((sip) =>
    sizes.map((size) => (key: number[], item: Uint8Array) => sip.hash(key, item).l & (size - 1)),
  );
  const bySeed = new Map(
    samples.map((sample) => [sample.evidence.conditions.hashSeed, orderIn(sample, listing) ?? []]),
  );
  const faults = models.map((slotOf) => {
    const orders = [...bySeed].map(([seed, order]) => order.map((item) => slotOf(keyOf(seed), bytesOf(item))));
    return orders.flatMap((slots) => slots.filter((slot, at) => slot < (slots[at - 1] ?? 0))).length;
  });
  return models[faults.indexOf(Math.min(...faults))] ?? (() => 0);
}

/** Seeds are tried without running anything. Items that share a slot come in an order that we cannot tell. */
export class SeedFinder {
  private seed = 3;

  /** The next seed worth an attempt, or undefined if no list is out of order. */
  next(round: Round): number | undefined {
    const lists = listingsOf(round).map((listing) => ({
      items: listing.items.map(bytesOf),
      slotOf: slotsOf(listing, round.samples),
    }));
    if (lists.length === 0) return undefined;
    while (++this.seed < MOST_SEEDS) {
      const key = keyOf(this.seed);
      const isInOrder = lists.every(({ items, slotOf }) => {
        let last = -1;
        return items.every((item) => {
          const before = last;
          last = slotOf(key, item);
          return last > before;
        });
      });
      if (isInOrder) break;
    }
    return this.seed;
  }
}
