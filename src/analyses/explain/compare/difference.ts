import type { Evidence } from "../../../core/environment/evidence.js";
import type { Experiment } from "../lab/experiment.js";
import type { Expectation } from "./expectations.js";
import {
  type Finder,
  finderOf,
  finderOfSpans,
  type Hunk,
  hunksOf,
  isReordering,
  isSwap,
  type Span,
  wordsOf,
  wordsOutside,
} from "./hunks.js";

export const spansOf = (hunks: Hunk[]): Span[] => hunks.map(({ left }) => left);

export function within(spans: Span[]): (hunk: Hunk) => boolean {
  const spansAt = finderOfSpans(spans);
  return (hunk) => spansAt(hunk.left).length > 0;
}

const byLeft = (hunks: Hunk[]) => finderOf(hunks, ({ left }) => left);

const size = (text: string) => wordsOf(text).length;
const hasDigit = (text: string) => /\d/.test(text);

/** Whether two words could be values of one field. */
function alike(one: string, other: string): boolean {
  return hasDigit(one) === hasDigit(other) || one.length === other.length;
}

/** Whether the changes that lie on a hunk are of a kind that could have caused it. */
function couldCause(changes: Hunk[], hunk: Hunk): boolean {
  if (changes.length === 0) return false;
  if (isSwap(hunk)) return [hunk, ...changes].some(({ right }) => alike(hunk.left.text, right.text));
  const both = ({ left, right }: Hunk) => left.text + right.text;
  // Spaces and punctuation do not follow a value merely because they stand beside it.
  if (size(both(hunk)) === 0) return changes.some((each) => [...both(hunk)].every((mark) => both(each).includes(mark)));
  if (wordsOutside(hunk.right, finderOfSpans(spansOf(changes))).length > 0) return false;
  // If the archive has more words than the replay, only a variation that adds words there can explain them.
  const grows = ({ left, right }: Hunk) => size(right.text) > size(left.text);
  return size(hunk.left.text) <= size(hunk.right.text) || changes.some(grows);
}

/** Caches the hunks by the observed text, which most experiments on a case share. */
const known = new WeakMap<Expectation, Map<string, Hunk[]>>();

function hunksAt(expectation: Expectation, evidence: Evidence): Hunk[] | undefined {
  const text = expectation.observe(evidence);
  if (text === undefined) return undefined;
  const byText = known.get(expectation) ?? new Map<string, Hunk[]>();
  const hunks = byText.get(text) ?? hunksOf(expectation.expected, text);
  known.set(expectation, byText.set(text, hunks));
  return hunks;
}

/** How an experiment departs from what is expected. Undefined if it did not get there. */
export function departures(expectation: Expectation, { evidence }: Experiment): Hunk[] | undefined {
  return hunksAt(expectation, evidence);
}

/** The parts of the expected text from which any of `attempts` departs. */
export function spansInDoubt(expectation: Expectation, attempts: Evidence[]): Span[] {
  return spansOf(attempts.flatMap((evidence) => hunksAt(expectation, evidence) ?? []));
}

function restorationBy(expectation: Expectation, experiment: Experiment): (hunks: Hunk[]) => boolean {
  const left = departures(expectation, experiment);
  if (!left) return () => false;
  const leftAt = byLeft(left);
  const sources = experiment.evidence.steps.slice(0, expectation.after).flatMap((step) => step?.reads ?? []);
  const volatile = sources.some(({ source }) => source !== "rng");
  const isStamp = (hunk: Hunk) => isSwap(hunk) && [hunk.left, hunk.right].every(({ text }) => /\d.{7}/.test(text));
  return (hunks) =>
    hunks.every((hunk) => {
      const remaining = leftAt(hunk.left);
      return remaining.length === 0 || (volatile && size(hunk.left.text) > 1 && remaining.every(isStamp));
    });
}

/**
 * How one value in a base experiment differs from what was expected. In each hunk, `left` is the expected text and
 * `right` the base's. One output may hold a time, an id and an edited price, so each hunk is judged separately.
 */
export class TextDifference {
  readonly text: string;
  readonly hunks: Hunk[];
  private readonly all: Hunk[];
  /** Finds those of `all` by where they lie in the base's text. */
  private readonly inText: Finder<Span>;
  private readonly changes = new WeakMap<Experiment, Hunk[]>();
  private readonly changeFinders = new WeakMap<Experiment, Finder<Hunk>>();
  private readonly restorations = new WeakMap<Experiment, (hunks: Hunk[]) => boolean>();

