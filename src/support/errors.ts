/** Bad usage or input. Its message names the place, the cause and the remedy, and is shown without a stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system error code, such as ENOENT, if there is one. */
export function codeOf(error: unknown): string | undefined {
  // Not instanceof: an error from another realm, such as a script's timeout, has a code too.
  const code = typeof error === "object" && error !== null && "code" in error ? error.code : undefined;
  return typeof code === "string" ? code : undefined;
}

/** The environment needs a sandbox and there is none. The command line adds the command that goes on. */
export class NoSandboxError extends InputError {}

/** The evidence could not be written: no fault of the user's input, nor a bug. */
export class StoreError extends Error {}

/** Every attempt failed before it observed anything, for a reason that the message gives. */
export class ReplayError extends Error {}
