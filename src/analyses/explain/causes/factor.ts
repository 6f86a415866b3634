import type { TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import type { Cause, CauseName } from "../findings.js";
import type { Experiment, Setup, Source } from "../lab/experiment.js";
import type { Investigation } from "../lab/investigation.js";

/** The text and the location that a report gives for a cause. */
export type Description = Pick<Cause, "detail" | "remedy" | "where" | "origin" | "fitted">;

/** The hunks that change when one factor is varied, and the experiments that showed it. */
export interface Sensitivity {
  investigation: Investigation;
  difference: TextDifference;
  hunks: Hunk[];
  variations: Experiment[];
}

export interface Finding {
  hunks: Hunk[];
  description: Description;
}

/** An experiment that restores the archived text of `hunks`. */
export interface Fit extends Finding {
  experiment: Experiment;
  /** What else it restores in the same value, through other reads. */
  further?: Finding[];
  /** For a tape, on which each read has a value of its own: traces what it restores in a later value to those reads. */
  byRead?(later: TextDifference, hunks: Hunk[]): Promise<Finding[]>;
}

/** Something that can be varied, and that a difference may therefore be traced to. */
export interface Factor {
  name: CauseName;
  /** Set for a factor that the environment reads: the clock, the generator or entropy. */
  source?: Source;
  /** Whether the audit's attempts differed in it, so that it can make a case unrepeatable. */
  isFree(investigation: Investigation): boolean;
  /** If the audit did not pin this factor, a value that depends on it cannot match, so no other cause is sought. */
  conclusive?: boolean;
  /** Setups that differ from the base in this factor alone. They are run until every hunk has changed. */
  variations(
    investigation: Investigation,
    difference: TextDifference,
    hunks: Hunk[],
  ): Iterable<Setup> | AsyncIterable<Setup>;
  /** Narrows the hunks that changed to those for which this factor can be blamed. */
  claims?(sensitivity: Sensitivity): Promise<Hunk[]>;
  /** Looks for a setting that brings the archived values back. */
  fit?(sensitivity: Sensitivity): Promise<Fit | undefined>;
  /** Describes a value that changes with the factor but was not restored. Undefined if that is too weak to blame it. */
  describe?(sensitivity: Sensitivity): Promise<Description | undefined>;
}

/** Runs `setups` until one restores all the hunks and breaks nothing in the first `steps` steps. */
export async function firstToRestore(
  sensitivity: Sensitivity,
  setups: Iterable<Setup>,
  steps?: number,
): Promise<Experiment | undefined> {
  const { investigation, difference, hunks } = sensitivity;
  for (const setup of setups) {
    const experiment = await investigation.run(setup);
    if (difference.isRestoredBy(experiment, hunks) && investigation.keeps(difference, experiment, steps))
      return experiment;
  }
  return undefined;
}