  /** `wanted` chooses the hunks that are to be explained. */
  constructor(
    readonly expectation: Expectation,
    readonly base: Experiment,
    readonly wanted: (hunk: Hunk) => boolean = () => true,
  ) {
    this.text = expectation.observe(base.evidence) ?? "";
    this.all = departures(expectation, base) ?? [];
    this.inText = finderOfSpans(this.all.map(({ right }) => right));
    this.hunks = this.all.filter(wanted);
  }

  /**
   * Whether `experiment` has the expected value at all of `hunks`. Where a whole passage came back, the times and ids
   * in it may still differ, if the experiment read the clock or entropy: they are separate hunks from then on.
   */
  isRestoredBy(experiment: Experiment, hunks = this.hunks): boolean {
    const restores = this.restorations.get(experiment) ?? restorationBy(this.expectation, experiment);
    this.restorations.set(experiment, restores);
    return restores(hunks);
  }

  /** As `isRestoredBy`, but with no time or id left over. */
  isExactIn(experiment: Experiment, hunks: Hunk[]): boolean {
    return departures(this.expectation, experiment)?.some(within(spansOf(hunks))) === false;
  }

  /** Whether `experiment` departs from the expected text where the base does not. */
  isBrokenBy(experiment: Experiment): boolean {
    const left = departures(this.expectation, experiment);
    return !left?.every(within(spansOf(this.all)));
  }

  /** How `experiment` differs from the base, whose text is on the left. */
  changesIn(experiment: Experiment): Hunk[] {
    const found =
      this.changes.get(experiment) ?? hunksOf(this.text, this.expectation.observe(experiment.evidence) ?? this.text);
    this.changes.set(experiment, found);
    return found;
  }

  /** The hunks that `experiment` changes in any way. */
  changedBy(experiment: Experiment, hunks = this.hunks): Hunk[] {
    const changesAt = this.changeFinders.get(experiment) ?? byLeft(this.changesIn(experiment));
    this.changeFinders.set(experiment, changesAt);
    return hunks.filter((hunk) => changesAt(hunk.right).length > 0);
  }

  /**
   * The hunks that depend on what `experiments` vary. It is not enough that an experiment touches one: a variation that
   * makes the whole step fail touches them all, and a fresh id inside an unexpected message does not explain it.
   */
  explainedBy(experiments: Experiment[], hunks = this.hunks): Hunk[] {
    const changesAt = byLeft(experiments.flatMap((experiment) => this.localChanges(experiment)));
    // Where a list is shuffled, a diff puts the moves wherever it likes, so only the words count.
    const shuffles = experiments.map((experiment) => this.changesIn(experiment)).filter(isReordering);
    const shuffled = new Set(shuffles.flat().flatMap(({ left }) => wordsOf(left.text)));
    const mixed = hunks.filter(({ left, right }) =>
      wordsOf(`${left.text} ${right.text}`).some((word) => shuffled.has(word)),
    );
    const inShuffle = new Set([hunks, mixed].find((some) => mixed.length > 0 && isReordering(some)));
    return hunks.filter((hunk) => {
      if (inShuffle.has(hunk) || experiments.some((experiment) => this.isRestoredBy(experiment, [hunk]))) return true;
      return couldCause(changesAt(hunk.right), hunk);
    });
  }

  /** Those of `hunks` whose words both texts have equally often, so that they have only moved. */
  moved(hunks: Hunk[]): Hunk[] {
    const surplus = new Map<string, number>();
    for (const { left, right } of this.all) {
      for (const word of wordsOf(left.text)) surplus.set(word, (surplus.get(word) ?? 0) + 1);
      for (const word of wordsOf(right.text)) surplus.set(word, (surplus.get(word) ?? 0) - 1);
    }
    return hunks.filter(({ left, right }) => wordsOf(`${left.text} ${right.text}`).every((word) => !surplus.get(word)));
  }

  /** The long values that agree with the archive in the base, and that `experiment` changes. */
  agreementsLostIn(experiment: Experiment): Hunk[] {
    const agrees = (change: Hunk) => this.inText(change.left).length === 0;
    return this.changesIn(experiment).filter(
      (change) => isSwap(change) && /\d/.test(change.left.text) && change.left.text.length >= 4 && agrees(change),
    );
  }

  private localChanges(experiment: Experiment): Hunk[] {
    const changes = this.changesIn(experiment);
    if (isReordering(changes)) return changes;
    return changes.filter((change) =>
      isSwap(change) ? alike(change.left.text, change.right.text) : wordsOutside(change.left, this.inText).length === 0,
    );
  }
}
