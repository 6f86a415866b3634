import type { Censor } from "../../core/environment/protocol.js";
import { fileURLToPath } from "./builtins.js";

/** Ends the attempt. An environment does the same by throwing any error with such a `censor`. */
export class Fault extends Error {
  constructor(readonly censor: Censor) {
    super(censor.reason);
  }
}

/** A fault that the user must mend in `file`. */
export function setupFault(file: string, problem: string): Fault {
  return new Fault({ ending: "infrastructure", reason: `${file}: ${problem}`, setup: true });
}

const ENDINGS: unknown[] = ["stopped", "resource", "infrastructure"];

/** The censor that a thrown value carries, if it has a well-formed one. */
export function censorOf(thrown: unknown): Censor | undefined {
  const censor = (thrown as { censor?: Censor } | null | undefined)?.censor;
  if (!censor || !ENDINGS.includes(censor.ending) || typeof censor.reason !== "string") return undefined;
  return { ending: censor.ending, reason: censor.reason, ...(censor.setup ? { setup: true } : {}) };
}

/** `Type: message`, for whatever was thrown. */
export function describeThrown(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return `Error: ${String(thrown)}`;
  const { name, message } = thrown as Partial<Error>;
  if (typeof message === "string") return `${typeof name === "string" ? name : "Error"}: ${message}`;
  return `Error: ${process.getBuiltinModule("node:util").inspect(thrown, { depth: null, breakLength: Infinity })}`;
}

const FRAME = /^(?:[ \t]+at (?:[^(\n]* \(|async )?)?((?:file:\/\/)?\/[^\n]*?):(\d+)(?::\d+\)?)?$/gm;
const HOST_FOLDER = fileURLToPath(new URL(".", import.meta.url));

/** The same with the nearest line of the environment's own, for a message to its author. */
export function describeWithPlace(thrown: unknown): string {
  const stack = (thrown as Partial<Error> | null | undefined)?.stack;
  for (const [, name = "", line] of typeof stack === "string" ? stack.matchAll(FRAME) : []) {
    const file = name.startsWith("file:") ? fileURLToPath(name) : name;
    if (!file.startsWith(HOST_FOLDER) && !file.includes("/node_modules/")) {
      return `${describeThrown(thrown)} (at ${file}:${line})`;
    }
  }
  return describeThrown(thrown);
}
