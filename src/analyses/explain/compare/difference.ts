import type { Evidence } from "../../../core/environment/evidence.js";
import type { Trial } from "../lab/experiment.js";
import { type Hunk, hunksOf, isReordering, isSwap, wordsOf, wordsOutside } from "./hunks.js";
import type { Place } from "./places.js";
import { type Finder, finderOf, finderOfSpans, type Span } from "./spans.js";

/** A part of a place that differs: `left` is what was expected, and `right` what the base trial has. */
export type Spot = Hunk;

export const spansOf = (spots: Spot[]): Span[] => spots.map(({ left }) => left);

export function within(spans: Span[]): (spot: Spot) => boolean {
  const spansAt = finderOfSpans(spans);
  return (spot) => spansAt(spot.left).length > 0;
}

const byLeft = (hunks: Hunk[]) => finderOf(hunks, ({ left }) => left);

const size = (text: string) => wordsOf(text).length;
const hasDigit = (text: string) => /\d/.test(text);

/** Whether two words could be values of one field. */
function alike(one: string, other: string): boolean {
  return hasDigit(one) === hasDigit(other) || one.length === other.length;
}

/** Whether changes that lie on a spot are of a kind that could have made it. */
function accountFor(changes: Hunk[], spot: Spot): boolean {
  if (changes.length === 0) return false;
  if (isSwap(spot)) return [spot, ...changes].some(({ right }) => alike(spot.left.text, right.text));
  if (wordsOutside(spot.right, finderOfSpans(spansOf(changes))).length > 0) return false;
  // Something more in the archive than in the replay takes a variation that adds something there.
  const grows = ({ left, right }: Hunk) => size(right.text) > size(left.text);
  return size(spot.left.text) <= size(spot.right.text) || changes.some(grows);
}

/** By the text that was observed, which most trials of a case share. */
const known = new WeakMap<Place, Map<string, Hunk[]>>();

function hunksAt(place: Place, evidence: Evidence): Hunk[] | undefined {
  const text = place.observe(evidence);
  if (text === undefined) return undefined;
  const byText = known.get(place) ?? new Map<string, Hunk[]>();
  const hunks = byText.get(text) ?? hunksOf(place.expected, text);
  known.set(place, byText.set(text, hunks));
  return hunks;
}

/** How a trial departs from what is expected. A value that the trial renamed on purpose is no departure. */
export function departures(place: Place, { setup, evidence }: Trial): Hunk[] | undefined {
  const renames = new Set(setup.renames?.map((pair) => JSON.stringify(pair)));
  const renamed = ({ left, right }: Hunk) => renames.size > 0 && renames.has(JSON.stringify([left.text, right.text]));
  return hunksAt(place, evidence)?.filter((hunk) => !renamed(hunk));
}

/** The parts of the expected text from which any of `attempts` departs. */
export function spansInDoubt(place: Place, attempts: Evidence[]): Span[] {
  return spansOf(attempts.flatMap((evidence) => hunksAt(place, evidence) ?? []));
}

function mendingBy(place: Place, trial: Trial): (spots: Spot[]) => boolean {
  const left = departures(place, trial);
  if (!left) return () => false;
  const leftAt = byLeft(left);
  const sources = trial.evidence.steps.slice(0, place.after).flatMap((step) => step?.reads ?? []);
  const volatile = sources.some(({ source }) => source !== "rng");
  const isStamp = (hunk: Hunk) => isSwap(hunk) && [hunk.left, hunk.right].every(({ text }) => /\d.{7}/.test(text));
  return (spots) =>
    spots.every((spot) => {
      const hunks = leftAt(spot.left);
      return hunks.length === 0 || (volatile && size(spot.left.text) > 1 && hunks.every(isStamp));
    });
}

/**
 * One place as a base trial has it. One output may hold a time, an id and an edited price, so every question about
 * another trial is asked spot by spot.
 */
