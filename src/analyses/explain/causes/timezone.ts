import type { Hunk } from "../compare/hunks.js";
import { type Setup, withConditions } from "../lab/experiment.js";
import type { Factor, Sensitivity } from "./factor.js";
import { readsOf, varied } from "./reads.js";
import { clockShifts, timesIn } from "./times.js";

/** One zone for each common offset and abbreviation, the most populous first. Each costs an import. */
const ZONES = [
  ...["UTC", "America/New_York", "America/Los_Angeles", "Europe/Berlin", "Europe/London", "Asia/Shanghai"],
  ...["Asia/Kolkata", "Asia/Tokyo", "America/Chicago", "America/Denver", "Australia/Sydney", "Europe/Athens"],
  ...["America/Sao_Paulo", "Europe/Moscow", "Asia/Dubai", "Asia/Karachi", "Asia/Dhaka", "Asia/Bangkok"],
  ...["Asia/Singapore", "Asia/Seoul", "Pacific/Auckland", "America/Halifax", "America/Anchorage", "Pacific/Honolulu"],
];
/** One far ahead of UTC and one far behind, so that one of them has another date. */
const FAR_ZONES = ["Pacific/Chatham", "Pacific/Pago_Pago"];
const MOST_RARE_ZONES = 2;

/** Minutes ahead of UTC. Without a zone, the machine's. */
function offsetOf(zone: string | null, time: number): number {
  const format = new Intl.DateTimeFormat("en", { timeZone: zone ?? undefined, timeZoneName: "longOffset" });
  return minutesIn(format.format(time / 1000)) ?? 0;
}

function minutesIn(text: string): number | undefined {
  const [, sign, hours, minutes] = /([+-])(\d\d):?(\d\d)$/.exec(text) ?? [];
  return sign ? (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) : undefined;
}

/** The zones to try: those with the offset that the archive shows or implies, else all the common ones. */
function zonesFor({ difference, hunks }: Sensitivity, time: number): string[] {
  const { base, expectation, text } = difference;
  const here = offsetOf(base.setup.conditions.timezone, time);
  const implied = hunks.flatMap((hunk) => {
    const [shift] = clockShifts(expectation.expected, text, hunk, time);
    return minutesIn(hunk.left.text) ?? (shift ? [here + shift / 6e7, here - shift / 6e7] : []);
  });
  if (implied.length > 0 && implied.every((minutes) => Math.abs(minutes) > 26 * 60)) return [];
  const likely = (zone: string) => implied.includes(offsetOf(zone, time));
  const common = ZONES.filter(likely);
  const rare = common.length > 0 ? [] : Intl.supportedValuesOf("timeZone").filter(likely).slice(0, MOST_RARE_ZONES);
  return [...new Set([...common, ...rare, ...ZONES])];
}

/** The hunks that stay the same when the clock is varied, and those that are an offset from UTC. */
async function independentOfClock({ investigation, difference, hunks }: Sensitivity): Promise<Hunk[]> {
  const moved = new Set(difference.changedBy(await investigation.run(varied(difference.base, "clock", 0)), hunks));
  return hunks.filter((hunk) => !moved.has(hunk) || minutesIn(hunk.left.text) !== undefined);
}

export const timezone: Factor = {
  name: "timezone",
  isFree: () => false,
  variations: (_, { base }) => FAR_ZONES.map((zone) => withConditions(base.setup, { timezone: zone })),

  /** Every local time changes with the zone, so a time is evidence of the archive's zone only if the clock is known. */
  claims: async (sensitivity) =>
    sensitivity.investigation.declared.clock === null ? independentOfClock(sensitivity) : sensitivity.hunks,

  async fit(sensitivity) {
    const { investigation, difference, hunks } = sensitivity;
    const { base, expectation } = difference;
    const [archived] = timesIn(expectation.expected);
    const time = archived ?? base.setup.conditions.clock ?? 0;
    // A zone's offset depends on the season, so the clock is set near the archived time. It is set an hour off, so that
    // the clock is still found as a cause of its own.
    const inSeason =
      archived && investigation.declared.clock === null && readsOf(base, "clock", expectation.after).length > 0;
    const start: Setup = inSeason ? withConditions(base.setup, { clock: time + 3607e6 }) : base.setup;
    for (const zone of zonesFor(sensitivity, time)) {
      const experiment = await investigation.run(withConditions(start, { timezone: zone }));
      if (!difference.isRestoredBy(experiment, hunks) || !(inSeason || investigation.keeps(difference, experiment)))
        continue;
      const detail = "The value follows the machine's time zone, and another zone gives the archived one.";
      const remedy = `If the run was made in ${zone}, declare that with --set timezone=${zone}; or have the code name its zone.`;
      return { experiment, hunks, description: { detail, remedy, fitted: `time zone ${zone}` } };
    }
    return undefined;
  },

  async describe(sensitivity) {
    // A date that the code now computes differently also changes with the zone, but a zone shifts it by a day at most.
    const { expectation, text } = sensitivity.difference;
    const isNear = (hunk: Hunk) =>
      Math.abs(clockShifts(expectation.expected, text, hunk, Date.now() * 1000)[0] ?? 0) <= 26 * 3.6e9;
    if (
      expectation.opaque ||
      !(await independentOfClock(sensitivity)).some((hunk) => isNear(hunk) && !/^\d+$/.test(hunk.left.text))
    )
      return undefined;
    return {
      detail: "The value changes with the machine's time zone.",
      remedy: "Declare the run's zone with --set timezone=NAME, or have the code name its zone.",
    };
  },
};
