/** Applies one value's fitted settings to the later values, and lists those that differ for the same cause. */
import type { Blame } from "./blame.js";
import type { CauseList } from "./cause-list.js";
import { describeRead, originOf } from "./causes/reads.js";
import { Difference, type Spot } from "./compare/difference.js";
import { isSwap } from "./compare/hunks.js";
import type { Place } from "./compare/places.js";
import type { Cause } from "./findings.js";
import type { Trial } from "./lab/experiment.js";
import type { Inquiry } from "./lab/investigation.js";

/** A change of setup that was made for one value, and is kept for the later ones. */
interface KeptChange {
  before: Trial;
  after: Trial;
  cause: Cause;
  blame?: Blame;
}

export class Downstream {
  private readonly keptChanges: KeptChange[] = [];
  private readonly unfitted: { cause: Cause; trial: Trial }[] = [];

  constructor(
    private readonly inquiry: Inquiry,
    private readonly list: CauseList,
  ) {}

  /** The experiment that has every kept change. */
  get latest(): Trial | undefined {
    return this.keptChanges.at(-1)?.after;
  }

  keep(cause: Cause, blame: Blame): void {
    const { grade, difference, trial } = blame;
    if (grade === "restores") this.keptChanges.push({ before: difference.base, after: trial, cause, blame });
    else this.unfitted.push({ cause, trial });
  }

  /** Lists a value as downstream of each earlier cause whose change restores a part of it. */
  async follow(place: Place, wanted: (spot: Spot) => boolean): Promise<void> {
    for (const { before, after, cause, blame } of this.keptChanges) {
      const difference = new Difference(place, before, wanted);
      const spots = difference.spots.filter((spot) => difference.mendedBy(after, [spot]));
      if (spots.length === 0) continue;
      const source = blame?.factor.source;
      const origin = source && (await originOf(this.inquiry, difference, spots, source));
      // The same setting may suit a second read, which is then a cause of its own.
      if (blame && origin?.where && origin.step > (cause.step ?? 0) && origin.where !== cause.where) {
        const detail = `The value comes from ${describeRead(origin)}, and comes back with an earlier value's setting.`;
        const account = { ...blame.account, where: origin.where, origin: origin.step, detail };
        this.list.add(cause.cause, cause.grade, account, difference, spots);
      } else this.list.addDownstream(cause, place);
    }
  }

  /** Lists a verdict as downstream of an earlier cause, if merely varying that cause gave the archived verdict. */
  explainsVerdict(difference: Difference): boolean {
    const found = difference.place.graded && this.unfitted.find(({ trial }) => difference.mendedBy(trial));
    if (found) this.list.addDownstream(found.cause, difference.place);
    return Boolean(found);
  }

  /**
   * The agent went on to use an id as the archive has it, which the replay does not know. Giving later calls the
   * replay's own id shows which of their differences are only that.
   */
  async tryRenaming(cause: Cause, { place, base }: Difference, spots: Spot[], later: Place[]): Promise<void> {
    const renames = spots.filter(isSwap).map(({ left, right }): [string, string] => [left.text, right.text]);
    if (renames.length === 0 || later.length === 0 || place.site.check !== "output") return;
    const before = this.latest ?? base;
    const after = await this.inquiry.run({ ...before.setup, renames: [...(before.setup.renames ?? []), ...renames] });
    const helps = later.some((each) => {
      const difference = new Difference(each, before);
      return difference.spots.some((spot) => difference.mendedBy(after, [spot]));
    });
    if (helps && !this.inquiry.spoilsOutputs(before, after)) this.keptChanges.push({ before, after, cause });
  }
}
