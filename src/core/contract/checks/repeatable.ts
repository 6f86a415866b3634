import type { Evidence } from "../../environment/evidence.js";
import { normalizeOutput, sameOutput } from "../../trace/output.js";
import type { Trace } from "../../trace/trace.js";
import { compareDeltas, compareTables, located } from "../compare.js";
import type { Masking } from "../masks.js";
import { all, type CheckResult, unknown } from "../outcome.js";
import { notSeen } from "./check.js";
import { asText } from "./outputs.js";
import { compareTests, compareVerdicts } from "./verdicts.js";

function* comparisons(first: Evidence, second: Evidence, masking: Masking) {
  for (const [index, step] of first.steps.entries()) {
    const twin = second.steps[index];
    if (!step || !twin || sameOutput(step.output, twin.output)) continue;
    yield located(asText(normalizeOutput(step.output), normalizeOutput(twin.output), masking), { step: index + 1 });
  }
  const twins = new Map(second.snapshots.map((snapshot) => [snapshot.after, snapshot]));
  for (const { after, tables = {}, deltas = {} } of first.snapshots) {
    const twin = twins.get(after);
    if (!twin) continue;
    yield located(compareTables(tables, twin.tables ?? {}, true, masking), { step: after });
    yield compareDeltas(deltas, twin.deltas ?? {}, masking);
  }
  if (first.verdict && second.verdict) {
    yield compareVerdicts(first.verdict, second.verdict);
    yield compareVerdicts(second.verdict, first.verdict);
    yield compareTests(first.verdict.tests, second.verdict.tests);
  } else if (first.verdict || second.verdict) {
    yield unknown("not observed", "only one repetition gave a verdict");
  }
}

/** `repetitions` holds the attempts at each repetition. The witness calls the first complete one `archived`. */
export function repeatable(trace: Trace, repetitions: Evidence[][], masking: Masking): CheckResult {
  const attempts = repetitions.flatMap((tries, index) =>
    tries.map((evidence) => ({ evidence, repetition: index + 1 })),
  );
  const [first, ...others] = attempts.filter(({ evidence }) => evidence.ending === "complete");
  const censored = attempts.filter(({ evidence }) => evidence.ending !== "complete");
  if (!first || others.every(({ repetition }) => repetition === first.repetition)) {
    const last = censored.at(-1);
    return last ? notSeen(last.evidence, "") : unknown("not run", "it takes two complete repetitions");
  }
  const againstFirst = ({ evidence, repetition }: typeof first) =>
    located(all(comparisons(first.evidence, evidence, masking)), { repetition });
  const agreement = all([
    ...others.map(againstFirst),
    // What a censored attempt missed, the complete ones saw; but what it saw otherwise stands.
    ...censored.map(againstFirst).filter(({ outcome }) => outcome === "difference"),
  ]);
  // Doing nothing twice shows nothing about a run whose steps we do not have.
  const ranNothing = first.evidence.steps.every((step) => step === null);
  const lacking = trace.stepsUnknown ?? trace.steps[0]?.skip;
  return ranNothing && lacking !== undefined ? all([agreement, unknown("not archived", lacking)]) : agreement;
}
