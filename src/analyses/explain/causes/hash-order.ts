import { isReordering } from "../compare/hunks.js";
import { type Setup, withConditions } from "../lab/experiment.js";
import type { Investigation } from "../lab/investigation.js";
import { type Factor, firstToRestore } from "./factor.js";

/** Enough to reorder a set of two, 63 times in 64. */
const SEEDS_TO_VARY = 6;
/** Enough to find a given order of four items 19 times in 20. Each seed costs an import. */
const SEEDS_TO_SEARCH = 72;
const REMEDY = "Sort the set before it is printed, stored or chosen from. --control H pins the order for new runs.";

/** JavaScript's sets keep the order of insertion. */
const hasHashSeed = ({ spec }: Investigation) => !spec.command.some((word) => word.endsWith("javascript/host.js"));

/** The audit's own seeds come first. Seed 0 turns hash randomisation off, which many harnesses do. */
function* otherSeeds(setup: Setup, count: number): Generator<Setup> {
  const seeds = [1, 2, 3, 4, 5, 0, 123, 1234, ...Array.from({ length: SEEDS_TO_SEARCH }, (_, index) => index + 6)];
  const others = seeds.filter((seed) => seed !== setup.conditions.hashSeed);
  for (const hashSeed of others.slice(0, count)) yield withConditions(setup, { hashSeed });
}

export const hashOrder: Factor = {
  name: "hash-order",
  isFree: ({ attempts }) => new Set(attempts.map(({ conditions }) => conditions.hashSeed)).size > 1,

  variations(investigation, { base }, hunks) {
    const count = Math.max(investigation.attempts.length, isReordering(hunks) ? 2 * SEEDS_TO_VARY : SEEDS_TO_VARY);
    return hasHashSeed(investigation) ? otherSeeds(base.setup, count) : [];
  },

  async fit(sensitivity) {
    const experiment = await firstToRestore(
      sensitivity,
      otherSeeds(sensitivity.difference.base.setup, SEEDS_TO_SEARCH),
    );
    if (!experiment) return undefined;
    const fitted = `hash seed ${experiment.setup.conditions.hashSeed}`;
    const detail = "The order follows Python's hash seed, and another seed gives the archived one.";
    return { experiment, hunks: sensitivity.hunks, description: { detail, fitted, remedy: REMEDY } };
  },

  describe: async () => ({ detail: "The value changes with Python's hash seed.", remedy: REMEDY }),
};
