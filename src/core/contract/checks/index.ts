import type { Evidence } from "../../environment/evidence.js";
import type { Trace } from "../../trace/trace.js";
import { located } from "../compare.js";
import type { Masking } from "../masks.js";
import { all, type CheckResult, ofTries } from "../outcome.js";
import type { Check } from "./check.js";
import { decode, delta, requests, state } from "./effects.js";
import { output, outputExceptions, outputJson } from "./outputs.js";
import { repeatable } from "./repeatable.js";
import { tests, verdict } from "./verdicts.js";

/** The checks that compare one attempt with the archive. */
export const ARCHIVE_CHECKS = {
  output,
  "output-exceptions": outputExceptions,
  "output-json": outputJson,
  decode,
  requests,
  delta,
  state,
  verdict,
  tests,
} satisfies Record<string, Check>;

export type CheckName = keyof typeof ARCHIVE_CHECKS | "repeatable";
export const CHECK_NAMES = [...Object.keys(ARCHIVE_CHECKS), "repeatable"] as CheckName[];

/** One check under one control. `repetitions` holds the attempts at each planned repetition, none if it never ran. */
export function runCheck(name: CheckName, trace: Trace, repetitions: Evidence[][], masking: Masking): CheckResult {
  if (name === "repeatable") return repeatable(trace, repetitions, masking);
  const check = ARCHIVE_CHECKS[name];
  function* results() {
    if (repetitions.length === 0) yield ofTries([]);
    for (const [index, tries] of repetitions.entries()) {
      yield located(ofTries(tries.map((evidence) => check(trace, evidence, masking))), { repetition: index + 1 });
    }
  }
  return all(results());
}
