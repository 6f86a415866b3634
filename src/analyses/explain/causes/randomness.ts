/** The two sources of random values: the seeded global generators, and the operating system's entropy. */

import { type Experiment, type Setup, withConditions, withInspection } from "../lab/experiment.js";
import { type Description, type Factor, type Fit, firstToRestore, type Sensitivity } from "./factor.js";
import { describeRead, doubtedOrigin, locatedAt, originOf, readsOf, throughReads, variationsOf } from "./reads.js";
import { fitDraws, UNDER_R } from "./taped.js";

const USUAL_SEEDS = [0, 1, 42, 100, 1234, 7, 1337, 12345];
const FARTHEST_SHIFT = 8;
const SEEDING = "Seed the generator when recording, and declare that seed with --set seed=N.";
const STEADY_IDS = "For runs that repeat by themselves, make the value from a counter or a seeded generator.";
export const ENTROPY_UNDER_R = `${UNDER_R} ${STEADY_IDS}`;

interface Candidate extends Pick<Description, "fitted" | "remedy"> {
  setup: Setup;
  change: string;
}

function* candidates({ investigation, difference }: Sensitivity, step: number): Generator<Candidate> {
  const { setup } = difference.base;
  const { reseedEachStep, seed } = setup.conditions;
  const policy = (reseed: boolean) => ({
    change: reseed ? "the generator is reseeded before every step" : "the generator is seeded only once",
    remedy: `Audit with --control ${reseed ? "C" : "N"}.`,
  });
  for (const reseed of [reseedEachStep, !reseedEachStep]) {
    const declared = investigation.declared.seed ?? investigation.declaredSeed;
    if (reseed === reseedEachStep && declared === seed) continue;
    yield { setup: withConditions(setup, { seed: declared, reseedEachStep: reseed }), ...policy(reseed) };
  }
  const named = [...investigation.trace.task.matchAll(/seed"\s*:\s*(\d{1,15})\b/gi)].map(([, digits]) =>
    Number(digits),
  );
  for (const other of new Set([...named.slice(0, 3), ...USUAL_SEEDS])) {
    const remedy = `If the harness seeded with ${other}, declare that with --set seed=${other}.`;
    const change = "another seed is used";
    yield { setup: withConditions(setup, { seed: other }), change, fitted: `seed ${other}`, remedy };
  }
  if (reseedEachStep || step === 0) return;
  for (let distance = 1; distance <= FARTHEST_SHIFT; distance++) {
    for (const draws of [distance, -distance]) {
      yield {
        setup: withInspection(setup, { step, name: "shift", arguments: { draws } }),
        change: `the generator is ${draws > 0 ? "advanced" : "rewound"}, so the run drew ${draws > 0 ? "more" : "fewer"} values before this`,
        fitted: `the stream moved by ${draws} before step ${step}`,
        remedy: "Give the environment a generator of its own, or reseed before every step and audit with --control C.",
      };
    }
  }
}

/** The first draw after which the generators of two experiments are in different states, even if no output shows it. */
function firstDivergence(base: Experiment, experiment: Experiment) {
  const position = ({ evidence }: Experiment, step: number) =>
    (step === 0 ? evidence.start : evidence.steps[step - 1])?.rng;
  return readsOf(base, "rng").find(({ step }) => position(base, step) !== position(experiment, step));
}

async function fit(sensitivity: Sensitivity): Promise<Fit | undefined> {
  const { investigation, difference, hunks } = sensitivity;
  const drawn = await originOf(investigation, difference, hunks, "rng");
  // A short value can match by chance, so it is no proof of the seed.
  const isLongEnough = hunks.reduce((sum, { left }) => sum + left.text.length, 0) >= 4;
  for (const { setup, change, fitted, remedy } of candidates(sensitivity, drawn.step)) {
    const experiment = await firstToRestore(sensitivity, [setup]);
    if (!experiment) continue;
    const matchesManyDraws = () => investigation.printsAsArchived(experiment) && readsOf(experiment, "rng").length >= 4;
    if (fitted && !isLongEnough && !matchesManyDraws()) continue;
    const diverged = firstDivergence(difference.base, experiment);
    const origin = diverged && diverged.step < drawn.step ? diverged : drawn;
    const earlier = origin === drawn ? "" : ` The generator's state first differs earlier, at ${describeRead(origin)}.`;
    const line = origin === drawn ? "" : ` (${drawn.where})`;
    const detail = `The value is drawn by ${describeRead(drawn)}${line}, and comes back when ${change}.${earlier}`;
    return { experiment, hunks, description: locatedAt(origin, { detail, fitted, remedy }) };
  }
  // Some draw gives almost any value, so a tape says least, and nothing where the seed's other draws agree.
  const isSeeded = investigation.declared.seed !== null && !difference.expectation.opaque;
  if (!(await doubtedOrigin(sensitivity, "rng", isSeeded))) return undefined;
  return fitDraws(sensitivity, "rng", SEEDING, [await investigation.fittedDraws("rng")]);
}

export const rng: Factor = {
  name: "rng",
  ...throughReads("rng", {
    isFree: ({ declared }) => declared.seed === null,
    follows: (read) => `the seed, through ${read}`,
    remedy: SEEDING,
  }),

  *variations(_, difference) {
    const { base, expectation } = difference;
    if (readsOf(base, "rng", expectation.after).length > 0) {
      yield withConditions(base.setup, { reseedEachStep: !base.setup.conditions.reseedEachStep });
    }
    yield* variationsOf(difference, "rng");
  },

  fit,
};

export const entropy: Factor = {
  name: "entropy",
  ...throughReads("entropy", {
    isFree: ({ declared }) => declared.entropySeed === null,
    follows: (read) => `the entropy that ${read} draws`,
    remedy: "Make the value from a counter or a seeded generator, or mask it in a contract.",
  }),
  conclusive: true,
  variations: (_, difference) => variationsOf(difference, "entropy"),

  /** The seeded entropy of a run that was recorded under H is tried first, since it needs no fitting. */
  async fit(sensitivity) {
    const { investigation, difference, hunks } = sensitivity;
    const experiment = await firstToRestore(sensitivity, [
      withConditions(difference.base.setup, { entropySeed: investigation.declaredSeed }),
    ]);
    if (!experiment || hunks.every(({ left }) => left.text.length < 4))
      return fitDraws(sensitivity, "entropy", STEADY_IDS, [await investigation.fittedDraws("entropy")]);
    const origin = await originOf(investigation, difference, hunks, "entropy");
    const detail = `The value comes from ${describeRead(origin)}, and comes back with the seeded entropy of control H.`;
    return { experiment, hunks, description: locatedAt(origin, { detail, remedy: "Audit with --control H." }) };
  },
};
