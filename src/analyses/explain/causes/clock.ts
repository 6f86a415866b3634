import { departures, TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import { overlap } from "../compare/hunks.js";
import { type Experiment, type Setup, timeAt, withConditions, withOverride } from "../lab/experiment.js";
import type { Factor, Fit, Sensitivity } from "./factor.js";
import { describeRead, locatedAt, type Origin, originOf, readsOf, throughReads, variationsOf } from "./reads.js";
import { clockShifts, timesIn } from "./times.js";

const REMEDY =
  "Take the time from the task or a fixed clock, or mask it in a contract. " +
  "If the run had a frozen clock, declare it with --set clock=TIME.";
/** A shift across a change to summer time lands an hour off, so the best guess gets a second shift to correct it. */
const LEAPS_PER_GUESS = 2;

function withTime(setup: Setup, { step, read }: Origin, value: number): Setup {
  return step === 0
    ? withConditions(setup, { clock: value })
    : withOverride(setup, { source: "clock", step, read, value });
}

/** Finds an experiment like `start` in which the read at `origin` gives a time that restores `hunk`. */
async function fitRead(
  sensitivity: Sensitivity,
  start: Experiment,
  hunk: Hunk,
  origin: Origin,
): Promise<Experiment | undefined> {
  const { investigation, difference } = sensitivity;
  const { expectation } = difference;
  const soFar = new TextDifference(expectation, start);
  const serves = (experiment: Experiment) =>
    soFar.isRestoredBy(experiment, [hunk]) && investigation.keeps(soFar, experiment);
  const guesses = (experiment: Experiment) => {
    const remaining = departures(expectation, experiment)?.find(({ left }) => overlap(left, hunk.left));
    const now = timeAt(experiment.setup, origin);
    const shifts = remaining
      ? clockShifts(expectation.expected, expectation.observe(experiment.evidence) ?? "", remaining, now)
      : [];
    return shifts.map((shift) => withTime(experiment.setup, origin, now + shift));
  };
  for (const [rank, guess] of guesses(start).entries()) {
    let setup: Setup | undefined = guess;
    for (let leap = 0; setup && leap < (rank === 0 ? LEAPS_PER_GUESS : 1); leap++) {
      const experiment: Experiment = await investigation.run(setup);
      if (serves(experiment)) return experiment;
      [setup] = guesses(experiment);
    }
  }
  // The value may be no time at all, such as "expired".
  const known = sensitivity.variations.map(({ setup }) => withTime(start.setup, origin, timeAt(setup, origin)));
  const restoring = known.filter((_, at) => difference.isRestoredBy(sensitivity.variations[at] as Experiment, [hunk]));
  const experiment = restoring[0] && (await investigation.run(restoring[0]));
  return experiment && serves(experiment) ? experiment : undefined;
}

/** Fits the time of one read. Values that come from other reads are fitted by later calls. */
async function fit(sensitivity: Sensitivity): Promise<Fit | undefined> {
  const { investigation, difference, hunks } = sensitivity;
  const showsTime = (hunk: Hunk) => Number(/\d/.test(hunk.left.text));
  let experiment = difference.base;
  let fitted: Origin | undefined;
  let failures = 0;
  // Mismatches with digits go first, since the right time also restores a weekday or a hash.
  for (const hunk of hunks.toSorted((one, other) => showsTime(other) - showsTime(one))) {
    if (difference.isRestoredBy(experiment, [hunk]) || failures >= 3) continue;
    const origin = await originOf(investigation, difference, [hunk], "clock");
    if (fitted && (origin.step !== fitted.step || origin.read !== fitted.read)) continue;
    const better = await fitRead(sensitivity, experiment, hunk, origin);
    if (better) [experiment, fitted] = [better, origin];
    else failures++;
  }
  if (!fitted) return undefined;
  const description = locatedAt(fitted, {
    fitted: `the clock at ${new Date(timeAt(experiment.setup, fitted) / 1000).toISOString()}`,
    detail: `The value comes from ${describeRead(fitted)}, and comes back when that read gives the archived time.`,
    remedy: REMEDY,
  });
  return { experiment, hunks: hunks.filter((hunk) => difference.isRestoredBy(experiment, [hunk])), description };
}

export const clock: Factor = {
  name: "clock",
  ...throughReads("clock", {
    isFree: ({ declared }) => declared.clock === null,
    follows: (read) => `the time that ${read} gives`,
    remedy: REMEDY,
  }),
  conclusive: true,

  *variations({ trace }, difference) {
    const { base, expectation } = difference;
    yield* variationsOf(difference, "clock");
    // A result such as "expired" changes only near a deadline, so the times in the output and the task are tried too.
    const last = readsOf(base, "clock", expectation.after).at(-1);
    const mentioned = last ? timesIn(`${expectation.expected} ${trace.task}`).slice(0, 3) : [];
    for (const time of mentioned) yield withTime(base.setup, { step: last?.step ?? 0, read: 0 }, time - 1e6);
  },

  fit,
};
