/** Varies the clock, the generator or entropy from some read on, and so finds the read that a value comes from. */
import type { Usage } from "../../../core/environment/protocol.js";
import { TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import {
  comparePositions,
  type Experiment,
  type Override,
  type ReadPosition,
  type Setup,
  type Source,
  timeAt,
  withConditions,
} from "../lab/experiment.js";
import { ARBITRARY_SEED, type Investigation } from "../lab/investigation.js";
import type { Description, Factor, Sensitivity } from "./factor.js";

export interface Origin extends ReadPosition {
  /** The file and line. Absent if neither a step nor the constructor made the read, so the import must have. */
  where?: string;
  api?: string;
}

/** A line in a loop reads many times. Only this many of its first reads are varied separately. */
const READS_OF_A_LINE = 8;
const SECOND = 1e6;
const [HOUR, DAY] = [3600 * SECOND, 86_400 * SECOND];
/** Together these shifts change every field of a time, and always reach a weekend, a weekday, a night and a day. */
const LEAPS = [
  -(801 * DAY + 6 * HOUR + 1397.654321 * SECOND),
  436 * DAY + 11 * HOUR + 2531.123457 * SECOND,
  -(1093 * DAY - 5 * HOUR - 3011.456789 * SECOND),
];
const TICK = 1.370001 * SECOND;
const SEED_FIELD = { rng: "seed", entropy: "entropySeed" } as const;

/** Every read of `source` in the first `steps` steps, in order. The constructor's are those of step 0. */
export function readsOf({ evidence }: Experiment, source: Source, steps = evidence.steps.length): Origin[] {
  const usages: (Usage | null | undefined)[] = [evidence.start, ...evidence.steps.slice(0, steps)];
  return usages.flatMap((usage, step) => {
    let before = 0;
    const lines = (usage?.reads ?? []).filter((line) => line.source === source);
    return lines.flatMap(({ where, api, count }) => {
      before += count;
      return Array.from({ length: Math.min(count, READS_OF_A_LINE) }, (_, at) => ({
        step,
        read: before - count + at,
        where,
        api,
      }));
    });
  });
}

/** A setup in which `source` gives other values from a read on (by default, the import). Each `variant` differs. */
export function varied(
  base: Experiment,
  source: Source,
  variant: number,
  from: ReadPosition = { step: 0, read: 0 },
): Setup {
  const { setup } = base;
  const kept = (setup.marks ?? []).filter(
    (override) => override.source !== source || comparePositions(override, from) < 0,
  );
  const marked = (marks: Override[]) => ({ ...setup, marks: [...kept, ...marks].sort(comparePositions) });
  if (source !== "clock") {
    const value = ARBITRARY_SEED + 1 + variant;
    if (from.step === 0) return withConditions(marked([]), { [SEED_FIELD[source]]: value });
    return marked([{ source, step: from.step, read: from.read, value }]);
  }
  // The varied clock advances with each read, so that a measured duration changes too.
  const time = Math.round(timeAt(setup, from) + (LEAPS[variant % LEAPS.length] ?? 0));
  const reads = readsOf(base, source).filter((read) => read.step > 0 && comparePositions(read, from) >= 0);
  const ticking = marked(
    reads.map(({ step, read }, at) => ({ source, step, read, value: Math.round(time + at * TICK) })),
  );
  return from.step === 0 ? withConditions(ticking, { clock: time }) : ticking;
}

/** A value with few possible results may survive one variant, so this many are tried. */
const variantsOf = (source: Source) => (source === "clock" ? LEAPS.length : 4);

/**
 * Variations of a source: over the whole run, and from the step that differs on, since a changed token can make that
 * step fail outright. One is enough where no read was seen, to cover the import and the oracle.
 */
export function variationsOf({ base, expectation }: TextDifference, source: Source): Setup[] {
  // The base has a real clock only if the environment hangs under a frozen one, so the clock cannot be varied.
  if (source === "clock" && base.setup.conditions.clock === null) return [];
  const reads = readsOf(base, source, expectation.after);
  const last = reads.at(-1)?.step ?? 0;
  const starts = [0, ...(reads.some(({ step }) => step < last) ? [last] : [])];
  const variants = Array.from({ length: reads.length > 0 ? variantsOf(source) : 1 }, (_, variant) => variant);
  return variants.flatMap((variant) => starts.map((step) => varied(base, source, variant, { step, read: 0 })));
}

/** Bisects for the read that `hunks` come from: the last one from which on varying `source` still changes them. */
export async function originOf(
  investigation: Investigation,
  difference: TextDifference,
  hunks: Hunk[],
  source: Source,
): Promise<Origin> {
  const { base, expectation } = difference;
  const all = readsOf(base, source, expectation.after);
  const reads = all.filter(({ step }) => step > 0);
  const matters = async (from: ReadPosition) => {
    for (let variant = 0; variant < variantsOf(source); variant++) {
      const experiment = await investigation.run(varied(base, source, variant, from));
      if (difference.changedBy(experiment, hunks).length > 0) return true;
    }
    return false;
  };
  let [low, high] = [-1, reads.length];
  while (high - low > 1) {
    const middle = Math.ceil((low + high) / 2);
    if (await matters(reads[middle] as Origin)) low = middle;
    else high = middle;
  }
  const inOracle = expectation.graded ? undefined : all.findLast(({ step }) => step === 0);
  return reads[low] ?? { ...inOracle, step: 0, read: 0 };
}

/** Such as "datetime.now in step 3". */
export function describeRead({ api, step }: Origin): string {
  if (api === undefined) return "a read outside the steps (at import, or in the oracle)";
  return `${api} in ${step === 0 ? "the constructor" : `step ${step}`}`;
}

/**
 * The read that the hunks come from, or undefined if that read is not to blame. A read that the control pinned is
 * cleared if other values from the same read agree with the archive, or if the archive holds only a hash.
 */
async function doubtedOrigin(sensitivity: Sensitivity, source: Source, pinned: boolean): Promise<Origin | undefined> {
  const { investigation, difference, hunks } = sensitivity;
  const { base, expectation } = difference;
  if (pinned && expectation.opaque) return undefined;
  const origin = await originOf(investigation, difference, hunks, source);
  if (!pinned) return origin;
  const experiment = await investigation.run(varied(base, source, 0, origin));
  const outputs = investigation.outputs
    .filter(({ after }) => after <= expectation.after)
    .map((each) => new TextDifference(each, base));
  return [difference, ...outputs].some((each) => each.agreementsLostIn(experiment).length > 0) ? undefined : origin;
}

export function locatedAt({ where, step }: Origin, rest: Omit<Description, "where" | "origin">): Description {
  return { where, origin: step, ...rest };
}

/** A factor's `source`, `isFree` and `describe`. `follows` ends "The value changes with …", given the read in words. */
export function throughReads(
  source: Source,
  { isFree, follows, remedy }: Pick<Factor, "isFree"> & { follows: (read: string) => string; remedy: string },
): Pick<Factor, "source" | "isFree" | "describe"> {
  async function describe(sensitivity: Sensitivity): Promise<Description | undefined> {
    const origin = await doubtedOrigin(sensitivity, source, !isFree(sensitivity.investigation));
    return origin && locatedAt(origin, { detail: `The value changes with ${follows(describeRead(origin))}.`, remedy });
  }
  return { source, isFree, describe };
}
