/** A log's own timestamps, which control R keeps its clock near. */
import { isJsonNumber, type Json, memberOf, spellingOf } from "../trace/json.js";
import { parseTime } from "../trace/time.js";
import type { Step } from "../trace/trace.js";

/** The years from 2001 to 2100. A number outside them is a counter or an offset, and no time. */
const [EARLIEST_SECONDS, LATEST_SECONDS] = [1e9, 4.1e9];

/** A time in ISO 8601, from that or from an epoch number in any usual unit. Anything else is no stamp. */
export function isoStamp(value: Json | bigint | undefined): string | undefined {
  if (typeof value === "string") return parseTime(value) === undefined ? undefined : value;
  const number = typeof value === "bigint" ? Number(value) : isJsonNumber(value) ? Number(spellingOf(value)) : 0;
  const seconds = [1, 1e3, 1e6, 1e9].map((unit) => number / unit).find((each) => each < LATEST_SECONDS) ?? 0;
  return seconds > EARLIEST_SECONDS ? new Date(seconds * 1000).toISOString() : undefined;
}

/** The stamp of a message or an event, under any of its usual names. */
export function stampOf(record: Json | undefined): string | undefined {
  return ["timestamp", "created_at", "createdAt"].map((name) => isoStamp(memberOf(record, name))).find(Boolean);
}

export function loggedBetween(issued: string | undefined, answered: string | undefined): Pick<Step, "loggedAt"> {
  return issued || answered ? { loggedAt: { ...(issued && { issued }), ...(answered && { answered }) } } : {};
}
