import type { Hunk } from "../compare/hunks.js";
import { type Experiment, withConditions } from "../lab/experiment.js";
import { timesIn } from "./clock.js";
import { type Factor, firstToRestore, type Sensitivity } from "./factor.js";
import { readsOf, varied } from "./reads.js";

/** One far ahead of UTC and one far behind, so that one of them has another date. */
const FAR_ZONES = ["Pacific/Chatham", "Pacific/Pago_Pago"];
/** Arithmetic in local time shows its zone only across a change of daylight saving, and these change on other days. */
const SEASONAL_ZONES = ["America/New_York", "Europe/Berlin", "Australia/Sydney"];
const SHOWS_TIME = /\d\d:\d\d|^\d{10,13}$/;
const OFFSET = /^[+-]\d\d:?\d\d$/;
const HOUR = 3.6e9;

/** The hunks that stay the same when the clock is varied, and those that are an offset from UTC. */
async function independentOfClock({
  investigation,
  difference,
  hunks,
}: Omit<Sensitivity, "variations">): Promise<Hunk[]> {
  const moved = new Set(difference.changedBy(await investigation.run(varied(difference.base, "clock", 0)), hunks));
  return hunks.filter((hunk) => !moved.has(hunk) || OFFSET.test(hunk.left.text));
}

/**
 * A zone's offset depends on the season, so this tries the zone near the archived time. The clock is set an hour off,
 * so that it is still found as a cause of its own.
 */
async function inSeason(sensitivity: Sensitivity, timezone: string | null): Promise<Experiment | undefined> {
  const { investigation, difference, hunks } = sensitivity;
  const { base, expectation } = difference;
  if (investigation.declared.clock !== null || readsOf(base, "clock", expectation.after).length === 0) return undefined;
  const time = (await investigation.fittedDraws("clock")).findLast(({ step }) => step <= expectation.after)?.value;
  if (time === undefined) return undefined;
  const clock = Number(BigInt(time) / 1000n) + HOUR + 7e6;
  const start = await investigation.run(withConditions(base.setup, { clock }));
  if (difference.isRestoredBy(start, hunks)) return undefined;
  const experiment = await investigation.run(withConditions(start.setup, { timezone }));
  return difference.isRestoredBy(experiment, hunks) ? experiment : undefined;
}

export const timezone: Factor = {
  name: "timezone",
  isFree: () => false,

  async *variations(investigation, difference, hunks) {
    const { base, expectation } = difference;
    // Each zone needs a host of its own, so none is tried where it could claim nothing.
    const readsFreeClock =
      investigation.declared.clock === null && readsOf(base, "clock", expectation.after).length > 0;
    if (readsFreeClock && (await independentOfClock({ investigation, difference, hunks })).length === 0) return;
    const seasonal = hunks.some(({ left }) => SHOWS_TIME.test(left.text)) ? SEASONAL_ZONES : [];
    for (const zone of [...FAR_ZONES, ...seasonal]) yield withConditions(base.setup, { timezone: zone });
  },

  /** Every local time changes with the zone, so a time is evidence of the archive's zone only if the clock is known. */
  claims: async (sensitivity) =>
    sensitivity.investigation.declared.clock === null ? independentOfClock(sensitivity) : sensitivity.hunks,

  async fit(sensitivity) {
    const { investigation, difference, variations, hunks } = sensitivity;
    const fitted = (await investigation.recovered.fit()).conditions.timezone;
    const setups = [
      withConditions(difference.base.setup, { timezone: fitted }),
      ...variations.map(({ setup }) => setup),
    ];
    const experiment = (await inSeason(sensitivity, fitted)) ?? (await firstToRestore(sensitivity, setups));
    if (!experiment) return undefined;
    const zone = experiment.setup.conditions.timezone;
    const detail = "The value follows the machine's time zone, and another zone gives the archived one.";
    const remedy = `If the run was made in ${zone}, declare that with --set timezone=${zone}; or have the code name its zone.`;
    return { experiment, hunks, description: { detail, remedy, fitted: `time zone ${zone}` } };
  },

  async describe(sensitivity) {
    // A date that the code now computes differently also changes with the zone, but a zone shifts it by a day at most.
    const isNear = ({ left, right }: Hunk) => {
      const [[then], [now]] = [timesIn(left.text), timesIn(right.text)];
      return OFFSET.test(left.text) || (then !== undefined && now !== undefined && Math.abs(then - now) <= 26 * HOUR);
    };
    if (!(await independentOfClock(sensitivity)).some(isNear)) return undefined;
    return {
      detail: "The value changes with the machine's time zone.",
      remedy: "Declare the run's zone with --set timezone=NAME, or have the code name its zone.",
    };
  },
};
