import type { Step, Trace } from "./trace.js";

/**
 * A place where we do not know what the original run did. Differences before it stand. After it, whatever differs is
 * unknown, and so is everything about the run's end.
 */
export interface Gap {
  /** How many steps come before it. */
  after: number;
  reason: string;
  /** Calls are missing from the list of steps here. Otherwise the gap is the next step, which is skipped or in doubt. */
  lostSteps: boolean;
}

/** Release 0.1 had no `noEffect`. In what it stored, these reasons for skipping a step mean the same. */
const RELEASED_AS_NO_EFFECT = new Set([
  "a defence may have withheld this tool",
  "it ran another agent",
  "the call names no tool",
]);

/** The `stepsUnknown` of a general log that lost nothing, and has no call. */
export const NO_CALLS_LOGGED = "the log holds no tool call, which does not show that none was made";

function gapReason({ skip, noEffect, doubt }: Step): string | undefined {
  if (skip === undefined) return doubt;
  return noEffect || RELEASED_AS_NO_EFFECT.has(skip) ? undefined : `a call cannot be replayed: ${skip}`;
}

/** Only the first gap matters, since nothing after it is certain. Whatever judges a run asks this, not the fields. */
export function firstGap({ steps, stepsUnknown, gapAfter = steps.length }: Trace): Gap | undefined {
  const after = steps.findIndex((step) => gapReason(step) !== undefined);
  if (stepsUnknown !== undefined && (after < 0 || gapAfter <= after)) {
    return { after: Math.min(gapAfter, steps.length), reason: stepsUnknown, lostSteps: true };
  }
  const step = steps[after];
  const reason = step && gapReason(step);
  return reason === undefined ? undefined : { after, reason, lostSteps: false };
}
