/** Applies one value's fitted settings to the later values, and lists those that differ for the same cause. */
import type { Attribution } from "./blame.js";
import type { CauseList } from "./cause-list.js";
import { describeRead, originOf } from "./causes/reads.js";
import { TextDifference } from "./compare/difference.js";
import type { Expectation } from "./compare/expectations.js";
import { type Hunk, isSwap } from "./compare/hunks.js";
import type { Cause } from "./findings.js";
import type { Experiment } from "./lab/experiment.js";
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
    if (grade === "restores") this.keptChanges.push({ before: difference.base, after: experiment, cause, attribution });
    else this.unfitted.push({ cause, experiment });
  }

  /** Lists a value as downstream of each earlier cause whose change restores a part of it. */
  async follow(expectation: Expectation, wanted: (hunk: Hunk) => boolean): Promise<void> {
    for (const { before, after, cause, attribution } of this.keptChanges) {
      const difference = new TextDifference(expectation, before, wanted);
      const hunks = difference.hunks.filter((hunk) => difference.isRestoredBy(after, [hunk]));
      if (hunks.length === 0) continue;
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

  /** Lists a verdict as downstream of an earlier cause, if merely varying that cause gave the archived verdict. */
  explainsVerdict(difference: TextDifference): boolean {
    const found =
      difference.expectation.graded && this.unfitted.find(({ experiment }) => difference.isRestoredBy(experiment));
    if (found) this.list.addDownstream(found.cause, difference.expectation);
    return Boolean(found);
  }

  /**
   * The agent's later calls use ids from the archived outputs, which the replay does not know. Giving those calls the
   * replay's own ids shows which of their differences have no other cause.
   */
  async tryRenaming(cause: Cause, { expectation, base }: TextDifference, hunks: Hunk[], later: Expectation[]) {
    const renames = hunks.filter(isSwap).map(({ left, right }): [string, string] => [left.text, right.text]);
    if (renames.length === 0 || later.length === 0 || expectation.site.check !== "output") return;
    const before = this.latest ?? base;
    const after = await this.investigation.run({
      ...before.setup,
      renames: [...(before.setup.renames ?? []), ...renames],
    });
    const helps = later.some((each) => {
      const difference = new TextDifference(each, before);
      return difference.hunks.some((hunk) => difference.isRestoredBy(after, [hunk]));
    });
    if (helps && !this.investigation.breaksOutputs(before, after)) this.keptChanges.push({ before, after, cause });
  }
}
