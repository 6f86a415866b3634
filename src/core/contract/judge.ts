import type { Evidence } from "../environment/evidence.js";
import type { Recovered } from "../environment/tape.js";
import type { Trace } from "../trace/trace.js";
import { CHECK_NAMES, type CheckName, checksOn, runCheck } from "./checks.js";
import { compareObservations } from "./compare-observations.js";
import { type Mask, Masking } from "./masks.js";
import { observeArchive, observeAttempt } from "./observation.js";
import { all, type CheckResult, MATCH, ofTries } from "./outcome.js";

/** A named conjunction of checks. */
export interface Contract {
  name: string;
  description?: string;
  checks: CheckName[];
  masks?: Mask[];
}

/** One case under one control. */
export interface Judgement {
  /** Without any mask. */
  checks: Record<CheckName, CheckResult>;
  /** By name: the first of its checks that differs, else the first that is unknown, else a match. */
  contracts: Record<string, CheckResult & { check?: CheckName }>;
  /** By contract, then by mask: how often it replaced something. */
  masksFired: Record<string, Record<string, number>>;
  /** The leading steps whose output matched in every repetition. */
  faithfulSteps: number;
  completeRepetitions: number;
  /** Whether the run passes in the replay, if every repetition says the same and no gap is in the way. */
  success?: boolean;
  /** Only under control R. */
  recovered?: Recovered;
}

/** The result of each step's output, over all repetitions. */
export function judgeOutputs(trace: Trace, repetitions: Evidence[][]): CheckResult[] {
  const archive = observeArchive(trace);
  function resultsByStep(evidence: Evidence) {
    const mismatches = compareObservations(archive, observeAttempt(evidence, trace.steps.length), ["output"]);
    return new Map([...mismatches].map(({ step, result }) => [step, result]));
  }
  const judged = (repetitions.length > 0 ? repetitions : [[]]).map((tries) => tries.map(resultsByStep));
  return trace.steps.map((_, index) =>
    all(judged.map((tries) => ofTries(tries.map((results) => results.get(index + 1) ?? MATCH)))),
  );
}

function faithfulSteps(trace: Trace, repetitions: Evidence[][]): number {
  const first = judgeOutputs(trace, repetitions).findIndex(({ outcome }) => outcome !== "match");
  return first < 0 ? trace.steps.length : first;
}

function replayedSuccess(trace: Trace, repetitions: Evidence[][]): boolean | undefined {
  const success = repetitions.flat().find(({ verdict }) => verdict)?.verdict?.success;
  const dependsOnGuess = repetitions
    .flat()
    .some(({ otherwise }) => otherwise?.verdict && otherwise.verdict.success !== success);
  if (success === undefined || dependsOnGuess) return undefined;
  const { outcome } = runCheck("verdict", { ...trace, archived: { verdict: { success } } }, repetitions, new Masking());
  return outcome === "match" ? success : undefined;
}

/** Of two differences at one step, the one that is earlier in this list says more. The looser output checks add nothing. */
const MOST_TELLING: CheckName[] = [
  "patch",
  "output",
  "state",
  "exit-codes",
  "delta",
  "decode",
  "verdict",
  "tests",
  "requests",
];

/** Where a replay first parted from the archive, or else from itself. `witnessOf` gives a differing check's witness. */
export function firstWitness<Found extends { step?: number }>(witnessOf: (check: CheckName) => Found | undefined) {
  const [patch, ...others] = MOST_TELLING.map(witnessOf);
  // Nearly every coding run has an output that differs, and few have such a patch.
  if (patch) return patch;
  const stepOf = (found: Found) => found.step ?? Number.MAX_SAFE_INTEGER;
  const [earliest] = others.filter((found) => found !== undefined).sort((left, right) => stepOf(left) - stepOf(right));
  return earliest ?? witnessOf("repeatable");
}

/** `repetitions` holds the attempts at each planned repetition, oldest first; none if it never ran. */
export function judge(trace: Trace, repetitions: Evidence[][], contracts: readonly Contract[]): Judgement {
  const run = checksOn(trace, repetitions);
  const unmasked = CHECK_NAMES.map((name) => [name, run(name, new Masking())]);
  const checks = Object.fromEntries(unmasked) as Judgement["checks"];
  const recovery = repetitions.flat().findLast((evidence) => evidence.recovery)?.recovery;
  const judgement: Judgement = {
    checks,
    contracts: {},
    masksFired: {},
    faithfulSteps: checks.output.outcome === "match" ? trace.steps.length : faithfulSteps(trace, repetitions),
    completeRepetitions: repetitions.filter((tries) => tries.some(({ ending }) => ending === "complete")).length,
    success: replayedSuccess(trace, repetitions),
    ...(recovery && { recovered: { values: recovery.values, renamed: recovery.ids.length } }),
  };
  for (const contract of contracts) {
    const masking = new Masking(contract.masks);
    const results = contract.checks.map((check) => {
      const needsMasks = !masking.isEmpty && checks[check].outcome === "difference";
      return { ...(needsMasks ? run(check, masking) : checks[check]), check };
    });
    judgement.contracts[contract.name] = all(results);
    if (!masking.isEmpty) judgement.masksFired[contract.name] = Object.fromEntries(masking.fired);
  }
  return judgement;
}
