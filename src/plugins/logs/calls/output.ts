import { type Json, stringifyJson } from "../../../core/trace/json.js";
import type { ArchivedOutput } from "../../../core/trace/trace.js";
import { stringAt } from "./events.js";

export const NO_RESULT = { unknown: "the log has no result for this call" };
export const NOT_CAPTURED = { unknown: "the result was not captured" };
export const TRUNCATED = { unknown: "the result was truncated" };
export const NOT_TEXT = { unknown: "the result holds more than text" };

const TEXT_PARTS = new Set(["text", "input_text", "output_text"]);
const OTHER_PARTS =
  /^((input_)?(image|audio|file)(_url)?|video|document|search_result|resource(_link)?|tool_reference)$/;

/** What Inspect and Claude Code write in place of a long result. */
const HARNESS_CUT =
  /^\s*(The output of your call to \S+ was too long to be displayed|<persisted-output>)|\n\.\.\. \[\d+ (lines|characters) truncated\] \.\.\./;
const WITHHELD = /^(<redacted>|\[redacted\]|__REDACTED__|\[Old tool result content cleared\])$/i;

function textOfPart(part: Json): string | undefined {
  return TEXT_PARTS.has(stringAt(part, "type") ?? "") ? stringAt(part, "text") : undefined;
}

/** The words in a message's content, which is a string or a list of parts. */
export function wordsOf(content: Json | undefined): string {
  if (typeof content === "string") return content;
  return Array.isArray(content) ? content.flatMap((part) => textOfPart(part) ?? []).join("\n") : "";
}

/** A tool's result as a step's output. An empty string is a result; null or nothing is not. */
export function outputOf(content: Json | undefined): ArchivedOutput {
  if (content === undefined || content === null) return NOT_CAPTURED;
  if (Array.isArray(content)) {
    if (content.every((part) => textOfPart(part) !== undefined)) return outputOf(wordsOf(content));
    if (content.some((part) => stringAt(part, "type") === "text" && textOfPart(part) === undefined))
      return NOT_CAPTURED;
    if (content.some((part) => OTHER_PARTS.test(stringAt(part, "type") ?? ""))) return NOT_TEXT;
  }
  if (typeof content !== "string") return { text: stringifyJson(content) };
  if (WITHHELD.test(content)) return NOT_CAPTURED;
  return HARNESS_CUT.test(content) ? TRUNCATED : { text: content };
}
