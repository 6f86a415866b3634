import { CONTROLS, conditionsFor } from "../../core/control.js";
import type { StepResult } from "../../core/environment/protocol.js";
import type { Session } from "../../core/environment/session.js";
import { type JsonObject, type JsonText, stringifyJson } from "../../core/trace/json.js";
import type { Trace } from "../../core/trace/trace.js";
import { actionOf, type Intervention } from "./schema.js";
import { Unfit } from "./subject.js";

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

/** A name alone and an assignment are cells in every language that we host. */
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
