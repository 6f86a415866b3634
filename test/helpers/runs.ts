import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import type { Evidence } from "../../src/core/environment/evidence.js";
import type { Trace } from "../../src/core/trace/trace.js";

/** A trace of calls that printed `outputs`. */
export function traceOf(outputs: string[], more: Partial<Trace> = {}): Trace {
  const steps = outputs.map((text) => ({
    action: { kind: "call" as const, tool: "t", arguments: "{}" },
    output: { text },
  }));
  return { id: "run", source: "runs.jsonl", family: "f", task: "{}", settings: {}, steps, archived: {}, ...more };
}

/** A complete attempt that printed `outputs`. */
export function evidenceOf(outputs: string[], more: Partial<Evidence> = {}): Evidence {
  return {
    conditions: conditionsFor(CONTROLS.N, {}, 1),
    ending: "complete",
    start: {},
    steps: outputs.map((output) => ({ output })),
    snapshots: [{ after: outputs.length }],
    deviations: [],
    seconds: 0,
    ...more,
  };
}

type Call = [tool: string, output: string, args?: object];

/** One line of a chat archive. */
export function chat(id: string, calls: Call[], more: object = {}): object {
  const messages = calls.flatMap(([name, content, args = {}], index) => [
    {
      role: "assistant",
      tool_calls: [{ id: `c${index}`, type: "function", function: { name, arguments: JSON.stringify(args) } }],
    },
    { role: "tool", tool_call_id: `c${index}`, content },
  ]);
  return { id, messages: [{ role: "user", content: "Go." }, ...messages], ...more };
}
