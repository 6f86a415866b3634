import { type Blame, blameFactors } from "./blame.js";
import { CauseList } from "./cause-list.js";
import type { Account } from "./causes/factor.js";
import { FACTORS, SHAPES } from "./causes/index.js";
import { describeRead } from "./causes/reads.js";
import { Difference, departures, type Spot, spansInDoubt } from "./compare/difference.js";
import { isSwap, overlap, type Span } from "./compare/hunks.js";
import type { Place } from "./compare/places.js";
import type { Cause } from "./findings.js";
import { BudgetSpent, type Inquiry } from "./lab/inquiry.js";
import { originOf } from "./lab/origin.js";
import type { Trial } from "./lab/setup.js";

/** A difference that no experiment accounted for, which another version of the environment may. */
export interface Leftover {
  inquiry: Inquiry;
  difference: Difference;
  spots: Spot[];
  cause: Cause;
}

/** A change that was made for one place, and is kept for the later ones. */
interface Adoption {
  before: Trial;
  after: Trial;
  cause: Cause;
  blame?: Blame;
}

const UNEXPLAINED = {
  steady: {
    detail: "The replay gives the same value whatever is varied.",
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

const touches = (spans: Span[]) => (span: Span) => spans.some((other) => overlap(span, other));

/** Goes through the differing places of one case in order, keeping what it has fitted so far. */
export class Diagnosis {
  readonly list: CauseList;
  readonly leftovers: Leftover[] = [];
  private readonly adoptions: Adoption[] = [];

  /** With `archived` false, the places are those at which repetitions disagree. */
  constructor(
    private readonly inquiry: Inquiry,
    private readonly places: Place[],
    private readonly archived: boolean,
  ) {
    this.list = new CauseList(inquiry.trace, archived);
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
      return this.list.addUnexamined([place], { detail, remedy: "Mend that, or raise the cap, and explain again." });
    }
    const doubted = spansInDoubt(place, inquiry.attempts);
    const start = this.adoptions.at(-1)?.after ?? pinned;
    await this.followAdoptions(place, doubted);
    await this.examine(place, start, doubted);

    // Pinning may hit on the expected value by luck, as with one order of a set of two.
    const differing = (trial: Trial) => (departures(place, trial) ?? []).map(({ left }) => left);
    const seen = touches([...differing(pinned), ...differing(start)]);
    const hidden = doubted.filter((span) => !seen(span));
    if (hidden.length === 0) return;
    for (const factor of FACTORS.filter((each) => each.isFree(inquiry)).reverse()) {
      for await (const setup of factor.variations(inquiry, new Difference(place, start), [])) {
        const trial = await inquiry.run(setup);
        const recurs = differing(trial).some(touches(hidden));
        if (recurs) return this.examine(place, trial, hidden, false);
      }
    }
    if (!doubted.some(seen)) this.list.addUnexamined([place], UNEXPLAINED.gone);
  }

  /** Lists a place under each earlier cause whose fit mends a part of it. */
  private async followAdoptions(place: Place, doubted: Span[]): Promise<void> {
    for (const { before, after, cause, blame } of this.adoptions) {
      const difference = new Difference(place, before, ({ left }) => touches(doubted)(left));
      const spots = difference.spots.filter((spot) => difference.mendedBy(after, [spot]));
      if (spots.length === 0) continue;
      const source = blame?.factor.source;
      const origin = source && (await originOf(this.inquiry, difference, spots, source));
      // The same setting may suit a second read, which is then a cause of its own.
      if (blame && origin?.where && origin.step > (cause.step ?? 0) && origin.where !== cause.where) {
        const detail = `The value comes from ${describeRead(origin)}, and comes back with the same setting as an earlier one.`;
        const account = { ...blame.account, where: origin.where, origin: origin.step, detail };
        this.list.add(cause.cause, cause.grade, account, difference, spots);
      } else this.list.addDownstream(cause, place);
    }
  }

  private async examine(place: Place, start: Trial, doubted: Span[], adopt = true): Promise<void> {
    const { inquiry, archived, list } = this;
    const first = new Difference(place, start, ({ left }) => touches(doubted)(left));
    if (first.spots.length === 0 || list.addIfRepeated(first)) return;
    const noisy = first.touchedBy(await inquiry.run({ ...start.setup, repeat: 1 }));
    const isNoisy = touches(noisy.map(({ left }) => left));
    const unrestored: [Cause, Spot[]][] = [];
    const { difference, left } = await blameFactors({
      inquiry,
      place,
      start,
      archived,
      wanted: (spot) => touches(doubted)(spot.left) && !isNoisy(spot.left),
      found: (blame) => {
        const { factor, grade, account, difference: seen, spots, restoring } = blame;
        const cause = list.add(factor.name, grade, account, seen, spots);
        if (!restoring) unrestored.push([cause, spots]);
        else if (adopt) this.adoptions.push({ before: seen.base, after: restoring, cause, blame });
      },
    });
    if (noisy.length > 0) unrestored.push([list.add("unexplained", "resembles", UNEXPLAINED.noisy, first, noisy), []]);
    if (left.length > 0 && !archived) list.add("unexplained", "resembles", UNEXPLAINED.gone, difference, left);
    else unrestored.push(...this.describeByShape(difference, left));
    if (adopt && archived)
      for (const [cause, spots] of unrestored) await this.passOn(place, difference.base, cause, spots);
  }

  private describeByShape(difference: Difference, all: Spot[]): [Cause, Spot[]][] {
    const { inquiry, list } = this;
    const unexplained = { name: "unexplained", find: () => ({ spots: left, account: UNEXPLAINED.steady }) } as const;
    let left = all;
    return [...SHAPES, unexplained].flatMap((shape): [Cause, Spot[]][] => {
      const { spots = [], account } = (left.length > 0 && shape.find(inquiry.trace, difference, left)) || {};
      if (!account || spots.length === 0) return [];
      left = left.filter((spot) => !spots.includes(spot));
      const cause = list.add(shape.name, "resembles", account, difference, spots);
      this.leftovers.push({ inquiry, difference, spots, cause });
      return [[cause, spots]];
    });
  }

  /**
   * The agent went on to use an id as the archive has it, which the replay does not know. Giving later calls the
   * replay's own id shows which of their differences are only that.
   */
  private async passOn(place: Place, base: Trial, cause: Cause, spots: Spot[]): Promise<void> {
    const later = this.places.slice(this.places.indexOf(place) + 1);
    const renames = spots.filter(isSwap).map(({ left, right }): [string, string] => [left.text, right.text]);
    if (renames.length === 0 || later.length === 0 || place.site.check !== "output") return;
    const last = this.adoptions.at(-1)?.after;
    const before = last?.setup.renames ? last : base;
    const after = await this.inquiry.run({ ...before.setup, renames: [...(before.setup.renames ?? []), ...renames] });
    const helps = later.some((each) => {
      const difference = new Difference(each, before);
      return difference.spots.some((spot) => difference.mendedBy(after, [spot]));
    });
    const harms = this.inquiry.outputs.some((each) => new Difference(each, before).spoiledBy(after));
    if (helps && !harms) this.adoptions.push({ before, after, cause });
  }
}
