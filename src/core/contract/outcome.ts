export const OUTCOMES = ["match", "difference", "unknown"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** Where two sides part. A side that has nothing there is absent. For `repeatable`, both sides are replays. */
export interface Witness {
  /** From 1; for a state, the number of steps that had run. */
  step?: number;
  /** Such as `orders/3/total`. */
  path?: string;
  archived?: string;
  replayed?: string;
  repetition?: number;
}

export type Unknown = { outcome: "unknown"; kind: UnknownKind; reason: string };
export type CheckResult = { outcome: "match" } | { outcome: "difference"; witness: Witness } | Unknown;

/** No replay can mend `not archived`. The other kinds say what the replay failed to show. */
export type UnknownKind = "not archived" | "not observed" | "censored" | "not run" | "not recovered";

export const MATCH: CheckResult = { outcome: "match" };

export function difference(witness: Witness): CheckResult {
  return { outcome: "difference", witness };
}

export function unknown(kind: UnknownKind, reason: string): Unknown {
  return { outcome: "unknown", kind, reason };
}

/** Three-valued AND: the first difference, else the first unknown, else a match. Stops at a difference. */
export function all(results: Iterable<CheckResult>): CheckResult {
  let open: CheckResult | undefined;
  for (const result of results) {
    if (result.outcome === "difference") return result;
    if (result.outcome === "unknown") open ??= result;
  }
  return open ?? MATCH;
}

/** For several tries at one repetition: any difference stands, and one try that saw everything is enough. */
export function ofTries(results: CheckResult[]): CheckResult {
  const first = (outcome: Outcome) => results.find((result) => result.outcome === outcome);
  return first("difference") ?? first("match") ?? results.at(-1) ?? unknown("not run", "no attempt was made");
}
