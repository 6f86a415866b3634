/** Fits the clock and the time zone: each read gets a time that prints as the archive has it. */
import { groupBy } from "../../support/group-by.js";
import { type DrawKey, isTime, type PlacedDraw } from "../draws.js";
import { larger, smaller } from "../integers.js";
import type { Pace } from "../moves.js";
import type { Round } from "../round.js";
import { BARE_NUMBER_FORMATS, DAY, HOUR, TIME_FORMATS } from "./formats.js";
import { type Duration, findDurations, findSightings, type Sighting, zoneOffset } from "./sightings.js";
import { BEGINNING, type ClockRules, END, loggedTime, Timeline } from "./timeline.js";
import { ZONES, zoneClues } from "./zones.js";

/** Further reads of a step keep the time of the last of these. */
const MOST_READS_IN_A_STEP = 100;

export function readsOf({ draws }: Round): PlacedDraw[] {
  const numberOf = ({ key }: PlacedDraw) => Number(key.split(" ")[2]);
  const reads = draws.filter((draw) => isTime(draw) && numberOf(draw) < MOST_READS_IN_A_STEP);
  return reads.sort((one, other) => one.step - other.step || numberOf(one) - numberOf(other));
}

/** A timeline with as much of the archive on it as the rules allow. */
class Layout {
  readonly timeline: Timeline;
  /** What the rules rule out, and what they would allow only if midnight fell within a step. */
  readonly impossible: (Sighting | Duration)[] = [];
  readonly unlikely: Sighting[] = [];
  private readonly keysByStep: Map<number, DrawKey[]>;

  constructor(
    reads: PlacedDraw[],
    rules: ClockRules,
    readonly zone: string,
    private readonly anchor: bigint,
    sightings: Sighting[],
    durations: Duration[],
  ) {
    this.timeline = new Timeline(reads, rules);
    this.keysByStep = new Map(
      [...groupBy(reads, ({ step }) => step)].map(([step, made]) => [step, made.map(({ key }) => key)]),
    );
    // The surest and most exact times go first. Those without a date then go in order, each as early as it can.
    const dated = sightings
      .filter(({ shown }) => !shown.period)
      .sort((one, other) => other.support - one.support || Number(one.shown.length - other.shown.length));
    const undated = sightings
      .filter(({ shown }) => shown.period)
      .sort(
        (one, other) =>
          Number((other.shown.period ?? 0n) - (one.shown.period ?? 0n)) || one.read.step - other.read.step,
      );
    for (const sighting of dated) this.place(sighting);
    for (const duration of durations) {
      if (!this.timeline.separate(duration.from.key, duration.to.key, duration.gap)) this.impossible.push(duration);
    }
    for (const sighting of undated) this.place(sighting);
  }

  get faults(): number {
    return this.impossible.length + this.unlikely.length;
  }

  private place(sighting: Sighting): void {
    const { shown, read, shift, isLocal } = sighting;
    const { earliest, latest } = this.timeline.bounds(read.key);
    const soonest = earliest > BEGINNING ? earliest : latest < END ? latest - (shown.period ?? 0n) : this.anchor;
    const offsetAt = (time: bigint) => (isLocal ? zoneOffset(this.zone, time) : 0n);
    const wall = shown.from(soonest + shift + offsetAt(soonest)) - shift;
    const start = wall - offsetAt(wall - offsetAt(wall));
    const end = start + shown.length - 1n;
    // If midnight could fall between two reads of a step, a due date that moved by a day would go unseen.
    const keys = shown.length >= DAY ? (this.keysByStep.get(read.step) ?? []) : [read.key];
    if (this.timeline.confine(keys, start, end)) return;
    const isNear = keys.some(
      (key) => this.timeline.bounds(key).earliest <= end + HOUR && start - HOUR <= this.timeline.bounds(key).latest,
    );
    (keys.length > 1 && isNear ? this.unlikely : this.impossible).push(sighting);
  }
}

