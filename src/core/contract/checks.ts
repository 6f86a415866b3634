/** The checks. Each is the comparison of two observations in one channel, taken over every attempt. */
import type { Evidence } from "../environment/evidence.js";
import { firstGap } from "../trace/gap.js";
import type { Trace } from "../trace/trace.js";
import { located, type OutputRule } from "./compare.js";
import { compareObservations, differencesBetween, type Mismatch } from "./compare-observations.js";
import type { Masking } from "./masks.js";
import {
  GRADED_CHANNELS,
  notSeen,
  type Observation,
  type ObservedChannel,
  observeArchive,
  observeAttempt,
  observeRepetition,
} from "./observation.js";
import { all, type CheckResult, ofTries, unknown } from "./outcome.js";

/** The checks that compare one attempt with the archive. */
const ARCHIVE_CHECKS = {
  output: ["output", "text"],
  "output-exceptions": ["output", "exceptions"],
  "output-json": ["output", "json"],
  decode: ["decode"],
  requests: ["requests"],
  delta: ["delta"],
  state: ["state"],
  verdict: ["verdict"],
  tests: ["tests"],
  patch: ["patch"],
  "exit-codes": ["exit-codes"],
} satisfies Record<string, [ObservedChannel, OutputRule?]>;

export type CheckName = keyof typeof ARCHIVE_CHECKS | "repeatable";
export const CHECK_NAMES = [...Object.keys(ARCHIVE_CHECKS), "repeatable"] as CheckName[];

/** These concern only runs of shell commands, so reports on other runs do not mention them. */
export const CODING_CHECKS: readonly CheckName[] = ["patch", "exit-codes"];

function* resultsOf(mismatches: Iterable<Mismatch>): Generator<CheckResult> {
  for (const { result } of mismatches) yield result;
}

/** One check under one control. `repetitions` holds the attempts at each planned repetition, none if it never ran. */
export function runCheck(name: CheckName, trace: Trace, repetitions: Evidence[][], masking: Masking): CheckResult {
  return checksOn(trace, repetitions)(name, masking);
}

/** For several checks of one control, which then share their observations. */
export function checksOn(trace: Trace, repetitions: Evidence[][]): (name: CheckName, masking: Masking) => CheckResult {
  const archive = observeArchive(trace);
  const observed = repetitions.map((tries) =>
    tries.map((evidence) => ({ otherwise: evidence.otherwise, attempt: observeAttempt(evidence, trace.steps.length) })),
  );
  return (name, masking) =>
    name === "repeatable" ? repeatable(trace, repetitions, masking) : againstArchive(name, archive, observed, masking);
}

interface Observed extends Pick<Evidence, "otherwise"> {
  attempt: Observation;
}

function againstArchive(
  name: keyof typeof ARCHIVE_CHECKS,
  archive: Observation,
  repetitions: Observed[][],
  masking: Masking,
): CheckResult {
  const [channel, outputs] = ARCHIVE_CHECKS[name];
  function check({ attempt, otherwise }: Observed) {
    const result = all(resultsOf(compareObservations(archive, attempt, [channel], { masking, outputs })));
    if (result.outcome !== "difference" || !otherwise) return result;
    if (!(otherwise.channels ?? GRADED_CHANNELS).includes(channel)) return result;
    const declaration = `${otherwise.key}=${otherwise.value}`;
    return unknown(
      "not archived",
      `${otherwise.key} was assumed, and the ${channel === "verdict" ? "verdict" : "archived value"} comes back with --set ${declaration}`,
    );
  }
  function* results() {
    if (repetitions.length === 0) yield ofTries([]);
    for (const [index, tries] of repetitions.entries()) {
      yield located(ofTries(tries.map(check)), { repetition: index + 1 });
    }
  }
  return all(results());
}

/** Compares whatever both repetitions ran. An output is the best witness, so all outputs come before any state. */
function* betweenRepetitions(first: Observation, second: Observation, masking: Masking): Generator<CheckResult> {
  yield* resultsOf(differencesBetween(first, second, ["output"], { masking }));
  yield* resultsOf(differencesBetween(first, second, ["state", "delta"], { masking }));
  yield* resultsOf(differencesBetween(first, second, ["exit-codes"]));
  const gap = first.gap ?? second.gap;
  if (gap) yield unknown("not observed", gap.reason);
  if (first.verdict && second.verdict) {
    yield* resultsOf(compareObservations(first, second, ["verdict", "tests"]));
    yield* resultsOf(compareObservations(second, first, ["verdict"]));
  } else if (first.verdict || second.verdict) {
    yield unknown("not observed", "only one repetition gave a verdict");
  }
}

/** The witness calls the first complete attempt `archived`. */
function repeatable(trace: Trace, repetitions: Evidence[][], masking: Masking): CheckResult {
  const attempts = repetitions.flatMap((tries, index) =>
    tries.map((evidence) => ({ evidence, repetition: index + 1 })),
  );
  const [first, ...others] = attempts.filter(({ evidence }) => evidence.ending === "complete");
  const censored = attempts.filter(({ evidence }) => evidence.ending !== "complete");
  if (!first || others.every(({ repetition }) => repetition === first.repetition)) {
    const last = censored.at(-1);
    return last ? notSeen(last.evidence, "") : unknown("not run", "it takes two complete repetitions");
  }
  const { length } = trace.steps;
  const expected = observeRepetition(first.evidence, length);
  const againstFirst = ({ evidence, repetition }: typeof first) =>
    located(all(betweenRepetitions(expected, observeRepetition(evidence, length), masking)), { repetition });
  const agreement = all([
    ...others.map(againstFirst),
    // The complete attempts cover what a censored one missed, but a difference that it saw still stands.
    ...censored.map(againstFirst).filter(({ outcome }) => outcome === "difference"),
  ]);
  // Doing nothing twice shows nothing about a run whose steps we do not have.
  const ranNothing = first.evidence.steps.every((step) => step === null);
  const lacking = trace.steps[0]?.skip ?? firstGap(trace)?.reason;
  return ranNothing && lacking !== undefined ? all([agreement, unknown("not archived", lacking)]) : agreement;
}
