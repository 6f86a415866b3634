import { atAction, diverges, failedAlike } from "../compare-sides.js";
import { type Observations, observePair } from "../observe.js";
import type { Miss, Subject } from "../subject.js";
import type { Candidate } from "./repertoire.js";

export interface Lead {
  subject: Subject;
  /** The sides part at its last action. */
  chain: Candidate[];
}

/** Tries chains of actions on pairs, and keeps for each tool the shortest chain in which that tool parts the sides. */
export class Searcher {
  spent = 0;
  readonly leads = new Map<string, Lead>();
  /** How often each tool ran, not counting the same error on both sides. */
  readonly tries = new Map<string, number>();

  constructor(private readonly budget: number) {}

  get remaining(): number {
    return this.budget - this.spent;
  }

  /** One long chain costs one restoration, where its actions alone would cost one each. */
  async explore(subject: Subject, chain: Candidate[]): Promise<Miss | undefined> {
    const both = await this.run(subject, chain);
    if ("missing" in both) return both;
    for (const [index, { tool }] of chain.entries()) {
      this.tries.set(tool, (this.tries.get(tool) ?? 0) + (failedAlike(both, index) ? 0 : 1));
      if (!diverges(atAction(both, index))) continue;
      const known = this.leads.get(tool)?.chain.length;
      const shortened = await this.shorten(subject, chain.slice(0, index + 1), known !== undefined && known <= 2);
      if (shortened.length < (known ?? Number.POSITIVE_INFINITY)) this.leads.set(tool, { subject, chain: shortened });
    }
    return undefined;
  }

  /** Drops ever smaller runs of the earlier actions, as long as the last one still parts the sides. */
  private async shorten(subject: Subject, start: Candidate[], aloneOnly: boolean): Promise<Candidate[]> {
    let chain = start;
    for (let size = chain.length - 1; size > 0; size = aloneOnly || size === 1 ? 0 : Math.ceil(size / 2)) {
      for (let from = 0; from < chain.length - 1; ) {
        const shorter = chain.toSpliced(from, Math.min(size, chain.length - 1 - from));
        if (await this.partsAtEnd(subject, shorter)) chain = shorter;
        else from += size;
      }
    }
    return chain;
  }

  private async partsAtEnd(subject: Subject, chain: Candidate[]): Promise<boolean> {
    if (chain.length > this.remaining) return false;
    const both = await this.run(subject, chain);
    return !("missing" in both) && diverges(atAction(both, chain.length - 1));
  }

  private run(subject: Subject, chain: Candidate[]): Promise<Observations | Miss> {
    this.spent += chain.length;
    return observePair(subject, { repetition: 1, arm: [], actions: chain.map(({ action }) => action) });
  }
}
