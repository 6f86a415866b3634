/** The causes that only the shape of a difference suggests. */
import type { CheckName } from "../../../core/contract/checks.js";
import { isLoggedWithoutType, reduceExceptions } from "../../../core/contract/exceptions.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { canonicalJson } from "../../../core/trace/canonical.js";
import { firstGap } from "../../../core/trace/gap.js";
import { isJsonNumber } from "../../../core/trace/json.js";
import { sameOutput } from "../../../core/trace/output.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import type { TextDifference } from "../compare/difference.js";
import { type Hunk, wordsOf } from "../compare/hunks.js";
import type { CauseName } from "../findings.js";
import type { Description } from "./factor.js";

/** What a shape may know of a case besides its texts. */
export interface Subject {
  trace: Trace;
  spec: EnvironmentSpec;
  usesInSource(pattern: RegExp): boolean;
  /** The hunks in question change from one replay to the next, with everything pinned. */
  varies: boolean;
  /** The command that admits runs by this check alone, if this one matches by it. */
  admitBy(check: CheckName): string | undefined;
}

export interface Shape {
  name: CauseName;
  /** The hunks that have this shape, and their description. */
  find(
    subject: Subject,
    difference: TextDifference,
    hunks: Hunk[],
  ): { hunks: Hunk[]; description: Description } | undefined;
}

/** A looser check is recommended only for a run that was seen to match by it. */
function looserCheck({ admitBy }: Subject, check: CheckName, otherwise: string): string {
  const command = admitBy(check);
  return command ? `The run matches by the check ${check}: ${command}` : otherwise;
}

function decimalValue(text: string): string | undefined {
  const value = tryParseJson(text);
  return isJsonNumber(value) ? canonicalJson(value, "decimal") : undefined;
}

const numberSpelling: Shape = {
  name: "number-spelling",
  find(subject, _, all) {
    const hunks = all.filter(({ left, right }) => (decimalValue(left.text) ?? "") === decimalValue(right.text));
    const detail = "The numbers are equal, but spelled differently, as 25 and 25.0 are.";
    const otherwise =
      "See whether the code converts the number otherwise now, or a program rewrote the archive. If it does not matter, mask it in a contract.";
    return { hunks, description: { detail, remedy: looserCheck(subject, "output-json", otherwise) } };
  },
};

const jsonSpelling: Shape = {
  name: "json-spelling",
  find(subject, { expectation, text }, hunks) {
    const [left, right] = [expectation.expected, text].map(tryParseJson);
    if (expectation.site.check !== "output" || left === undefined || right === undefined) return undefined;
    if (canonicalJson(left, "decimal") !== canonicalJson(right, "decimal")) return undefined;
    const detail = "Both sides are the same JSON value, written with other spaces, escapes or order of keys.";
    const otherwise = "Have the environment return the text as the harness wrote it.";
    return { hunks, description: { detail, remedy: looserCheck(subject, "output-json", otherwise) } };
  },
};

/** Such as `ValueError`, or a marker on a line of its own. */
const kindOfError = (text: string) => /^[^:\n]{1,60}(?=[:\n])/.exec(reduceExceptions(text))?.[0];

/** Two errors of one kind are often unrelated. They count as one only if a few plain words of many have changed. */
function isRewording({ expectation: { expected }, text }: TextDifference, hunks: Hunk[], kind: string): boolean {
  const count = (words: string) => wordsOf(words).length;
  const changed = (side: keyof Hunk) => count(hunks.map((hunk) => hunk[side].text).join(" "));
  const kept = count(expected) - count(kind) - changed("left");
  // A number or a quoted name is data.
  const isData = ({ left, right }: Hunk) =>
    /[\d_'"`]/.test(left.text + right.text) || /['"`]/.test(text[right.start - 1] ?? "");
  return kept >= 4 && kept >= 2 * Math.max(changed("left"), changed("right")) && !hunks.some(isData);
}

const exceptionText: Shape = {
  name: "exception-text",
  find(subject, difference, hunks) {
    const { expectation, base, text } = difference;
    if (expectation.site.check !== "output") return undefined;
    const otherwise = "Find the version that worded it so with --versions, or mask it in a contract.";
    if (sameOutput(reduceExceptions(expectation.expected), reduceExceptions(text))) {
      const detail = "The same exception is shown with other frames, suggestions or library links.";
      return { hunks, description: { detail, remedy: looserCheck(subject, "output-exceptions", otherwise) } };
    }
    const kind = kindOfError(text);
    const failed = base.evidence.steps[expectation.after - 1]?.failed;
    if (failed && isLoggedWithoutType(expectation.expected, text)) {
      const detail = "The log has the same message without the exception's type, as a harness may write it.";
      return {
        hunks,
        description: { detail, remedy: "Catch the exception in your environment, and return the harness's text." },
      };
    }
    if (!failed || !kind || kind !== kindOfError(expectation.expected) || !isRewording(difference, hunks, kind))
      return undefined;
    const detail = "The step fails on both sides with the same kind of error, and a few words of its message differ.";
    return { hunks, description: { detail, remedy: otherwise } };
  },
};

export const incompleteTrace: Shape = {
  name: "incomplete-trace",
  find({ trace }, _, hunks) {
    // Whatever differs after a gap is unknown, so a difference in a trace with one came earlier and has another cause.
    if (trace.incomplete === undefined || firstGap(trace)) return undefined;
    const remedy = "Leave the run out, or record it again with every call.";
    return { hunks, description: { detail: `The archive lacks a part of the run: ${trace.incomplete}.`, remedy } };
  },
};

/** These are tried in order on the hunks that no experiment explains. */
export const SHAPES: Shape[] = [numberSpelling, jsonSpelling, exceptionText, incompleteTrace];
