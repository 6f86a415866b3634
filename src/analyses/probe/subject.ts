/** A case under a probe: restoring it to a step, and intervening there. */
import { inputsUnder } from "../../audit/recover-case.js";
import { type Contract, judge } from "../../core/contract/judge.js";
import { CONTROLS, type Control, conditionsFor } from "../../core/control.js";
import type { Evidence } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import { Censored, type Session } from "../../core/environment/session.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import { type JsonObject, type JsonText, stringifyJson } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import { restoreTrace } from "../../replay/replay-trace.js";
import type { Runner } from "../../replay/runner.js";
import { actionOf, type Intervention, type Program } from "./schema.js";

/** A case that the audit admitted, with all that is needed to probe it. */
export interface Subject extends StoredCase {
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
  { runner, trace, attempts, spec, program }: Subject,
  control: Control,
  repetition: number,
  work: (session: Session, evidence: Evidence) => Promise<Result>,
): Promise<Result> {
  const at = program.at === "end" ? trace.steps.length : program.at;
  return runner.schedule(async () => {
    const inputs = inputsUnder(control, { trace, attempts }, repetition);
    const { session, evidence } = await restoreTrace(runner, { spec, ...inputs }, trace, at);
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

/** Calls the environment's `invoke`, or throws Unfit with the reason why it has no answer. */
export async function invoke(session: Session, name: string, values: JsonObject = {}): Promise<JsonText> {
  if (!session.methods.includes("invoke")) throw new Unfit(`the environment has no invoke(), so no "${name}"`);
  const { value, unknown } = await session.invoke(name, stringifyJson(values));
  if (value === undefined) throw new Unfit(unknown ?? `the environment gave nothing for "${name}"`);
  return value;
}

/** The line of a failed action's output that says most, unless the trace's text may not be shown. */
export function errorOf({ output }: StepResult, trace: Trace): string {
  if (trace.restricted) return "its text is withheld";
  const lines = output.trim().split("\n");
  return (lines.findLast((line) => /^\S*(Error|Exception)\b/.test(line)) ?? lines.join(" ")).slice(0, 200);
}

/** Runs `name` and `name = value` as cells, which are valid code in every language that we host. */
async function bind(session: Session, name: string, { to, value = null }: Intervention, trace: Trace): Promise<void> {
  if (!session.methods.includes("execute"))
    throw new Unfit(`the environment runs no cells, so has no variable ${name}`);
  const cell = (code: string) => session.step({ kind: "cell", code });
  for (const variable of to ? [name, to] : [name]) {
    if ((await cell(variable)).failed) throw new Unfit(`the run has no variable "${variable}"`);
  }
  const result = await cell(`${name} = ${to ?? stringifyJson(value)}`);
  if (result.failed) throw new Unfit(`"${name}" cannot be bound: ${errorOf(result, trace)}`);
}

/** Applies them in order. Throws Unfit at one that does not take effect. */
export async function intervene(session: Session, interventions: Intervention[], trace: Trace): Promise<void> {
  for (const each of interventions) {
    if (each.seed !== undefined) await session.set({ seed: each.seed });
    else if (each.entropy !== undefined) await session.set({ entropySeed: each.entropy });
    else if (each.clock !== undefined) {
      const { clock } = conditionsFor({ ...CONTROLS.H, clock: each.clock }, trace.settings, 1);
      await session.set({ clock: [clock ?? 0] });
    } else if (each.bind !== undefined) await bind(session, each.bind, each, trace);
    else if (each.invoke !== undefined) await invoke(session, each.invoke, each.arguments);
    else {
      const result = await session.step(actionOf(each));
      if (result.failed) throw new Unfit(`the intervention ${each.tool ?? "cell"} failed: ${errorOf(result, trace)}`);
    }
  }
}
