import { isJsonNumber, isJsonObject, type Json, keysOf, spellingOf } from "../../../core/trace/json.js";
import type { Archived } from "../../../core/trace/trace.js";
import { memberOf } from "../calls/events.js";

/** Partial credit, other numbers and free text are neither a pass nor a failure. */
function passed(value: Json | undefined): boolean | undefined {
  if (typeof value === "boolean") return value;
  const text = isJsonNumber(value) ? spellingOf(value) : value;
  if (typeof text !== "string") return undefined;
  if (/^(C|yes|true|1(\.0*)?)$/i.test(text)) return true;
  return /^(I|N|no|false|0(\.0*)?)$/i.test(text) ? false : undefined;
}

/** A sample succeeded if every score is a pass. Where there are several, each is also a test. */
export function verdictOfScores(scores: Json | undefined): Archived {
  if (!isJsonObject(scores)) return {};
  const values = keysOf(scores).flatMap((scorer) => {
    const value = memberOf(scores, scorer, "value");
    if (!isJsonObject(value)) return [{ name: scorer, value }];
    return keysOf(value).map((key) => ({ name: `${scorer}.${key}`, value: value[key] }));
  });
  const unclear = values.find(({ value }) => passed(value) === undefined);
  if (unclear) return { absent: { verdict: `the score "${unclear.name}" is neither a pass nor a failure` } };
  const tests = values.map(({ name, value }) => ({ name, passed: passed(value) === true }));
  if (tests.length === 0) return {};
  return { verdict: { success: tests.every((test) => test.passed), ...(tests.length > 1 && { tests }) } };
}
