/** A guess of ours must not make a run differ, so one that does is tried under our other guesses. */
import { differencesBetween, OBSERVED_CHANNELS } from "../core/contract/compare-observations.js";
import { GRADED_CHANNELS, type ObservedChannel, observeArchive, observeAttempt } from "../core/contract/observation.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Trace } from "../core/trace/trace.js";
import type { Attempts, ReplayRequest } from "../replay/replay-trace.js";

function differing(trace: Trace, evidence: Evidence, channels: readonly ObservedChannel[]): ObservedChannel[] {
  const sides = [observeArchive(trace), observeAttempt(evidence, trace.steps.length)] as const;
  return channels.filter((channel) => !differencesBetween(...sides, [channel]).next().done);
}

/** Gives `evidence`, with the first other value of an assumed setting under which something archived comes back. */
export async function questionAssumptions(
  runner: Attempts,
  request: ReplayRequest,
  evidence: Evidence,
): Promise<Evidence> {
  const { trace, spec } = request;
  let result = evidence;
  for (const { key, candidates = [] } of (trace.assumptions ?? []).flatMap(({ setting }) => setting ?? [])) {
    const doubted = differing(
      trace,
      evidence,
      spec.gradingSettings?.includes(key) ? GRADED_CHANNELS : OBSERVED_CHANNELS,
    );
    for (const value of doubted.length > 0 ? candidates : []) {
      const tried = await runner.replay({
        ...request,
        trace: { ...trace, settings: { ...trace.settings, [key]: value } },
      });
      // What these tries show is a part of the evidence, so reseeding must make no difference to them either.
      if (!tried.generatorsUntouched) result = { ...result, generatorsUntouched: undefined };
      // A try that did not get there differs in nothing, and yet brings nothing back.
      const wasSeen = (channel: ObservedChannel) =>
        GRADED_CHANNELS.includes(channel) ? tried.verdict !== undefined : tried.ending === "complete";
      const left = differing(trace, tried, doubted);
      const channels = doubted.filter((channel) => wasSeen(channel) && !left.includes(channel));
      if (channels.length > 0) return { ...result, otherwise: { key, value, channels, verdict: tried.verdict } };
    }
  }
  return result;
}
