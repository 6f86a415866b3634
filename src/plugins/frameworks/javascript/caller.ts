/** What each way of running tools has in common. These modules load in every attempt, so they import little. */

export interface Call {
  tool: string;
  arguments: unknown;
  id: string;
  /** What the tool threw, whatever its framework then made of it. */
  thrown: unknown[];
}

export type Caller = (call: Call, context: unknown) => unknown;

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Ends the attempt, with a fault that the user must mend. */
export function setupFault(file: string, problem: string): Error {
  const reason = `${file}: ${problem}`;
  return Object.assign(new Error(reason), { censor: { ending: "infrastructure", reason, setup: true } });
}

/** Ends the attempt, so that this step and the later ones are unknown. */
export function cannotReplay(call: Call, why: string): Error {
  const reason = `the tool ${call.tool} ${why}; if it changes nothing here, name it with --from-log`;
  return Object.assign(new Error(reason), { censor: { ending: "stopped", reason } });
}

export function describe(thrown: unknown): string {
  return thrown instanceof Error ? `${thrown.name}: ${thrown.message}` : `Error: ${String(thrown)}`;
}
