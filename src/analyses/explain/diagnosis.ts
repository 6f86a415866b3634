import { type Attribution, blameFactors, FACTORS } from "./blame.js";
import { CauseList } from "./cause-list.js";
import { timesIn } from "./causes/clock.js";
import { describeEdit } from "./causes/edited-code.js";
import type { Description } from "./causes/factor.js";
import { MACHINE_SHAPES } from "./causes/machine-shapes.js";
import { SHAPES, type Shape, type Subject } from "./causes/shapes.js";
import { departures, spansInDoubt, spansOf, TextDifference, within } from "./compare/difference.js";
import type { Expectation } from "./compare/expectations.js";
import type { Hunk } from "./compare/hunks.js";
import { finderOfSpans, type Span } from "./compare/hunks.js";
import { Downstream } from "./downstream.js";
import type { Cause } from "./findings.js";
import { BudgetSpent, type Investigation } from "./lab/investigation.js";
import type { SimilarDifferences } from "./similar-differences.js";

interface Unrestored {
  cause: Cause;
  difference: TextDifference;
  hunks: Hunk[];
}

/** A difference that no experiment explained. Another version of the environment may still explain it. */
export interface Leftover extends Unrestored {
  investigation: Investigation;
  /** False if it may follow from an earlier difference. A long search of versions is then not worth its time. */
  standsAlone: boolean;
}

const UNEXPLAINED = {
  noisy: {
    detail: "The value varies even with the seed, the clock, entropy and the hash seed all pinned.",
    remedy:
      "Look for a thread, a duration, a process id, an address or an outside service, or mask the value in a contract.",
  },
  gone: {
    detail: "The difference did not recur in any experiment.",
    remedy: "Audit with a higher --repeat to see how often it happens, and look for a thread or a measured duration.",
  },
} satisfies Record<string, Description>;

/** Explains the differing values of one case in order, and keeps each fitted setting for the later values. */
export class Diagnosis {
  readonly list: CauseList;
  readonly leftovers: Leftover[] = [];
  private readonly downstream: Downstream;

  /** With `archived` false, the values are those on which repetitions disagree with each other. */
  constructor(
    private readonly investigation: Investigation,
    private readonly expectations: Expectation[],
    private readonly archived: boolean,
    private readonly kinds: SimilarDifferences,
    private readonly admitBy: Subject["admitBy"],
  ) {
    this.list = new CauseList(investigation.trace, archived);
    this.downstream = new Downstream(investigation, this.list);
  }

  async run(): Promise<void> {
    for (const [index, expectation] of this.expectations.entries()) {
      try {
        await this.explain(expectation);
      } catch (error) {
        if (!(error instanceof BudgetSpent)) throw error;
        const detail = `The budget of ${this.investigation.lab.budget} experiments was spent before this was explained.`;
        this.list.addUnexamined(this.expectations.slice(index), { detail, remedy: "Raise --budget." });
        return;
      }
    }
  }

  private async explain(expectation: Expectation): Promise<void> {
    const { investigation } = this;
    const pinned = await investigation.pinned();
    if (expectation.observe(pinned.evidence) === undefined) {
      const detail = `The experiment did not get this far: ${pinned.evidence.reason ?? "nothing was observed here"}`;
      return this.list.addUnexamined([expectation], {
        detail,
        remedy: "Fix that, or raise the cap, and run explain again.",
      });
    }
    const doubted = spansInDoubt(expectation, investigation.attempts);
    const start = this.downstream.latest ?? pinned;
    await this.downstream.follow(expectation, within(doubted));
    const open = new TextDifference(expectation, start, within(doubted));
    for (const { cause, difference, hunks } of await this.examine(open, true)) {
      if (this.archived) await this.downstream.rename(cause, difference, hunks);
    }
    const seenAt = finderOfSpans(
      [pinned, start].flatMap((experiment) => spansOf(departures(expectation, experiment) ?? [])),
    );
    const hidden = doubted.filter((span) => seenAt(span).length === 0);
    const recurred = hidden.length > 0 && (await this.reproduce(new TextDifference(expectation, start), hidden));
    if (!recurred && hidden.length === doubted.length) this.list.addUnexamined([expectation], UNEXPLAINED.gone);
  }

