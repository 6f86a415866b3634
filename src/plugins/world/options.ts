/** The world's task and settings. They are checked by hand, since loading zod would outlast most attempts. */

/** This error and the next end the attempt. Any other error of an action is an observation. */
export function capReached(reason: string): Error {
  return Object.assign(new Error(reason), { censor: { ending: "resource", reason } });
}

function setupError(reason: string): Error {
  return Object.assign(new Error(reason), { censor: { ending: "infrastructure", reason, setup: true } });
}

export interface Task {
  /** Chooses the oracle. Without one, there is no verdict. */
  kind?: string;
  instruction: string;
  /** The frozen time of every app and cell, in milliseconds since the epoch. */
  time: number;
  /** What the instruction names, for the oracle. */
  parameters: Record<string, string | number>;
}

export interface Variant {
  resetCodes: "random" | "counter";
  tokens: "drawn" | "unique";
  errorRenderer: "current" | "older";
  /** For each cell. */
  instructionBudget: number;
}

export function readTask(task: Record<string, unknown>): Task {
  const { kind, instruction = "", now = "2024-03-04T09:00:00Z", ...parameters } = task;
  const instant = typeof now === "string" && /(Z|[+-]\d\d:\d\d)$/.test(now) ? Date.parse(now) : Number.NaN;
  if (Number.isNaN(instant)) throw setupError('the task\'s "now" must be like 2024-03-04T09:00:00Z');
  const plain = Object.entries(parameters).filter(
    (entry): entry is [string, string | number] => typeof entry[1] === "string" || typeof entry[1] === "number",
  );
  return {
    kind: kind === undefined ? undefined : String(kind),
    instruction: String(instruction),
    time: instant,
    parameters: Object.fromEntries(plain),
  };
}

export function readVariant(settings: Record<string, unknown>): Variant {
  /** The first value is the default. */
  const choice = <Value extends string>(key: string, ...values: [Value, Value]): Value => {
    const chosen = values.find((value) => value === (settings[key] ?? values[0]));
    if (!chosen) throw setupError(`the setting ${key} must be ${values.join(" or ")}, not ${settings[key]}`);
    return chosen;
  };
  const instructionBudget = Number(settings.instruction_budget ?? 10_000_000);
  if (!Number.isSafeInteger(instructionBudget) || instructionBudget < 1) {
    throw setupError(`the setting instruction_budget must be a positive integer, not ${settings.instruction_budget}`);
  }
  return {
    resetCodes: choice("reset_codes", "random", "counter"),
    tokens: choice("tokens", "drawn", "unique"),
    errorRenderer: choice("error_renderer", "current", "older"),
    instructionBudget,
  };
}
