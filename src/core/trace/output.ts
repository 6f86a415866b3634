import type { Output } from "./trace.js";

/** The only liberties taken with printed text: CRLF becomes LF, and outer white space goes. */
export function normalizeOutput(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}

export function sameOutput(left: string, right: string): boolean {
  return left === right || normalizeOutput(left) === normalizeOutput(right);
}

/** The class of an exception that a framework kept out of the text. Its message may change freely, as nobody saw it. */
export function hiddenExceptionType({ exception }: Pick<Output, "exception">): string | undefined {
  return exception?.split(":", 1)[0];
}

/** A side that states no flag, such as an environment that returns its errors as plain text, agrees with either. */
export function errorFlagsDiffer(left: Pick<Output, "isError">, right: Pick<Output, "isError">): boolean {
  return left.isError !== undefined && right.isError !== undefined && left.isError !== right.isError;
}