export class Difference {
  readonly text: string;
  readonly spots: Spot[];
  private readonly all: Hunk[];
  /** Finds those of `all` by where they lie in the base's text. */
  private readonly inText: Finder<Span>;
  private readonly changes = new WeakMap<Trial, Hunk[]>();
  private readonly changeFinders = new WeakMap<Trial, Finder<Hunk>>();
  private readonly mendings = new WeakMap<Trial, (spots: Spot[]) => boolean>();

  /** `wanted` chooses the spots that are to be explained. */
  constructor(
    readonly place: Place,
    readonly base: Trial,
    readonly wanted: (spot: Spot) => boolean = () => true,
  ) {
    this.text = place.observe(base.evidence) ?? "";
    this.all = departures(place, base) ?? [];
    this.inText = finderOfSpans(this.all.map(({ right }) => right));
    this.spots = this.all.filter(wanted);
  }

  /**
   * Whether `trial` has the expected value at all of `spots`. Where a whole passage came back, the times and ids in
   * it may still differ, if the trial read the clock or entropy: they are spots of their own from then on.
   */
  mendedBy(trial: Trial, spots = this.spots): boolean {
    const mends = this.mendings.get(trial) ?? mendingBy(this.place, trial);
    this.mendings.set(trial, mends);
    return mends(spots);
  }

  /** Whether `trial` departs from the expected text where the base does not. */
  spoiledBy(trial: Trial): boolean {
    const left = departures(this.place, trial);
    return !left?.every(within(spansOf(this.all)));
  }

  /** How `trial` differs from the base, whose text is on the left. */
  changesIn(trial: Trial): Hunk[] {
    const found = this.changes.get(trial) ?? hunksOf(this.text, this.place.observe(trial.evidence) ?? this.text);
    this.changes.set(trial, found);
    return found;
  }

  /** The spots that `trial` changes in any way. */
  touchedBy(trial: Trial, spots = this.spots): Spot[] {
    const changesAt = this.changeFinders.get(trial) ?? byLeft(this.changesIn(trial));
    this.changeFinders.set(trial, changesAt);
    return spots.filter((spot) => changesAt(spot.right).length > 0);
  }

  /**
   * The spots whose value follows what `trials` vary. It is not enough that a trial touches one: a variation that
   * makes the whole step fail touches them all, and a fresh id inside an unexpected message does not explain the message.
   */
  movedBy(trials: Trial[], spots = this.spots): Spot[] {
    const changesAt = byLeft(trials.flatMap((trial) => this.localChanges(trial)));
    // Where a list is shuffled, a diff puts the moves wherever it likes, so only the words count.
    const shuffles = trials.map((trial) => this.changesIn(trial)).filter(isReordering);
    const shuffled = new Set(shuffles.flat().flatMap(({ left }) => wordsOf(left.text)));
    const mixed = spots.filter(({ left, right }) =>
      wordsOf(`${left.text} ${right.text}`).some((word) => shuffled.has(word)),
    );
    const inShuffle = new Set([spots, mixed].find((some) => mixed.length > 0 && isReordering(some)));
    return spots.filter((spot) => {
      if (inShuffle.has(spot) || trials.some((trial) => this.mendedBy(trial, [spot]))) return true;
      return accountFor(changesAt(spot.right), spot);
    });
  }

  /** The long values that agree with the archive in the base, and that `trial` changes. */
  agreementsLostIn(trial: Trial): Hunk[] {
    const agrees = (change: Hunk) => this.inText(change.left).length === 0;
    return this.changesIn(trial).filter(
      (change) => isSwap(change) && /\d/.test(change.left.text) && change.left.text.length >= 4 && agrees(change),
    );
  }

  private localChanges(trial: Trial): Hunk[] {
    const changes = this.changesIn(trial);
    if (isReordering(changes)) return changes;
    return changes.filter((change) =>
      isSwap(change) ? alike(change.left.text, change.right.text) : wordsOutside(change.left, this.inText).length === 0,
    );
  }
}
