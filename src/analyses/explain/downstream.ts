/** Applies one value's fitted settings to the later values, and lists those that differ for the same cause. */
import type { Attribution } from "./blame.js";
import type { CauseList } from "./cause-list.js";
import { describeRead, originOf, readsOf } from "./causes/reads.js";
import { TextDifference } from "./compare/difference.js";
import type { Expectation } from "./compare/expectations.js";
import type { Hunk } from "./compare/hunks.js";
import type { Cause } from "./findings.js";
import type { Experiment, Source } from "./lab/experiment.js";
import type { Investigation } from "./lab/investigation.js";

/** A change of setup that was made for one value, and is kept for the later ones. */
interface KeptChange {
  before: Experiment;
  after: Experiment;
  cause: Cause;
  attribution?: Attribution;
}

export class Downstream {
  private readonly keptChanges: KeptChange[] = [];
  private readonly unfitted: { cause: Cause; experiment: Experiment }[] = [];

  constructor(
    private readonly investigation: Investigation,
    private readonly list: CauseList,
  ) {}

  /** The experiment that has every kept change. */
  get latest(): Experiment | undefined {
    return this.keptChanges.at(-1)?.after;
  }

  keep(cause: Cause, attribution: Attribution): void {
    const { grade, difference, experiment } = attribution;
    if (grade !== "restores") this.unfitted.push({ cause, experiment });
    else if (experiment !== this.latest)
      this.keptChanges.push({ before: difference.base, after: experiment, cause, attribution });
  }

  /** Lists a value as downstream of each earlier cause whose change restores a part of it. */
  async follow(expectation: Expectation, wanted: (hunk: Hunk) => boolean): Promise<void> {
    for (const { before, after, cause, attribution } of this.keptChanges) {
      const difference = new TextDifference(expectation, before, wanted);
      const hunks = difference.hunks.filter((hunk) => difference.isRestoredBy(after, [hunk]));
      if (hunks.length === 0) continue;
      if (attribution?.byRead) {
        await this.followReads(cause, attribution.byRead, difference, hunks, after);
        continue;
      }
      const source = attribution?.factor.source;
      const origin = source && (await originOf(this.investigation, difference, hunks, source));
      // The same setting may suit a second read, which is then a cause of its own.
      if (attribution && origin?.where && origin.step > (cause.step ?? 0) && origin.where !== cause.where) {
        const detail = `The value comes from ${describeRead(origin)}, and comes back with an earlier value's setting.`;
        const description = { ...attribution.description, where: origin.where, origin: origin.step, detail };
        this.list.add(cause.cause, cause.grade, description, difference, hunks);
      } else this.list.addDownstream(cause, expectation);
    }
  }

  /** On a tape, each line that reads is a cause of its own. A further value from a known line is listed under it. */
  private async followReads(
    first: Cause,
    byRead: NonNullable<Attribution["byRead"]>,
    difference: TextDifference,
    hunks: Hunk[],
    after: Experiment,
  ): Promise<void> {
    const { list } = this;
    const { expectation } = difference;
    const reads = readsOf(after, first.cause as Source, expectation.after);
    if (reads.every(({ where }) => where === first.where)) return list.addDownstream(first, expectation);
    for (const { description, hunks: own } of await byRead(difference, hunks)) {
      const alike = list.causes.filter(({ cause, where }) => cause === first.cause && where === description.where);
      const known = description.where ? (alike.find(({ origin }) => origin === description.origin) ?? alike[0]) : first;
      if (known) list.addDownstream(known, expectation);
      else list.add(first.cause, first.grade, description, difference, own);
    }
  }

  /** Lists a verdict as downstream of an earlier cause, if merely varying that cause gave the archived verdict. */
  explainsVerdict(difference: TextDifference): boolean {
    const found =
      difference.expectation.graded && this.unfitted.find(({ experiment }) => difference.isRestoredBy(experiment));
    if (found) this.list.addDownstream(found.cause, difference.expectation);
    return Boolean(found);
  }

  /**
   * The agent's later calls use ids from the archived outputs, which the replay does not know. Where the fitter could
   * only rename such an id, the later values are examined with it renamed.
   */
  async rename(cause: Cause, { expectation, base }: TextDifference, hunks: Hunk[]): Promise<void> {
    const before = this.latest ?? base;
    const { renamed = [] } = before.setup;
    const ids = (this.investigation.recovered.known?.recovery.ids ?? []).filter(
      ({ id, step }) =>
        step === expectation.after &&
        hunks.some(({ left }) => left.text.includes(id)) &&
        !renamed.some((each) => each.id === id),
    );
    if (ids.length === 0) return;
    const after = await this.investigation.run({ ...before.setup, renamed: [...renamed, ...ids] });
    if (this.investigation.breaksOutputs(before, after)) return;
    this.keptChanges.push({ before, after, cause });
    this.list.mended.add(cause);
  }
}
