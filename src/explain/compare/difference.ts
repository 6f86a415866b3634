import type { Evidence } from "../../environment/evidence.js";
import type { Trial } from "../lab/setup.js";
import { type Hunk, hunksOf, isSwap, overlap, type Span, sameWords, wordsOf, wordsOutside } from "./hunks.js";
import type { Place } from "./places.js";

/** A part of a place that differs: `left` is what was expected, and `right` what the base trial has. */
export type Spot = Hunk;

const hasDigit = (text: string) => /\d/.test(text);

/** Whether two words could be values of one field. */
function alike(one: string, other: string): boolean {
  return hasDigit(one) === hasDigit(other) || one.length === other.length;
}

/** How a trial departs from what is expected. A value that the trial renamed on purpose is no departure. */
export function departures(place: Place, { setup, evidence }: Trial): Hunk[] | undefined {
  const text = place.observe(evidence);
  const renamed = ({ left, right }: Hunk) =>
    setup.renames?.some(([from, to]) => from === left.text && to === right.text);
  return text === undefined ? undefined : hunksOf(place.expected, text).filter((hunk) => !renamed(hunk));
}

/** The parts of the expected text from which any of `attempts` departs. */
export function spansInDoubt(place: Place, attempts: Evidence[]): Span[] {
  const hunks = attempts.flatMap((evidence) => hunksOf(place.expected, place.observe(evidence) ?? place.expected));
  return hunks.map(({ left }) => left);
}

/**
 * One place as a base trial has it. One output may hold a time, an id and an edited price, so every question about
 * another trial is asked spot by spot.
 */
export class Difference {
  readonly text: string;
  readonly spots: Spot[];
  private readonly all: Hunk[];
  private readonly changes = new WeakMap<Trial, Hunk[]>();

  /** `wanted` chooses the spots that are to be explained. */
  constructor(
    readonly place: Place,
    readonly base: Trial,
    wanted: (spot: Spot) => boolean = () => true,
  ) {
    this.text = place.observe(base.evidence) ?? "";
    this.all = departures(place, base) ?? [];
    this.spots = this.all.filter(wanted);
  }

  /** The spots at which `trial` has the expected value. */
  restoredBy(trial: Trial, spots = this.spots): Spot[] {
    const left = departures(this.place, trial);
    return left ? spots.filter((spot) => !left.some((hunk) => overlap(hunk.left, spot.left))) : [];
  }

  /**
   * Whether `trial` has the expected value at all of `spots`. Where a whole passage came back, the times and ids in
   * it may still differ, if the trial read the clock or entropy: they are spots of their own from then on.
   */
  mendedBy(trial: Trial, spots = this.spots): boolean {
    const sources = trial.evidence.steps.slice(0, this.place.after).flatMap((step) => step?.reads ?? []);
    const volatile = sources.some(({ source }) => source !== "rng");
    const isStamp = (hunk: Hunk) => isSwap(hunk) && [hunk.left, hunk.right].every(({ text }) => /\d.{7}/.test(text));
    const excused = (hunk: Hunk, spot: Spot) => volatile && wordsOf(spot.left.text).length > 1 && isStamp(hunk);
    const left = departures(this.place, trial);
    return Boolean(left?.every((hunk) => spots.every((spot) => !overlap(hunk.left, spot.left) || excused(hunk, spot))));
  }

  /** Whether `trial` departs from the expected text where the base does not. */
  spoiledBy(trial: Trial): boolean {
    const left = departures(this.place, trial);
    return !left || left.some((hunk) => !this.all.some((spot) => overlap(hunk.left, spot.left)));
  }

  /** How `trial` differs from the base, whose text is on the left. */
  changesIn(trial: Trial): Hunk[] {
    const found = this.changes.get(trial) ?? hunksOf(this.text, this.place.observe(trial.evidence) ?? this.text);
    this.changes.set(trial, found);
    return found;
  }

  /** The spots that `trial` changes in any way. */
  touchedBy(trial: Trial, spots = this.spots): Spot[] {
    return spots.filter((spot) => this.changesIn(trial).some((change) => overlap(change.left, spot.right)));
  }

  /**
   * The spots whose value follows what `trials` vary. It is not enough that a trial touches one: a variation that
   * makes the whole step fail touches them all, and a fresh id inside an unexpected message does not explain the message.
   */
  movedBy(trials: Trial[], spots = this.spots): Spot[] {
    const restored = new Set(trials.flatMap((trial) => this.restoredBy(trial, spots)));
    const changes = trials.flatMap((trial) => this.localChanges(trial));
    return spots.filter((spot) => {
      const here = changes.filter((change) => overlap(change.left, spot.right));
      if (restored.has(spot) || here.length === 0) return restored.has(spot);
      if (isSwap(spot))
        return here.some((change) => [spot, change].some(({ right }) => alike(spot.left.text, right.text)));
      const spans = here.map(({ left }) => left);
      if (wordsOutside(spot.right, spans).length > 0) return false;
      // Something more in the archive than in the replay takes a variation that adds something there.
      const size = (text: string) => wordsOf(text).length;
      return (
        size(spot.left.text) <= size(spot.right.text) ||
        here.some((each) => size(each.right.text) > size(each.left.text))
      );
    });
  }

  /** The long values that agree with the archive in the base, and that `trial` changes. */
  agreementsLostIn(trial: Trial): Hunk[] {
    const agrees = (change: Hunk) => !this.all.some((spot) => overlap(spot.right, change.left));
    return this.changesIn(trial).filter(
      (change) => isSwap(change) && /\d/.test(change.left.text) && change.left.text.length >= 4 && agrees(change),
    );
  }

  private localChanges(trial: Trial): Hunk[] {
    const changes = this.changesIn(trial);
    const sides = (side: "left" | "right") => changes.map((change) => change[side].text).join(" ");
    if (sameWords(sides("left"), sides("right"))) return changes;
    const spans = this.all.map(({ right }) => right);
    return changes.filter((change) =>
      isSwap(change) ? alike(change.left.text, change.right.text) : wordsOutside(change.left, spans).length === 0,
    );
  }
}
