/** A guess of ours must not make a verdict differ, so a run whose verdict does is tried under our other guesses. */
import { differencesBetween } from "../core/contract/compare-observations.js";
import { observeArchive, observeAttempt } from "../core/contract/observation.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Trace } from "../core/trace/trace.js";
import type { Attempts, ReplayRequest } from "../replay/replay-trace.js";

function verdictDiffers(trace: Trace, evidence: Evidence): boolean {
  const sides = [observeArchive(trace), observeAttempt(evidence, trace.steps.length)] as const;
  return !differencesBetween(...sides, ["verdict", "tests"]).next().done;
}

/** Gives `evidence`, with the first other value of an assumed setting under which the archived verdict comes back. */
export async function questionAssumptions(
  runner: Attempts,
  request: ReplayRequest,
  evidence: Evidence,
): Promise<Evidence> {
  const { trace } = request;
  const others = (trace.assumptions ?? []).flatMap(({ setting }) =>
    (setting?.candidates ?? []).map((value) => ({ key: setting?.key ?? "", value })),
  );
  if (others.length === 0 || !verdictDiffers(trace, evidence)) return evidence;
  let result = evidence;
  for (const { key, value } of others) {
    const tried = await runner.replay({
      ...request,
      trace: { ...trace, settings: { ...trace.settings, [key]: value } },
    });
    // What these tries show is a part of the evidence, so reseeding must make no difference to them either.
    if (!tried.generatorsUntouched) result = { ...result, generatorsUntouched: undefined };
    if (tried.verdict && !verdictDiffers(trace, tried))
      return { ...result, otherwise: { key, value, verdict: tried.verdict } };
  }
  return result;
}
