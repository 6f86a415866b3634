/** The causes that only the shape of a difference suggests. */
import { reduceExceptions } from "../../../core/contract/exceptions.js";
import { canonicalJson } from "../../../core/trace/canonical.js";
import { firstGap } from "../../../core/trace/gap.js";
import { isJsonNumber } from "../../../core/trace/json.js";
import { sameOutput } from "../../../core/trace/output.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import type { TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import type { CauseName } from "../findings.js";
import type { Description } from "./factor.js";

export interface Shape {
  name: CauseName;
  /** The hunks that have this shape, and their description. */
  find(
    trace: Trace,
    difference: TextDifference,
    hunks: Hunk[],
  ): { hunks: Hunk[]; description: Description } | undefined;
}

function decimalValue(text: string): string | undefined {
  const value = tryParseJson(text);
  return isJsonNumber(value) ? canonicalJson(value, "decimal") : undefined;
}

const numberSpelling: Shape = {
  name: "number-spelling",
  find(_, __, all) {
    const hunks = all.filter(({ left, right }) => (decimalValue(left.text) ?? "") === decimalValue(right.text));
    const detail = "The numbers are equal, but spelled differently, as 25 and 25.0 are.";
    const remedy =
      "Use a contract with the check output-json, or keep the archive from tools that rewrite its numbers.";
    return { hunks, description: { detail, remedy } };
  },
};

/** Such as `ValueError`, or a marker on a line of its own. */
const kindOfError = (text: string) => /^[^:\n]{1,60}(?=[:\n])/.exec(reduceExceptions(text))?.[0];

const exceptionText: Shape = {
  name: "exception-text",
  find(_, { expectation, base, text }, hunks) {
    if (expectation.site.check !== "output") return undefined;
    if (sameOutput(reduceExceptions(expectation.expected), reduceExceptions(text))) {
      const detail = "The same exception is shown with other frames, suggestions or library links.";
      return { hunks, description: { detail, remedy: "Use a contract with the check output-exceptions." } };
    }
    const kind = kindOfError(text);
    const failed = base.evidence.steps[expectation.after - 1]?.failed;
    // If a number in the error differs, then the data differs, and not only the wording.
    const isWording = hunks.every(({ left, right }) => !/\d/.test(left.text + right.text));
    if (!failed || !kind || kind !== kindOfError(expectation.expected) || !isWording) return undefined;
    const detail = "The step fails on both sides with the same kind of error, but its message is worded differently.";
    return {
      hunks,
      description: { detail, remedy: "Find the version that worded it so with --versions, or mask it in a contract." },
    };
  },
};

export const incompleteTrace: Shape = {
  name: "incomplete-trace",
  find(trace, _, hunks) {
    // Whatever differs after a gap is unknown, so a difference in a trace with one came earlier and has another cause.
    if (trace.incomplete === undefined || firstGap(trace)) return undefined;
    const remedy = "Leave the run out, or record it again with every call.";
    return { hunks, description: { detail: `The archive lacks a part of the run: ${trace.incomplete}.`, remedy } };
  },
};

/** These are tried in order on the hunks that no experiment explains. */
export const SHAPES: Shape[] = [numberSpelling, exceptionText, incompleteTrace];