  /** Pinning can give the expected value by luck. This varies what was pinned until the difference comes back. */
  private async reproduce(pinned: TextDifference, hidden: Span[]): Promise<boolean> {
    const { investigation, list } = this;
    const free = FACTORS.filter((factor) => factor.isFree(investigation)).reverse();
    for (const factor of free) {
      for await (const setup of factor.variations(investigation, pinned, [])) {
        const difference = new TextDifference(pinned.expectation, await investigation.run(setup), within(hidden));
        if (difference.hunks.length === 0) continue;
        if (!list.blames(factor.name, pinned.expectation)) await this.examine(difference, false);
        return true;
      }
    }
    return false;
  }

  /** Lists the causes of a difference, and gives those for which no experiment restored the archived text. */
  private async examine(first: TextDifference, keepForLater: boolean): Promise<Unrestored[]> {
    const { investigation, archived, list } = this;
    if (first.hunks.length === 0 || list.addIfRepeated(first) || this.downstream.explainsVerdict(first)) return [];
    const unrestored: Unrestored[] = [];
    const found = (attribution: Attribution) => {
      const { factor, grade, description, difference, hunks } = attribution;
      const cause = list.add(factor.name, grade, description, difference, hunks);
      if (keepForLater) this.downstream.keep(cause, attribution);
      const [time] = factor.name === "clock" && archived ? hunks.flatMap(({ left }) => timesIn(left.text)) : [];
      if (time !== undefined) investigation.lab.dates.note(investigation.trace, time);
      if (grade !== "restores") unrestored.push({ cause, difference, hunks });
    };
    let [difference, left] = [first, first.hunks];
    await this.kinds.searchUnlessFutile(investigation, first, async () => {
      const { expectation, base, wanted } = first;
      const noisy = first.changedBy(await investigation.run({ ...base.setup, repeat: 1 }));
      unrestored.push(...this.describeByShape(MACHINE_SHAPES, first, noisy, true));
      const isNoisy = within(spansOf(noisy));
      const calm = new TextDifference(expectation, base, (hunk) => wanted(hunk) && !isNoisy(hunk));
      ({ difference, left } = await blameFactors({ investigation, first: calm, archived, found }));
      return !archived || difference.base !== base || left.length < first.hunks.length;
    });
    if (!archived) {
      if (left.length > 0) list.add("unexplained", "resembles", UNEXPLAINED.gone, difference, left);
      return unrestored;
    }
    const described = this.describeByShape([...MACHINE_SHAPES, ...SHAPES], difference, left, false);
    for (const each of described) {
      const standsAlone = each.cause.check === "output" || list.causes.length === 1;
      this.leftovers.push({ ...each, investigation, standsAlone });
    }
    return [...unrestored, ...described];
  }

  /** Lists each hunk under the first shape that it has, or else as unexplained. */
  private describeByShape(shapes: Shape[], difference: TextDifference, all: Hunk[], varies: boolean): Unrestored[] {
    const { trace, spec, usesInSource } = this.investigation;
    const subject = { trace, spec, usesInSource, varies, admitBy: this.admitBy };
    const unexplained: Shape = {
      name: "unexplained",
      find: (_, __, hunks) => ({
        hunks,
        description: varies ? UNEXPLAINED.noisy : describeEdit(trace, difference, hunks),
      }),
    };
    let left = all;
    return [...shapes, unexplained].flatMap((shape): Unrestored[] => {
      const { hunks = [], description } = (left.length > 0 && shape.find(subject, difference, left)) || {};
      if (!description || hunks.length === 0) return [];
      const described = new Set(hunks);
      left = left.filter((hunk) => !described.has(hunk));
      return [{ cause: this.list.add(shape.name, "resembles", description, difference, hunks), difference, hunks }];
    });
  }
}
