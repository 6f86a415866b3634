/** Control R for one run: the search for its tape, and the attempts that count. */
import { type Control, conditionsFor } from "../core/control.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { StoredCase } from "../core/store/stored-audit.js";
import type { Fit } from "../recover/recover.js";
import { hasHashSeed } from "../replay/javascript/spec.js";
import { limitsFor } from "../replay/limits.js";
import type { Attempts, ReplayRequest } from "../replay/replay-trace.js";
import { InputError } from "../support/errors.js";

export type RecoverRequest = Pick<ReplayRequest, "spec" | "trace" | "limits">;

/** None of the search's attempts counts, and none is stored. */
export async function recoverRun(runner: Pick<Attempts, "replay">, request: RecoverRequest): Promise<Fit> {
  // Most audits search nothing, and need not load the solvers.
  const { recover } = await import("../recover/recover.js");
  const { spec, trace, limits } = request;
  const options = { stepTimeout: limitsFor(spec, limits).stepTimeout, hasHashSeed: hasHashSeed(spec) };
  return recover(
    trace,
    (conditions, renaming) => runner.replay({ ...request, conditions, renaming, repetition: 1 }),
    options,
  );
}

/** One attempt from the finished tape. The tape says what was drawn, so the draws are not kept again. */
export async function replayRecovered(
  runner: Pick<Attempts, "replay">,
  request: Omit<ReplayRequest, "conditions">,
  { conditions, recovery }: Fit,
): Promise<Evidence> {
  const { start, steps, ...rest } = await runner.replay({ ...request, conditions, renaming: { ids: recovery.ids } });
  return {
    ...rest,
    start: start && { reads: start.reads, rng: start.rng },
    steps: steps.map((step) => step && { ...step, draws: undefined }),
    recovery,
  };
}

/** The tape of an attempt that was made under R. */
export function recoveredIn({ conditions, recovery }: Evidence): Fit | undefined {
  return recovery && conditions.tape && { conditions, recovery };
}

/** The inputs with which a stored case runs again under a control. Under R they are those of its stored attempt. */
export function inputsUnder(control: Control, { trace, attempts }: StoredCase, repetition: number) {
  const evidence = control.recovers ? attempts.findLast((each) => each.control === control.name)?.evidence : undefined;
  if (control.recovers && !evidence)
    throw new InputError(`${trace.id} was not replayed under R. Audit it with --resume.`);
  const conditions = evidence?.conditions ?? conditionsFor(control, trace.settings, repetition);
  return { conditions, repetition, renaming: evidence?.recovery && { ids: evidence.recovery.ids } };
}
