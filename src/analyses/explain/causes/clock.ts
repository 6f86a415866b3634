import { Difference, departures, type Spot } from "../compare/difference.js";
import { overlap } from "../compare/spans.js";
import { type Setup, type Trial, timeAt, withConditions, withMark } from "../lab/experiment.js";
import type { Factor, Fit, Lead } from "./factor.js";
import { accountAt, describeRead, type Origin, originOf, readsOf, throughReads, variationsOf } from "./reads.js";
import { clockShifts, timesIn } from "./times.js";

const REMEDY =
  "Take the time from the task or a fixed clock, or mask it in a contract. " +
  "If the run had a frozen clock, declare it with --set clock=TIME.";
/** A shift across a change to summer time lands an hour off, so the best guess gets a second shift to correct it. */
const LEAPS_PER_GUESS = 2;

function withTime(setup: Setup, { step, read }: Origin, value: number): Setup {
  return step === 0 ? withConditions(setup, { clock: value }) : withMark(setup, { source: "clock", step, read, value });
}

/** Finds an experiment like `start` in which the read at `origin` gives a time that restores `spot`. */
async function fitRead(lead: Lead, start: Trial, spot: Spot, origin: Origin): Promise<Trial | undefined> {
  const { inquiry, difference } = lead;
  const { place } = difference;
  const soFar = new Difference(place, start);
  const serves = (trial: Trial) => soFar.mendedBy(trial, [spot]) && inquiry.keeps(soFar, trial);
  const guesses = (trial: Trial) => {
    const hunk = departures(place, trial)?.find(({ left }) => overlap(left, spot.left));
    const now = timeAt(trial.setup, origin);
    const shifts = hunk ? clockShifts(place.expected, place.observe(trial.evidence) ?? "", hunk, now) : [];
    return shifts.map((shift) => withTime(trial.setup, origin, now + shift));
  };
  for (const [rank, guess] of guesses(start).entries()) {
    let setup: Setup | undefined = guess;
    for (let leap = 0; setup && leap < (rank === 0 ? LEAPS_PER_GUESS : 1); leap++) {
      const trial: Trial = await inquiry.run(setup);
      if (serves(trial)) return trial;
      [setup] = guesses(trial);
    }
  }
  // The value may be no time at all, such as "expired".
  const known = lead.variations.map(({ setup }) => withTime(start.setup, origin, timeAt(setup, origin)));
  const restoring = known.filter((_, at) => difference.mendedBy(lead.variations[at] as Trial, [spot]));
  const trial = restoring[0] && (await inquiry.run(restoring[0]));
  return trial && serves(trial) ? trial : undefined;
}

/** Fits the time of one read. Values that come from other reads are fitted by later calls. */
async function fit(lead: Lead): Promise<Fit | undefined> {
  const { inquiry, difference, spots } = lead;
  const showsTime = (spot: Spot) => Number(/\d/.test(spot.left.text));
  let trial = difference.base;
  let fitted: Origin | undefined;
  let failures = 0;
  // Mismatches with digits go first, since the right time also restores a weekday or a hash.
  for (const spot of spots.toSorted((one, other) => showsTime(other) - showsTime(one))) {
    if (difference.mendedBy(trial, [spot]) || failures >= 3) continue;
    const origin = await originOf(inquiry, difference, [spot], "clock");
    if (fitted && (origin.step !== fitted.step || origin.read !== fitted.read)) continue;
    const better = await fitRead(lead, trial, spot, origin);
    if (better) [trial, fitted] = [better, origin];
    else failures++;
  }
  if (!fitted) return undefined;
  const account = accountAt(fitted, {
    fitted: `the clock at ${new Date(timeAt(trial.setup, fitted) / 1000).toISOString()}`,
    detail: `The value comes from ${describeRead(fitted)}, and comes back when that read gives the archived time.`,
    remedy: REMEDY,
  });
  return { trial, spots: spots.filter((spot) => difference.mendedBy(trial, [spot])), account };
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
    const { base, place } = difference;
    yield* variationsOf(difference, "clock");
    // A result such as "expired" changes only near a deadline, so the times in the output and the task are tried too.
    const last = readsOf(base, "clock", place.after).at(-1);
    const mentioned = last ? timesIn(`${place.expected} ${trace.task}`).slice(0, 3) : [];
    for (const time of mentioned) yield withTime(base.setup, { step: last?.step ?? 0, read: 0 }, time - 1e6);
  },

  fit,
};
