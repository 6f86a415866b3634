import { InputError, messageOf, NoSandboxError, StoreError } from "../support/errors.js";
import { printable, shellCommand, withoutPassword } from "../support/text.js";
import { EXIT } from "./exit-codes.js";

/** Prints what went wrong, without a stack trace, and gives the exit code. */
export function reportFailure(error: unknown, args: string[]): number {
  const lines = [`samerun: ${messageOf(error)}`];
  if (error instanceof NoSandboxError)
    lines.push(`  ${shellCommand(["samerun", ...args.map(withoutPassword), "--no-sandbox"])}`);
  if (!(error instanceof InputError || error instanceof StoreError)) {
    const stack = process.env.SAMERUN_DEBUG && error instanceof Error ? error.stack : undefined;
    lines.push(stack ?? "This is a fault in samerun. SAMERUN_DEBUG=1 shows where it happened.");
  }
  process.stderr.write(`${printable(lines.join("\n"))}\n`);
  return error instanceof InputError ? EXIT.badInput : EXIT.ourFailure;
}
