/** Bad usage or input. Its message names the place, the cause and the remedy, and is shown without a stack trace. */
export class InputError extends Error {
  override readonly name = "InputError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system error code, such as ENOENT, if there is one. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** The environment needs a sandbox and there is none. The command line adds the command that goes on. */
export class NoSandboxError extends InputError {}

/** The evidence could not be written: no fault of the user's input, nor a bug. */
export class StoreError extends Error {}
