import type { Difference, Spot } from "../compare/difference.js";
import type { Cause, CauseName } from "../findings.js";
import type { Inquiry } from "../lab/inquiry.js";
import type { Setup, Source, Trial } from "../lab/setup.js";

/** What a factor says of itself once it is blamed. */
export type Account = Pick<Cause, "detail" | "remedy" | "where" | "origin" | "fitted">;

/** Some spots whose value follows a factor, and the trials that showed it. */
export interface Lead {
  inquiry: Inquiry;
  difference: Difference;
  spots: Spot[];
  variations: Trial[];
}

/** A trial that has the archived value at `spots`. */
export interface Fit {
  trial: Trial;
  spots: Spot[];
  account: Account;
}

/** Something that can be varied, and that a difference may therefore be traced to. */
export interface Factor {
  name: CauseName;
  /** What an environment reads, if that is how it acts. */
  source?: Source;
  /** Whether the audit's attempts differed in it, so that it can make a case unrepeatable. */
  isFree(inquiry: Inquiry): boolean;
  /** A value that follows it while it is free could never have matched, so no other cause is sought there. */
  conclusive?: boolean;
  /** Setups that differ from the base in this factor alone. They are run until every spot has moved. */
  variations(inquiry: Inquiry, difference: Difference, spots: Spot[]): Iterable<Setup> | AsyncIterable<Setup>;
  /** Narrows the spots that moved to those that are this factor's to explain. */
  claims?(lead: Lead): Promise<Spot[]>;
  /** Looks for a setting that brings the archived values back. */
  fit?(lead: Lead): Promise<Fit | undefined>;
  /** The account of a value that follows the factor but was not brought back; undefined if that is no reason for blame. */
  account?(lead: Lead): Promise<Account | undefined>;
}

/** The first of `setups` that brings all of a lead's spots back, and spoils nothing in the first `steps` steps. */
export async function firstToRestore(lead: Lead, setups: Iterable<Setup>, steps?: number): Promise<Trial | undefined> {
  const { inquiry, difference, spots } = lead;
  for (const setup of setups) {
    const trial = await inquiry.run(setup);
    if (difference.mendedBy(trial, spots) && inquiry.keeps(difference, trial, steps)) return trial;
  }
  return undefined;
}
