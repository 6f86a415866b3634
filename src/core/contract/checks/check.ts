import type { Evidence } from "../../environment/evidence.js";
import { firstGap } from "../../trace/gap.js";
import type { Channel, Trace } from "../../trace/trace.js";
import type { Masking } from "../masks.js";
import { type CheckResult, unknown } from "../outcome.js";

/** Compares one attempt with the archive. */
export type Check = (trace: Trace, evidence: Evidence, masking: Masking) => CheckResult;

export function notArchived(trace: Trace, channel: Channel, what: string): CheckResult {
  return unknown("not archived", trace.archived.absent?.[channel] ?? `the archive holds no ${what}`);
}

/** For something that the attempt did not see: because it ended first, or else for `otherwise`. */
export function notSeen(evidence: Evidence, otherwise: string): CheckResult {
  return evidence.ending === "complete"
    ? unknown("not observed", otherwise)
    : unknown("censored", evidence.reason ?? evidence.ending);
}

/** Where steps may be missing, the replay's end is not the run's, and nothing that is seen there can be compared. */
export function endUnknown(trace: Trace): CheckResult | undefined {
  const gap = firstGap(trace);
  return gap && unknown("not archived", gap.reason);
}

/** The snapshot after the last step, before the oracle. */
export function finalSnapshot(trace: Trace, evidence: Evidence) {
  return evidence.snapshots.find(({ after }) => after === trace.steps.length);
}
