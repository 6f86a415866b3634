/** The only liberties taken with printed text: CRLF becomes LF, and outer white space goes. */
export function normalizeOutput(text: string): string {
  return text.replaceAll("\r\n", "\n").trim();
}

export function sameOutput(left: string, right: string): boolean {
  return left === right || normalizeOutput(left) === normalizeOutput(right);
}
