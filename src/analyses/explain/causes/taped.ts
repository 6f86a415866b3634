/** Tries one source's share of the tape that control R's fitter found, and traces what comes back to its reads. */
import type { PlacedDraw } from "../../../recover/draws.js";
import type { TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import { type Experiment, type Source, withDraws } from "../lab/experiment.js";
import type { Investigation } from "../lab/investigation.js";
import type { Finding, Fit, Sensitivity } from "./factor.js";
import { describeRead, lastReadThat, locatedAt, type Origin, variantsFrom } from "./reads.js";

export const UNDER_R =
  "Control R recovers such values from the log, and an audit tries it unless --control names others.";
/** Past this many reads in one value, the rest of it is put down to the earliest that was found. */
const MOST_ORIGINS = 4;

function describe(source: Source, origin: Origin, advice: string) {
  const time = source === "clock" && origin.value && new Date(Number(BigInt(origin.value) / 1_000_000n)).toISOString();
  const what = source === "clock" ? "times" : "random values";
  return locatedAt(origin, {
    detail: `The value comes from ${describeRead(origin)}, and comes back with the ${what} that were recovered from the log.`,
    fitted: time ? `the clock at ${time}` : `the ${what} of the run`,
    remedy: `${UNDER_R} ${advice}`,
  });
}

/** Divides the hunks that `restored` brings back among the reads without whose fitted values they are lost again. */
async function findingsByRead(
  investigation: Investigation,
  difference: TextDifference,
  { restored, hunks, source, advice }: { restored: Experiment; hunks: Hunk[]; source: Source; advice: string },
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (let left = hunks; left.length > 0; ) {
    const lostIn = (experiment: Experiment) => left.filter((hunk) => !difference.isRestoredBy(experiment, [hunk]));
    const loses = (experiment: Experiment) => lostIn(experiment).length > 0;
    const origin = await lastReadThat(loses, investigation, restored, difference.expectation, source);
    const lost = new Set<Hunk>();
    for (const setup of findings.length + 1 < MOST_ORIGINS ? variantsFrom(restored, source, origin) : []) {
      if (lost.size < left.length) for (const hunk of lostIn(await investigation.run(setup))) lost.add(hunk);
    }
    const own = left.filter((hunk) => lost.size === 0 || lost.has(hunk));
    findings.unshift({ hunks: own, description: describe(source, origin, advice) });
    left = left.filter((hunk) => lost.size > 0 && !lost.has(hunk));
  }
  return findings;
}

/** The first of `candidates`, which are fitted values of `source` alone, that brings a hunk back and loses nothing. */
export async function fitDraws(
  { investigation, difference, hunks: all }: Sensitivity,
  source: Source,
  advice: string,
  candidates: PlacedDraw[][],
): Promise<Fit | undefined> {
  // Other values at import need another host, so they are left out at first.
  const tries = candidates.flatMap((draws) => [draws.filter(({ step }) => step >= 0), draws]);
  for (const draws of tries.filter(({ length }) => length > 0)) {
    const restored = await investigation.run(withDraws(difference.base.setup, draws));
    const hunks = all.filter((hunk) => difference.isRestoredBy(restored, [hunk]));
    if (hunks.length === 0 || !investigation.keeps(difference, restored)) continue;
    const byRead = (later: TextDifference, some: Hunk[]) =>
      findingsByRead(investigation, later, { restored, hunks: some, source, advice });
    const [first, ...further] = await byRead(difference, hunks);
    if (first) return { experiment: restored, ...first, further, byRead };
  }
  return undefined;
}
