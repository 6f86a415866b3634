import type { Evidence } from "../environment/evidence.js";
import type { Trace } from "../trace/trace.js";
import { CHECK_NAMES, type CheckName, runCheck } from "./checks/index.js";
import { stepResults } from "./checks/outputs.js";
import { type Mask, Masking } from "./masks.js";
import { all, type CheckResult, ofTries } from "./outcome.js";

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
}

function faithfulSteps(trace: Trace, repetitions: Evidence[][]): number {
  const counts = repetitions.map((tries) => {
    const byTry = tries.map((evidence) => [...stepResults(trace, evidence, new Masking())]);
    const first = trace.steps.findIndex((_, index) => {
      return ofTries(byTry.flatMap((results) => results[index] ?? [])).outcome !== "match";
    });
    return first < 0 ? trace.steps.length : first;
  });
  return counts.length > 0 ? Math.min(...counts) : 0;
}

/** `repetitions` holds the attempts at each planned repetition, oldest first; none if it never ran. */
export function judge(trace: Trace, repetitions: Evidence[][], contracts: readonly Contract[]): Judgement {
  const unmasked = CHECK_NAMES.map((name) => [name, runCheck(name, trace, repetitions, new Masking())]);
  const checks = Object.fromEntries(unmasked) as Judgement["checks"];
  const judgement: Judgement = {
    checks,
    contracts: {},
    masksFired: {},
    faithfulSteps: faithfulSteps(trace, repetitions),
    completeRepetitions: repetitions.filter((tries) => tries.some(({ ending }) => ending === "complete")).length,
  };
  for (const contract of contracts) {
    const masking = new Masking(contract.masks);
    const results = contract.checks.map((check) => {
      const needsMasks = !masking.isEmpty && checks[check].outcome === "difference";
      return { ...(needsMasks ? runCheck(check, trace, repetitions, masking) : checks[check]), check };
    });
    judgement.contracts[contract.name] = all(results);
    if (!masking.isEmpty) judgement.masksFired[contract.name] = Object.fromEntries(masking.fired);
  }
  return judgement;
}
