import { type Blame, blameFactors, FACTORS } from "./blame.js";
import { CauseList } from "./cause-list.js";
import type { Account } from "./causes/factor.js";
import { SHAPES } from "./causes/shapes.js";
import { Difference, departures, type Spot, spansInDoubt, spansOf, within } from "./compare/difference.js";
import type { Place } from "./compare/places.js";
import { finderOfSpans, type Span } from "./compare/spans.js";
import { Downstream } from "./downstream.js";
import type { Cause } from "./findings.js";
import { BudgetSpent, type Inquiry } from "./lab/investigation.js";
import type { SteadyKinds } from "./similar-differences.js";

interface Unrestored {
  cause: Cause;
  difference: Difference;
  spots: Spot[];
}

/** A difference that no experiment explained. Another version of the environment may still explain it. */
export interface Leftover extends Unrestored {
  inquiry: Inquiry;
  /** False if it may follow from an earlier difference. A long search of versions is then not worth its time. */
  standsAlone: boolean;
}

const UNEXPLAINED = {
  steady: {
    detail: "Changing the clock, seed and ids made no difference.",
    remedy: "The code or data may have changed since the run: search for that with --versions.",
  },
  noisy: {
    detail: "The value varies even with the seed, the clock, entropy and the hash seed all pinned.",
    remedy:
      "Look for a thread, a duration, a process id, an address or an outside service, or mask the value in a contract.",
  },
  gone: {
    detail: "The difference did not recur in any experiment.",
    remedy: "Audit with a higher --repeat to see how often it happens, and look for a thread or a measured duration.",
  },
} satisfies Record<string, Account>;

/** Explains the differing values of one case in order, and keeps each fitted setting for the later values. */
export class Diagnosis {
  readonly list: CauseList;
  readonly leftovers: Leftover[] = [];
  private readonly downstream: Downstream;

  /** With `archived` false, the values are those on which repetitions disagree with each other. */
  constructor(
    private readonly inquiry: Inquiry,
    private readonly places: Place[],
    private readonly archived: boolean,
    private readonly kinds: SteadyKinds,
  ) {
    this.list = new CauseList(inquiry.trace, archived);
    this.downstream = new Downstream(inquiry, this.list);
  }

  async run(): Promise<void> {
    for (const [index, place] of this.places.entries()) {
      try {
        await this.explain(place);
      } catch (error) {
        if (!(error instanceof BudgetSpent)) throw error;
        const detail = `The budget of ${this.inquiry.budget} experiments was spent before this was explained.`;
        this.list.addUnexamined(this.places.slice(index), { detail, remedy: "Raise --budget." });
        return;
      }
    }
  }

  private async explain(place: Place): Promise<void> {
    const { inquiry } = this;
    const pinned = await inquiry.pinned();
    if (place.observe(pinned.evidence) === undefined) {
      const detail = `The experiment did not get this far: ${pinned.evidence.reason ?? "nothing was observed here"}`;
      return this.list.addUnexamined([place], { detail, remedy: "Fix that, or raise the cap, and run explain again." });
    }
    const doubted = spansInDoubt(place, inquiry.attempts);
    const start = this.downstream.latest ?? pinned;
    await this.downstream.follow(place, within(doubted));
    const open = new Difference(place, start, within(doubted));
    const later = this.places.slice(this.places.indexOf(place) + 1);
    for (const { cause, difference, spots } of await this.examine(open, true)) {
      if (this.archived) await this.downstream.tryRenaming(cause, difference, spots, later);
    }
    const seenAt = finderOfSpans([pinned, start].flatMap((trial) => spansOf(departures(place, trial) ?? [])));
    const hidden = doubted.filter((span) => seenAt(span).length === 0);
    const recurred = hidden.length > 0 && (await this.reproduce(new Difference(place, start), hidden));
    if (!recurred && hidden.length === doubted.length) this.list.addUnexamined([place], UNEXPLAINED.gone);
  }

  /** Pinning can give the expected value by luck. This varies what was pinned until the difference comes back. */
  private async reproduce(pinned: Difference, hidden: Span[]): Promise<boolean> {
    const { inquiry, list } = this;
    const free = FACTORS.filter((factor) => factor.isFree(inquiry)).reverse();
    for (const factor of free) {
      for await (const setup of factor.variations(inquiry, pinned, [])) {
        const difference = new Difference(pinned.place, await inquiry.run(setup), within(hidden));
        if (difference.spots.length === 0) continue;
        if (!list.blames(factor.name, pinned.place)) await this.examine(difference, false);
        return true;
      }
    }
    return false;
  }

  /** Lists the causes of a difference, and gives those for which no experiment restored the archived text. */
  private async examine(first: Difference, keepForLater: boolean): Promise<Unrestored[]> {
    const { inquiry, archived, list } = this;
    if (first.spots.length === 0 || list.addIfRepeated(first) || this.downstream.explainsVerdict(first)) return [];
    const unrestored: Unrestored[] = [];
    const found = (blame: Blame) => {
      const { factor, grade, account, difference, spots } = blame;
      const cause = list.add(factor.name, grade, account, difference, spots);
      if (keepForLater) this.downstream.keep(cause, blame);
      if (grade !== "restores") unrestored.push({ cause, difference, spots });
    };
    let [difference, left] = [first, first.spots];
    await this.kinds.searchUnlessFutile(inquiry, first, async () => {
      const { place, base, wanted } = first;
      const noisy = first.touchedBy(await inquiry.run({ ...base.setup, repeat: 1 }));
      if (noisy.length > 0) list.add("unexplained", "resembles", UNEXPLAINED.noisy, first, noisy);
      const isNoisy = within(spansOf(noisy));
      const calm = new Difference(place, base, (spot) => wanted(spot) && !isNoisy(spot));
      ({ difference, left } = await blameFactors({ inquiry, first: calm, archived, found }));
      return !archived || difference.base !== base || left.length < first.spots.length;
    });
    if (archived) return [...unrestored, ...this.describeByShape(difference, left)];
    if (left.length > 0) list.add("unexplained", "resembles", UNEXPLAINED.gone, difference, left);
    return unrestored;
  }

  private describeByShape(difference: Difference, all: Spot[]): Unrestored[] {
    const { inquiry, list } = this;
    const unexplained = { name: "unexplained", find: () => ({ spots: left, account: UNEXPLAINED.steady }) } as const;
    let left = all;
    return [...SHAPES, unexplained].flatMap((shape): Unrestored[] => {
      const { spots = [], account } = (left.length > 0 && shape.find(inquiry.trace, difference, left)) || {};
      if (!account || spots.length === 0) return [];
      const described = new Set(spots);
      left = left.filter((spot) => !described.has(spot));
      const cause = list.add(shape.name, "resembles", account, difference, spots);
      const standsAlone = cause.check === "output" || list.causes.length === 1;
      this.leftovers.push({ inquiry, difference, spots, cause, standsAlone });
      return [{ cause, difference, spots }];
    });
  }
}
