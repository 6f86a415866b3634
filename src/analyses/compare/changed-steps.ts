/** Compares what two audits' replays printed, which also covers the steps that match their archive in neither. */
import { isDeepStrictEqual } from "node:util";
import { differencesBetween } from "../../core/contract/compare-observations.js";
import { Masking } from "../../core/contract/masks.js";
import { observeAttempt } from "../../core/contract/observation.js";
import { type Evidence, readFreeInput } from "../../core/environment/evidence.js";
import type { StoredCase } from "../../core/store/stored-audit.js";

/** A date, a time of day, a UUID, or a hexadecimal id or timestamp of eight digits or more. */
const TIMES_AND_IDS = [
  /\d{4}-\d\d-\d\d/,
  /\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?/,
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/,
  /[\da-f]{8,64}(?:\.\d{1,9})?/,
];
const MASKS = [{ name: "times and ids", pattern: TIMES_AND_IDS.map(({ source }) => source).join("|") }];

/** The number of the first step that may print what such a read gave. An MCP server reports no reads, so all may. */
function firstStepAfterFreeInput(evidence: Evidence): number {
  if (evidence.start?.rng === undefined || readFreeInput(evidence, evidence.start)) return 1;
  const index = evidence.steps.findIndex((step) => readFreeInput(evidence, step));
  return index < 0 ? Number.POSITIVE_INFINITY : index + 2;
}

function stepsThatDiffer(expected: Evidence, others: Evidence[], length: number, masking?: Masking): Set<number> {
  const observed = observeAttempt(expected, length);
  const differences = others.flatMap((other) => [
    ...differencesBetween(observed, observeAttempt(other, length), ["output"], { masking }),
  ]);
  return new Set(differences.flatMap(({ step }) => step ?? []));
}

/** The steps that printed one steady output in the first audit, and print another in the second. */
export function changedSteps(before: StoredCase, after: StoredCase, control: string): number[] {
  const under = ({ attempts }: StoredCase) =>
    attempts.flatMap((attempt) => (attempt.control === control ? attempt.evidence : []));
  const earlier = under(before).sort((left, right) => right.steps.length - left.steps.length);
  const [longest, ...repetitions] = earlier;
  // Each audit fits a tape of its own, so under R the two replays had other inputs.
  if (!longest || [...earlier, ...under(after)].some(({ recovery }) => recovery)) return [];

  // If the archive itself was edited, the two replays have the same inputs only up to the first edited call.
  const { steps } = before.trace;
  const edited = steps.findIndex(({ action }, at) => !isDeepStrictEqual(action, after.trace.steps[at]?.action));
  const length = edited < 0 ? steps.length : edited;

  const varied = stepsThatDiffer(longest, repetitions, length);
  const changed = [...stepsThatDiffer(longest, under(after), length)].filter(
    (step) => !varied.has(step) && !earlier.some((evidence) => readFreeInput(evidence, evidence.steps[step - 1])),
  );
  if (changed.length === 0) return [];

  // A time that one step stores and a later one prints can be the same in two repetitions that ran within a second.
  const firstInDoubt = Math.min(...earlier.map(firstStepAfterFreeInput));
  const beyondTimesAndIds = stepsThatDiffer(longest, under(after), length, new Masking(MASKS));
  return changed.filter((step) => step < firstInDoubt || beyondTimesAndIds.has(step)).sort((a, b) => a - b);
}