function assignTimes(round: Round, reads: PlacedDraw[], timeline: Timeline, rules: ClockRules, pace: Pace): void {
  let previous: bigint | undefined;
  for (const [at, read] of reads.entries()) {
    const { earliest, latest } = timeline.bounds(read.key);
    const logged = loggedTime(rules.steps[read.step - 1]?.loggedAt?.issued);
    const isFirstOfStep = read.step !== reads[at - 1]?.step;
    let wanted = previous === undefined ? undefined : previous + pace.gapBefore(read.key, isFirstOfStep);
    if (logged !== undefined && isFirstOfStep && (wanted ?? 0n) < logged) wanted = logged;
    if (wanted === undefined || wanted < earliest) {
      const next = reads
        .slice(at)
        .map(({ key }) => timeline.bounds(key))
        .find((bounds) => bounds.earliest > BEGINNING);
      // The start of a stretch prints right whether the tool cuts or rounds, but a day's start is too near the last.
      const width = next ? next.latest - next.earliest + 1n : 0n;
      const spread =
        pace.roams && width > 0n ? pace.start % smaller(width, 400n * DAY) : width >= DAY ? pace.start % DAY : 0n;
      wanted = next ? next.earliest + spread : pace.start;
    }
    const time = larger(earliest, smaller(wanted, latest));
    timeline.confine([read.key], time, time);
    round.values.set(read.key, String(time));
    previous = time;
  }
}

/** The times that are plainly times. They are claimed before any solver of draws can take their digits. */
export const findTimes = (round: Round) => findSightings(round, readsOf(round), TIME_FORMATS);

/** Sets every read's time, and gives the zone. `declaredZone` is one that may not be fitted. */
export function fitClock(
  round: Round,
  times: Sighting[],
  rules: ClockRules,
  pace: Pace,
  declaredZone?: string,
): string {
  const reads = readsOf(round);
  const sightings = [...times, ...findSightings(round, reads, BARE_NUMBER_FORMATS)];
  const durations = reads.length > 1 ? findDurations(round, reads) : [];
  const clues = zoneClues(round);
  const present = round.samples.findLast(({ move }) => !move.zone)?.evidence.conditions.timezone ?? "UTC";
  const dated = sightings.find(({ shown }) => !shown.period);
  const time = dated ? dated.shown.from(0n) - dated.shift : pace.start;
  const hinted = [present, ...ZONES].filter((zone) => clues.every((suits) => suits(zone, time)));
  const zones = declaredZone ? [declaredZone] : hinted.length > 0 ? hinted : [present];
  let best: Layout | undefined;
  for (const zone of sightings.some(({ isLocal }) => isLocal) ? zones : zones.slice(0, 1)) {
    const layout = new Layout(reads, rules, zone, pace.start, sightings, durations);
    if (layout.faults < (best?.faults ?? Number.POSITIVE_INFINITY)) best = layout;
    if (layout.faults === 0) break;
  }
  if (!best) return present;
  for (const span of best.impossible.flatMap(({ spans }) => spans)) round.claim(span, "impossible");
  for (const span of best.unlikely.flatMap(({ spans }) => spans)) round.claim(span, "unlikely");
  assignTimes(round, reads, best.timeline, rules, pace);
  return best.zone;
}

/** Gives the reads times that follow the pace alone, for an experiment. */
export function runClockFreely(round: Round, pace: Pace): void {
  let [time, step] = [pace.start, Number.NaN];
  for (const read of readsOf(round)) {
    time += pace.gapBefore(read.key, read.step !== step);
    step = read.step;
    round.values.set(read.key, String(time));
  }
}

/** Whether a real clock could have given these reads. */
export function isLegalClock(draws: PlacedDraw[], rules: ClockRules): boolean {
  const reads = draws.filter(isTime);
  // Reads past those that are fitted repeat the last time, so leaving them out changes nothing.
  const distinct = reads.filter(
    ({ step, value }, at) => step !== reads[at - 1]?.step || value !== reads[at - 1]?.value,
  );
  const timeline = new Timeline(distinct, rules);
  return distinct.every(({ key, value }) => timeline.confine([key], BigInt(value), BigInt(value)));
}
