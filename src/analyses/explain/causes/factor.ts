import type { Difference, Spot } from "../compare/difference.js";
import type { Cause, CauseName } from "../findings.js";
import type { Setup, Source, Trial } from "../lab/experiment.js";
import type { Inquiry } from "../lab/investigation.js";

/** The text and the location that a report gives for a cause. */
export type Account = Pick<Cause, "detail" | "remedy" | "where" | "origin" | "fitted">;

/** The hunks that change when one factor is varied, and the experiments that showed it. */
export interface Lead {
  inquiry: Inquiry;
  difference: Difference;
  spots: Spot[];
  variations: Trial[];
}

/** An experiment that restores the archived text of `spots`. */
export interface Fit {
  trial: Trial;
  spots: Spot[];
  account: Account;
}

/** Something that can be varied, and that a difference may therefore be traced to. */
export interface Factor {
  name: CauseName;
  /** Set for a factor that the environment reads: the clock, the generator or entropy. */
  source?: Source;
  /** Whether the audit's attempts differed in it, so that it can make a case unrepeatable. */
  isFree(inquiry: Inquiry): boolean;
  /** If the audit did not pin this factor, a value that depends on it cannot match, so no other cause is sought. */
  conclusive?: boolean;
  /** Setups that differ from the base in this factor alone. They are run until every hunk has changed. */
  variations(inquiry: Inquiry, difference: Difference, spots: Spot[]): Iterable<Setup> | AsyncIterable<Setup>;
  /** Narrows the hunks that changed to those for which this factor can be blamed. */
  claims?(lead: Lead): Promise<Spot[]>;
  /** Looks for a setting that brings the archived values back. */
  fit?(lead: Lead): Promise<Fit | undefined>;
  /** Describes a value that changes with the factor but was not restored. Undefined if that is too weak to blame it. */
  account?(lead: Lead): Promise<Account | undefined>;
}

/** Runs `setups` until one restores all the hunks and breaks nothing in the first `steps` steps. */
export async function firstToRestore(lead: Lead, setups: Iterable<Setup>, steps?: number): Promise<Trial | undefined> {
  const { inquiry, difference, spots } = lead;
  for (const setup of setups) {
    const trial = await inquiry.run(setup);
    if (difference.mendedBy(trial, spots) && inquiry.keeps(difference, trial, steps)) return trial;
  }
  return undefined;
}
