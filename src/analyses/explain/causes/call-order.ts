import type { Trace } from "../../../core/trace/trace.js";
import type { Setup } from "../lab/experiment.js";
import { type Factor, firstToRestore } from "./factor.js";

const MOST_ORDERS = 23;

/** The indexes of the calls of each turn that issued several, and began within the first `steps`. Latest first. */
function parallelTurns({ steps }: Trace, within: number): number[][] {
  const turns: number[][] = [];
  for (const [index, { turn }] of steps.entries()) {
    if (turn !== undefined && turn === steps[index - 1]?.turn) turns.at(-1)?.push(index);
    else if (index < within) turns.push([index]);
    else break;
  }
  return turns.filter((calls) => calls.length > 1).reverse();
}

function* permutations(items: number[]): Generator<number[]> {
  if (items.length === 0) yield [];
  for (const item of items)
    for (const rest of permutations(items.filter((each) => each !== item))) yield [item, ...rest];
}

/** For up to four calls, all other orders. For more, the reverse and then each order with one call moved. */
function otherOrders(calls: number[]): number[][] {
  if (calls.length <= 4) return [...permutations(calls)].slice(1);
  const orders = [calls.toReversed()];
  for (let distance = 1; distance < calls.length && orders.length < MOST_ORDERS; distance++) {
    for (const [at, call] of calls.slice(0, -distance).entries()) {
      orders.push(calls.toSpliced(at, 1).toSpliced(at + distance, 0, call));
    }
  }
  return orders.slice(0, 2 * MOST_ORDERS);
}

function reordered(trace: Trace, setup: Setup, calls: number[]): Setup {
  const order = setup.order ?? trace.steps.map((_, index) => index);
  return { ...setup, order: order.toSpliced(Math.min(...calls), calls.length, ...calls) };
}

/** Reordering calls that write nearly always changes something, so the order is blamed only if it restores a value. */
export const callOrder: Factor = {
  name: "call-order",
  isFree: () => false,

  *variations({ trace }, { base, expectation }) {
    for (const calls of parallelTurns(trace, expectation.after)) {
      yield reordered(trace, base.setup, calls.toReversed());
      // Reversing leaves the middle call in its place.
      if (calls.length > 2) yield reordered(trace, base.setup, [...calls.slice(1), ...calls.slice(0, 1)]);
    }
  },

  async fit(sensitivity) {
    const { trace } = sensitivity.investigation;
    const { base, expectation } = sensitivity.difference;
    for (const calls of parallelTurns(trace, expectation.after)) {
      const setups = otherOrders(calls).map((order) => reordered(trace, base.setup, order));
      const experiment = await firstToRestore(sensitivity, setups, trace.steps.length);
      const ran = experiment?.setup.order?.filter((index) => calls.includes(index)).map((index) => index + 1);
      if (!experiment || !ran) continue;
      const description = {
        fitted: `steps in the order ${ran.join(", ")}`,
        detail:
          "The archived values come back when the calls of one turn run in another order than they were issued in.",
        remedy:
          "Have the harness run a turn's calls one by one, in the order issued, or log them in the order they ran.",
      };
      return { experiment, hunks: sensitivity.hunks, description };
    }
    return undefined;
  },
};
