import { type Control, conditionsFor } from "../../core/control.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { Session } from "../../core/environment/session.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import type { Trace } from "../../core/trace/trace.js";
import { runTasks, stepTasks } from "../../replay/replay-trace.js";
import { emptyEvidence, type Runner } from "../../replay/runner.js";

export interface Restoration {
  trace: Trace;
  spec: EnvironmentSpec;
  control: Control;
  repetition: number;
  /** How many steps to run. */
  at: number;
}

/** A live session after the first steps of a trace, and what those showed. End the session. May throw Censored. */
export async function restore(
  runner: Runner,
  { trace, spec, control, repetition, at }: Restoration,
): Promise<{ session: Session; evidence: Evidence }> {
  const conditions = conditionsFor(control, trace.settings, repetition);
  const session = await runner.session({ spec, task: trace.task, settings: trace.settings, conditions, repetition });
  const evidence = emptyEvidence(conditions);
  try {
    await runTasks(stepTasks(session, trace, evidence, { upTo: at }));
    return { session, evidence };
  } catch (error) {
    await session.end();
    throw error;
  }
}
