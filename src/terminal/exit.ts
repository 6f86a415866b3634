/** How a command ends: its exit code, and what Ctrl-C does. */

import { tell } from "./output.js";

export const EXIT = { done: 0, difference: 1, badInput: 2, unknown: 3, ourFailure: 4, interrupted: 130 } as const;

/** Makes a command's action from a function that gives the exit code. */
export function exitWith<Args extends unknown[]>(run: (...args: Args) => Promise<number>) {
  return async (...args: Args): Promise<void> => {
    process.exitCode = await run(...args);
  };
}

/** Handles SIGINT and SIGTERM. Returns a function that removes the handler. */
function onInterrupt(handle: () => void): () => void {
  process.on("SIGINT", handle).on("SIGTERM", handle);
  return () => void process.off("SIGINT", handle).off("SIGTERM", handle);
}

/** Ctrl-C calls `process.exit`, so that the exit handlers stop the hosts and write what is pending. */
export function exitOnInterrupt(message?: string): () => void {
  return onInterrupt(() => {
    if (message) tell(message);
    process.exit(EXIT.interrupted);
  });
}

export const RECORDING_KEPT = "Interrupted. What was recorded is kept; add --resume to go on.";

/** The first interruption aborts `signal`. A second one leaves at once, as does one while nothing is `worthKeeping`. */
export function abortOnInterrupt(worthKeeping = () => true): { signal: AbortSignal; release: () => void } {
  const controller = new AbortController();
  const { signal } = controller;
  const release = onInterrupt(() =>
    worthKeeping() && !signal.aborted ? controller.abort() : process.exit(EXIT.interrupted),
  );
  return { signal, release };
}
