/** Runs a program's arms on one case. */

import type { ArmResult, ContinuationCase, Pair } from "./result.js";
import { actionOf, type Intervention } from "./schema.js";
import { aspectsFrom, compareSides, failedAlike, observePair, sideNames } from "./sides.js";
import { errorOf, type Miss, type Subject, Unfit } from "./subject.js";

async function runPair(subject: Subject, arm: Intervention[], repetition: number): Promise<Pair | Miss> {
  const { continuation } = subject.program;
  const actions = continuation.map(actionOf);
  const both = await observePair(subject, { repetition, arm, actions });
  if ("missing" in both) return both;
  const pair = { repetition, ...compareSides(both, actions) };
  const broken = continuation.findIndex((move, index) => !move.mayFail && failedAlike(both, index));
  const failure = both[0].results[broken];
  if (!failure) return pair;
  // An action that failed on both sides cannot show that they are equal, but a difference still stands.
  if (pair.diverges) {
    return { ...pair, aspects: aspectsFrom((each) => (pair.aspects[each] === "different" ? "different" : "unknown")) };
  }
  return { missing: `action ${broken + 1} fails on both sides: ${errorOf(failure, subject.trace)}`, unfit: true };
}

function summarize(name: string, outcomes: (Pair | Miss)[]): ArmResult {
  const pairs = outcomes.map((outcome, index): Pair => {
    if ("aspects" in outcome) return outcome;
    return { repetition: index + 1, aspects: aspectsFrom(() => "unknown"), missing: outcome.missing };
  });
  const observed = pairs.filter((pair) => pair.missing === undefined);
  const aspects = aspectsFrom((aspect) => {
    const seen = new Set(observed.map((pair) => pair.aspects[aspect]));
    return seen.has("different") ? "different" : seen.has("equal") && seen.size === 1 ? "equal" : "unknown";
  });
  const diverges = observed.length > 0 ? observed.some((pair) => pair.diverges) : undefined;
  return { name, observed: observed.length, attempted: pairs.length, aspects, diverges, pairs };
}

/** Throws Unfit if the first pair of an arm shows that the probe does not apply. A later such pair is missing. */
export async function runContinuation(subject: Subject): Promise<ContinuationCase> {
  const { trace, program, repeat } = subject;
  const arms: ArmResult[] = [];
  for (const arm of program.arms) {
    const first = await runPair(subject, arm.do, 1);
    if ("unfit" in first && first.unfit) throw new Unfit(first.missing);
    const later = Array.from({ length: repeat - 1 }, (_, index) => runPair(subject, arm.do, index + 2));
    arms.push(summarize(arm.name, [first, ...(await Promise.all(later))]));
  }
  return { id: trace.id, restricted: trace.restricted, sides: sideNames(subject), arms };
}
