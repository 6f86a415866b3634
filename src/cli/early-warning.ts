import { runCheck } from "../core/contract/checks.js";
import { firstWitness } from "../core/contract/judge.js";
import { Masking } from "../core/contract/masks.js";
import type { Witness } from "../core/contract/outcome.js";
import { readFreeInput } from "../core/environment/evidence.js";
import type { StoredCase } from "../core/store/stored-audit.js";
import type { Disclosure } from "../report/text/redactor.js";
import { describeWitness } from "./witness-text.js";

const CASES_TO_WATCH = 40;
const LEAST_EARLY = 5;
const LEAST_SHARE = 0.3;

function differenceAtStart({ trace, attempts }: StoredCase): Witness | undefined {
  // Where ids or times may be the reason, only the attempt under R says whether they are.
  const judged = (attempts.find(({ evidence }) => evidence.recovery) ?? attempts[0])?.evidence;
  if (!judged || [judged.start, judged.steps[0]].some((usage) => readFreeInput(judged, usage))) return undefined;
  const evidence = [judged];
  const witness = firstWitness((check) => {
    const result =
      check === "output" || check === "state" ? runCheck(check, trace, [evidence], new Masking()) : undefined;
    return result?.outcome === "difference" ? result.witness : undefined;
  });
  return witness?.step !== undefined && witness.step <= 1 ? witness : undefined;
}

/** Watches the first cases, and gives a warning, once, if many differ from their very start. */
export function earlyWarning(disclosure?: Disclosure): (finished: StoredCase) => string | undefined {
  let seen = 0;
  let early = 0;
  return (finished) => {
    const witness = ++seen <= CASES_TO_WATCH ? differenceAtStart(finished) : undefined;
    if (!witness || ++early < LEAST_EARLY || early / seen < LEAST_SHARE) return undefined;
    const warning = [
      `Warning: ${early} of the first ${seen} runs differ before or at their first step.`,
      "The release or the starting state is probably wrong: see --runtime and --set.",
      `For example, ${finished.trace.id} ${describeWitness(witness, finished.trace, disclosure)}`,
    ];
    seen = CASES_TO_WATCH;
    return warning.join("\n");
  };
}
