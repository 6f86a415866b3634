/** Varies the clock, the generator or entropy from some read on, and so finds the read that a value comes from. */
import seedrandom from "seedrandom";
import type { Usage } from "../../../core/environment/protocol.js";
import { drawsOf, type PlacedDraw, randomValue } from "../../../recover/draws.js";
import { TextDifference } from "../compare/difference.js";
import type { Expectation } from "../compare/expectations.js";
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
  withDraws,
} from "../lab/experiment.js";
import { ARBITRARY_SEED, type Investigation } from "../lab/investigation.js";
import type { Description, Factor, Sensitivity } from "./factor.js";

export interface Origin extends ReadPosition {
  /** The file and line. Absent if neither a step nor the constructor made the read, so the import must have. */
  where?: string;
  api?: string;
  /** What it gave, if it was made under a tape. */
  value?: string;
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

/** The draws of `source`, if the experiment ran from a tape. Those of a step count from 1, so that 0 is its start. */
function tapedReads({ evidence }: Experiment, source: Source): (PlacedDraw & ReadPosition)[] {
  const counts = new Map<number, number>();
  return drawsOf(evidence)
    .filter((draw) => draw.source === source)
    .map((draw) => {
      const step = Math.max(0, draw.step);
      const read = (counts.get(step) ?? 0) + 1;
      counts.set(step, read);
      return { ...draw, step, read, api: draw.step < 0 ? `${draw.api} at import` : draw.api };
    });
}

/** Every read of `source` in the first `steps` steps, in order. The constructor's are those of step 0. */
export function readsOf(experiment: Experiment, source: Source, steps = experiment.evidence.steps.length): Origin[] {
  const { evidence } = experiment;
  const taped = tapedReads(experiment, source);
  if (taped.length > 0) return taped.filter(({ step }) => step <= steps);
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

const IMPORT: ReadPosition = { step: 0, read: 0 };
const isFrom = (from: ReadPosition) => (position: ReadPosition) => comparePositions(position, from) >= 0;

/** Replaces the overrides of `source` from a read on. */
function withMarks(setup: Setup, source: Source, from: ReadPosition, marks: Override[]): Setup {
  const kept = (setup.marks ?? []).filter((override) => override.source !== source || !isFrom(from)(override));
  return { ...setup, marks: [...kept, ...marks].sort(comparePositions) };
}

/** A setup whose clock is moved from a read on. It advances with each read, so that a measured duration changes too. */
export function withClock(base: Experiment, from: ReadPosition, move: (time: number) => number): Setup {
  const { setup } = base;
  const taped = tapedReads(base, "clock");
  const draws = taped.filter(isFrom(from));
  const now = draws[0] ? Number(BigInt(draws[0].value) / 1000n) : timeAt(setup, from);
  const tick = (at: number) => Math.round(Math.max(move(now), DAY) + at * TICK);
  const reads = taped.length > 0 ? [] : readsOf(base, "clock").filter((read) => read.step > 0 && isFrom(from)(read));
  const marks = reads.map(({ step, read }, at): Override => ({ source: "clock", step, read, value: tick(at) }));
  const times = draws.map((draw, at) => ({ ...draw, value: `${tick(at)}000` }));
  const moved = withDraws(withMarks(setup, "clock", from, marks), times);
  return isFrom(from)(IMPORT) ? withConditions(moved, { clock: tick(0) }) : moved;
}

/** A setup in which `source` gives other values from a read on (by default, the import). Each `variant` differs. */
export function varied(base: Experiment, source: Source, variant: number, from = IMPORT): Setup {
  if (source === "clock") return withClock(base, from, (time) => time + (LEAPS[variant % LEAPS.length] ?? 0));
  const value = ARBITRARY_SEED + 1 + variant;
  const taped = tapedReads(base, source);
  const others = taped
    .filter(isFrom(from))
    .map((draw) => ({ ...draw, value: randomValue(draw, seedrandom(`${variant} ${draw.key}`)) }));
  const setup = withDraws(base.setup, others);
  if (isFrom(from)(IMPORT)) return withConditions(withMarks(setup, source, from, []), { [SEED_FIELD[source]]: value });
  return taped.length > 0
    ? setup
    : withMarks(setup, source, from, [{ source, step: from.step, read: from.read, value }]);
}

/** A value with few possible results may survive one variant, so this many are tried. */
const variantsOf = (source: Source) => (source === "clock" ? LEAPS.length : 4);

export const variantsFrom = (base: Experiment, source: Source, from: ReadPosition) =>
  Array.from({ length: variantsOf(source) }, (_, variant) => varied(base, source, variant, from));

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

/** Bisects for the last read of `base` from which on varying `source` still gives an experiment that `shows` it. */
export async function lastReadThat(
  shows: (experiment: Experiment) => boolean,
  investigation: Investigation,
  base: Experiment,
  expectation: Expectation,
  source: Source,
): Promise<Origin> {
  const all = readsOf(base, source, expectation.after);
  // Only a tape can vary the constructor's reads one by one.
  const isApart = ({ step, value }: Origin) => step > 0 || value !== undefined;
  const reads = all.filter(isApart);
  const matters = async (from: ReadPosition) => {
    for (const setup of variantsFrom(base, source, from)) if (shows(await investigation.run(setup))) return true;
    return false;
  };
  let [low, high] = [-1, reads.length];
  while (high - low > 1) {
    const middle = Math.ceil((low + high) / 2);
    if (await matters(reads[middle] as Origin)) low = middle;
    else high = middle;
  }
  const inConstructor = expectation.graded ? undefined : all.findLast((read) => !isApart(read));
  return reads[low] ?? { ...inConstructor, ...IMPORT };
}

/** The read that `hunks` come from. */
export function originOf(investigation: Investigation, difference: TextDifference, hunks: Hunk[], source: Source) {
  const changes = (experiment: Experiment) => difference.changedBy(experiment, hunks).length > 0;
  return lastReadThat(changes, investigation, difference.base, difference.expectation, source);
}

/** Such as "datetime.now in step 3". */
export function describeRead({ api, step }: Origin): string {
  if (api === undefined) return "a read outside the steps (at import, or in the oracle)";
  if (api.endsWith(" at import")) return api;
  return `${api} in ${step === 0 ? "the constructor" : `step ${step}`}`;
}

/**
 * The read that the hunks come from, or undefined if that read is not to blame. A read that the control pinned is
 * cleared if other values from the same read agree with the archive, or if the archive holds only a hash.
 */
export async function doubtedOrigin(
  sensitivity: Sensitivity,
  source: Source,
  pinned: boolean,
): Promise<Origin | undefined> {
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
