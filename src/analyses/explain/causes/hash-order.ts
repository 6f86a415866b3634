import { hasHashSeed } from "../../../replay/javascript/spec.js";
import { isReordering } from "../compare/hunks.js";
import { type Setup, withConditions } from "../lab/experiment.js";
import { type Factor, firstToRestore } from "./factor.js";

/** Enough to reorder a set of two, 63 times in 64. */
const SEEDS_TO_VARY = 6;
const REMEDY = "Sort the set before it is printed, stored or chosen from. --control R recovers the order from the log.";

/** The audit's own seeds come first. Seed 0 turns hash randomisation off, which many harnesses do. */
function* otherSeeds(setup: Setup, count: number): Generator<Setup> {
  const seeds = [1, 2, 3, 4, 5, 0, ...Array.from({ length: count }, (_, index) => index + 6)];
  const others = seeds.filter((seed) => seed !== setup.conditions.hashSeed);
  for (const hashSeed of others.slice(0, count)) yield withConditions(setup, { hashSeed });
}

export const hashOrder: Factor = {
  name: "hash-order",
  isFree: ({ attempts }) => new Set(attempts.map(({ conditions }) => conditions.hashSeed)).size > 1,

  variations(investigation, { base }, hunks) {
    const count = Math.max(investigation.attempts.length, isReordering(hunks) ? 2 * SEEDS_TO_VARY : SEEDS_TO_VARY);
    return hasHashSeed(investigation.spec) ? otherSeeds(base.setup, count) : [];
  },

  async fit(sensitivity) {
    const { investigation, difference, variations } = sensitivity;
    const { hashSeed } = (await investigation.recovered.fit()).conditions;
    const setups = [withConditions(difference.base.setup, { hashSeed }), ...variations.map(({ setup }) => setup)];
    const experiment = await firstToRestore(sensitivity, setups);
    if (!experiment) return undefined;
    const fitted = `hash seed ${experiment.setup.conditions.hashSeed}`;
    const detail = "The order follows Python's hash seed, and another seed gives the archived one.";
    return { experiment, hunks: sensitivity.hunks, description: { detail, fitted, remedy: REMEDY } };
  },

  describe: async () => ({ detail: "The value changes with Python's hash seed.", remedy: REMEDY }),
};
