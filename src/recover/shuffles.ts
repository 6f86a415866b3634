/** Fits the shuffles that JavaScript tools write by hand. Python's own shuffle reports what each draw chose. */
import { groupBy } from "../support/group-by.js";
import { isFloat, type PlacedDraw } from "./draws.js";
import type { Round, Span } from "./round.js";
import type { Sample } from "./samples.js";
import type { Target } from "./targets.js";

/** An order lists the original positions of the items, as they come out. */
interface Shuffle {
  /** The order that these floats give to `count` items, if that takes exactly these floats. */
  orderFrom(floats: number[], count: number): number[] | undefined;
  floatsFor(order: number[]): number[];
}

const positions = (count: number) => Array.from({ length: count }, (_, at) => at);

function swap(items: number[], one: number, other: number): void {
  [items[one], items[other]] = [items[other] ?? 0, items[one] ?? 0];
}

const fisherYates: Shuffle = {
  orderFrom(floats, count) {
    // Some versions also swap the first item with itself.
    if (floats.length !== count - 1 && floats.length !== count) return undefined;
    const order = positions(count);
    for (const [at, float] of floats.entries()) swap(order, count - 1 - at, Math.floor(float * (count - at)));
    return order;
  },
  floatsFor(order) {
    const items = positions(order.length);
    return order.toReversed().map((item, at) => {
      const [from, left] = [items.indexOf(item), order.length - at];
      swap(items, left - 1, from);
      return (from + 0.5) / left;
    });
  },
};

const byRandomKey: Shuffle = {
  orderFrom: (floats, count) =>
    floats.length === count
      ? positions(count).sort((one, other) => (floats[one] ?? 0) - (floats[other] ?? 0))
      : undefined,
  floatsFor: (order) => positions(order.length).map((item) => (order.indexOf(item) + 0.5) / order.length),
};

/** `sort(() => Math.random() - 0.5)`, or with the other sign. Our own `sort` asks in the same order as the tool's. */
const byRandomComparison = (sign: number): Shuffle => ({
  orderFrom(floats, count) {
    let asked = 0;
    const order = positions(count).sort(() => sign * ((floats[asked++] ?? 0) - 0.5));
    return asked === floats.length ? order : undefined;
  },
  floatsFor(order) {
    const floats: number[] = [];
    positions(order.length).sort((one, other) => {
      const answer = Math.sign(order.indexOf(one) - order.indexOf(other));
      floats.push(0.5 + (sign * answer) / 4);
      return answer;
    });
    return floats;
  },
});

const SHUFFLES = [fisherYates, byRandomKey, byRandomComparison(1), byRandomComparison(-1)];
const MOST_ITEMS = 200;
/** So many items must come where an earlier attempt says that they will. */
const LEAST_CONFIRMED = 4;

/** The leading items of a shuffled list, in the archive and in each attempt. */
interface Dealt {
  spans: Span[];
  wanted: string[];
  shown: Map<Sample, string[]>;
}

/** The items in the order in which an attempt printed them, if it printed them all. */
export function orderIn(sample: Sample, target: Target, items: string[]): string[] | undefined {
  const text = ` ${sample.textAt(target)} `;
  const placeOf = (item: string) => text.search(new RegExp(`\\W${item.replace(/\W/g, "\\$&")}\\W`));
  const places = new Map(items.map((item) => [item, placeOf(item)]));
  if ([...places.values()].includes(-1)) return undefined;
  return items.toSorted((one, other) => (places.get(one) ?? 0) - (places.get(other) ?? 0));
}

/** A target's whole lists that came in another order, and else its fields that are still open, as one item each. */
function dealsIn(round: Round, target: Target): Dealt[] {
  const open = round.fields.filter((field) => field.target === target && round.claimsOn(field).length === 0);
  const spans = open.map((field) => ({ field, start: 0, end: field.text.length }));
  const lists = new Map(
    round.samples.flatMap((sample) => sample.view(target).reordered.map((items) => [items.join("\n"), items])),
  );
  const dealt = (wanted: string[], itemsIn: (sample: Sample) => (string | undefined)[] | undefined): Dealt => {
    const shown = round.samples.map((sample) => [sample, itemsIn(sample)] as const);
    return {
      spans,
      wanted,
      shown: new Map(shown.filter((each): each is [Sample, string[]] => each[1]?.every(Boolean) ?? false)),
    };
  };
  const word = (text = "") => text.replace(/[.!]$/, "");
  return [
    ...[...lists.values()].map((items) => dealt(items, (sample) => orderIn(sample, target, items))),
    dealt(
      open.map(({ text }) => word(text)),
      (sample) => open.map((field) => word(sample.twinOf(field)?.text)),
    ),
  ].filter(({ wanted }) => wanted.length > 1 && wanted.length <= MOST_ITEMS);
}

/** The original position of each item, if the attempts bear out that `shuffle` made their orders from these draws. */
function originalOrder({ shown }: Dealt, shuffle: Shuffle, count: number, floatsIn: (sample: Sample) => number[]) {
  const [items, places] = [new Map<number, string>(), new Map<string, number>()];
  const seen = new Set<string>();
  let confirmed = 0;
  for (const [sample, dealt] of shown) {
    const order = shuffle.orderFrom(floatsIn(sample), count);
    if (!order) return undefined;
    if (seen.size === seen.add(order.join()).size) continue;
    for (const [at, item] of dealt.entries()) {
      const place = order[at] ?? -1;
      if ((items.get(place) ?? item) !== item || (places.get(item) ?? place) !== place) return undefined;
      if (items.has(place)) confirmed++;
      items.set(place, item);
      places.set(item, place);
    }
  }
  return confirmed >= LEAST_CONFIRMED ? places : undefined;
}

function fitDeal(round: Round, dealt: Dealt, lane: PlacedDraw[]): boolean {
  const [{ step, where, key } = { step: 0, where: "", key: "" }] = lane;
  const floatsIn = ({ draws }: Sample) =>
    draws
      .filter((draw) => draw.step === step && draw.where === where && isFloat(draw))
      .map(({ value }) => Number(value));
  for (let count = dealt.wanted.length; count <= Math.min(lane.length + 1, MOST_ITEMS); count++) {
    for (const shuffle of SHUFFLES) {
      const places = originalOrder(dealt, shuffle, count, floatsIn);
      const leading = dealt.wanted.map((item) => places?.get(item) ?? -1);
      if (leading.includes(-1) || new Set(leading).size < leading.length) continue;
      const floats = shuffle.floatsFor([...leading, ...positions(count).filter((place) => !leading.includes(place))]);
      const first = Number(key.split(" ")[2]);
      const used = shuffle === fisherYates ? floats.slice(0, lane.length) : floats;
      for (const [at, float] of used.entries())
        round.values.set(key.replace(/\d+$/, String(first + at)), String(float));
      for (const draw of lane) round.hold(draw.key);
      for (const span of dealt.spans) round.claim(span, "fitted");
      return true;
    }
  }
  return false;
}

export function fitShuffles(round: Round): void {
  const floats = round.draws.filter((draw) => isFloat(draw) && !draw.options && !round.isHeld(draw.key));
  const lanes = [...groupBy(floats, ({ step, where }) => `${step} ${where}`).values()].filter(
    ({ length }) => length > 1,
  );
  for (const target of lanes.length > 0 ? new Set(round.fields.map((field) => field.target)) : []) {
    const earlier = lanes.filter(([draw]) => draw && draw.step <= target.step && !round.isHeld(draw.key)).reverse();
    dealsIn(round, target).some((dealt) => earlier.slice(0, 5).some((lane) => fitDeal(round, dealt, lane)));
  }
}
