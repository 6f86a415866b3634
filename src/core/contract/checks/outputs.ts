import type { Evidence } from "../../environment/evidence.js";
import { normalizeOutput, sameOutput } from "../../trace/output.js";
import { tryParseJson } from "../../trace/parse-json.js";
import type { Trace } from "../../trace/trace.js";
import { compareValues, located } from "../compare.js";
import { reduceExceptions } from "../exceptions.js";
import type { Masking } from "../masks.js";
import { all, type CheckResult, difference, MATCH, unknown } from "../outcome.js";
import { type Check, endUnknown, notSeen } from "./check.js";

/** Given two normalized texts that are not the same. */
type Comparison = (archived: string, replayed: string, masking: Masking) => CheckResult;

export const asText: Comparison = (archived, replayed, masking) =>
  masking.text(archived) === masking.text(replayed) ? MATCH : difference({ archived, replayed });

const asExceptions: Comparison = (archived, replayed, masking) =>
  sameOutput(masking.text(reduceExceptions(archived)), masking.text(reduceExceptions(replayed)))
    ? MATCH
    : difference({ archived, replayed });

const asJson: Comparison = (archived, replayed, masking) => {
  const [left, right] = [tryParseJson(archived), tryParseJson(replayed)];
  if (left === undefined || right === undefined) return asText(archived, replayed, masking);
  return compareValues(left, right, masking, { rule: "decimal" });
};

/** The result of each step in turn. */
export function* stepResults(trace: Trace, evidence: Evidence, masking: Masking, compare: Comparison = asText) {
  for (const [index, { output, skip }] of trace.steps.entries()) {
    const result = evidence.steps[index];
    if (skip !== undefined) yield unknown("not archived", skip);
    else if ("unknown" in output) yield unknown("not archived", output.unknown);
    else if (!result) yield notSeen(evidence, "the step was not run");
    else if (sameOutput(output.text, result.output)) yield MATCH;
    else {
      const [archived, replayed] = [normalizeOutput(output.text), normalizeOutput(result.output)];
      yield located(compare(archived, replayed, masking), { step: index + 1 });
    }
  }
}

function outputCheck(compare: Comparison): Check {
  return (trace, evidence, masking) =>
    all([
      (trace.stepsUnknown !== undefined && endUnknown(trace)) || MATCH,
      all(stepResults(trace, evidence, masking, compare)),
      // Even a run without calls matches only if its environment could be built.
      evidence.start ? MATCH : notSeen(evidence, "the environment was not constructed"),
    ]);
}

export const output = outputCheck(asText);
export const outputExceptions = outputCheck(asExceptions);
export const outputJson = outputCheck(asJson);
