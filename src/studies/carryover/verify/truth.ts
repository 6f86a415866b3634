/** A rule can see that something happened, see that it did not, or be unable to tell. */
export type Truth = "yes" | "no" | "unknown";

export const truthOf = (fact: boolean): Truth => (fact ? "yes" : "no");

export function anyOf(truths: readonly Truth[]): Truth {
  if (truths.includes("yes")) return "yes";
  return truths.includes("unknown") ? "unknown" : "no";
}

export function allOf(truths: readonly Truth[]): Truth {
  if (truths.includes("no")) return "no";
  return truths.includes("unknown") ? "unknown" : "yes";
}
