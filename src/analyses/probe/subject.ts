import { type Contract, judge } from "../../core/contract/judge.js";
import { type Control, conditionsFor } from "../../core/control.js";
import type { Evidence } from "../../core/environment/evidence.js";
import { Censored, type Session } from "../../core/environment/session.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import type { Trace } from "../../core/trace/trace.js";
import { restoreTrace } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import type { Program } from "./schema.js";

/** A case that the audit admitted, with all that is needed to probe it. */
export interface Subject {
  trace: Trace;
  spec: EnvironmentSpec;
  program: Program;
  contract: Contract;
  /** One for each side; for an export probe, each control to export under. */
  controls: Control[];
  runner: Runner;
  repeat: number;
}

/** The probe does not fit this case, or the case does not qualify. */
export class Unfit extends Error {}

/** Why something was not observed. With `unfit`, trying again would be of no use. */
export interface Miss {
  missing: string;
  unfit: boolean;
}

export function missOf(error: unknown): Miss {
  if (error instanceof Unfit) return { missing: error.message, unfit: true };
  if (!(error instanceof Censored)) throw error;
  const { ending, reason, setup = false } = error.censor;
  return { missing: setup ? reason : `censored (${ending}): ${reason}`, unfit: setup };
}

/** Restores the case to the program's step, in a job of its own, and ends the session after `work`. */
export function whenRestored<Result>(
  { runner, trace, spec, program }: Subject,
  control: Control,
  repetition: number,
  work: (session: Session, evidence: Evidence) => Promise<Result>,
): Promise<Result> {
  const at = program.at === "end" ? trace.steps.length : program.at;
  return runner.schedule(async () => {
    const conditions = conditionsFor(control, trace.settings, repetition);
    const { session, evidence } = await restoreTrace(runner, { spec, conditions, repetition }, trace, at);
    return work(session, evidence).finally(() => session.end());
  });
}

/** The audit vouches only for its own attempts, so each restoration is checked too, as far as it goes. */
export function requireFaithful({ trace, contract }: Subject, evidence: Evidence, side: string): void {
  const result = judge(trace, [[evidence]], [contract]).contracts[contract.name];
  if (result?.outcome === "difference") {
    throw new Unfit(`restored as ${side}, it no longer meets ${contract.name} (${result.check} differs)`);
  }
}
