/** What one span says of a tool call, in the GenAI conventions or one of their dialects. */
import {
  type ArchivedOutput,
  isJsonObject,
  type Json,
  keysOf,
  listAt,
  mcpResultText,
  outputOf,
  stringAt,
  stringifyJson,
  tryParseJson,
  UNKNOWN_OUTPUT,
} from "../../../plugin.js";
import type { Span } from "./spans.js";

const ADK_RESULT = "gcp.vertex.agent.tool_response";

/** The standard name first, then those of Google ADK, any-agent, OpenInference, Pydantic AI and the AI SDK. */
const KEYS = {
  tool: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  id: ["gen_ai.tool.call.id", "tool.id", "ai.toolCall.id"],
  arguments: [
    "gen_ai.tool.call.arguments",
    "gcp.vertex.agent.tool_call_args",
    "gen_ai.tool.args",
    "input.value",
    "tool_arguments",
    "ai.toolCall.args",
  ],
  result: [
    "gen_ai.tool.call.result",
    ADK_RESULT,
    "gen_ai.output",
    "output.value",
    "tool_response",
    "ai.toolCall.result",
  ],
};

const PLACEHOLDER = /^(<not (specified|serializable)>$|\[Scrubbed due to )/;
const CUT_MARK = /(\.\.\.|…) ?[[(<]truncated[^\n]{0,40}[\])>]$/i;

export function attribute(span: Span, part: keyof typeof KEYS): Json | undefined {
  return KEYS[part].map((key) => span.attributes[key]).find((value) => value != null);
}

export function toolOf(span: Span): string | undefined {
  const operation = span.attributes["gen_ai.operation.name"] ?? span.attributes["openinference.span.kind"];
  const named = attribute(span, "tool");
  const inName = /^execute_tool (.+)/.exec(span.name)?.[1];
  const isTool =
    operation === undefined ? named !== undefined || inName : /^(execute_tool|TOOL)$/.test(String(operation));
  if (!isTool) return undefined;
  return typeof named === "string" ? named : (inName ?? span.name);
}

/**
 * SDKs cut attribute values at a configured length, and leave no mark. The limit shows when no value is longer than
 * one that is cut-off JSON, or than two different ones of a round length.
 */
export function lengthLimit(spans: Span[]): number | undefined {
  const texts = spans.flatMap((span) => Object.values(span.attributes).filter((value) => typeof value === "string"));
  const limit = texts.reduce((longest, text) => Math.max(longest, text.length), 0);
  const longest = new Set(texts.filter((text) => text.length === limit));
  const isRound = (limit >= 128 && (limit & (limit - 1)) === 0) || (limit >= 100 && limit % 100 === 0);
  const isCutJson = (text: string) => /^\[?\{"/.test(text) && !/[\]}]\s*$/.test(text);
  return (isRound && (longest.size > 1 || limit >= 1000)) || [...longest].some(isCutJson) ? limit : undefined;
}

/** ADK wraps a result that is not an object, and writes an empty object when it is told to capture nothing. */
function adkOutput(text: string): ArchivedOutput {
  const value = tryParseJson(text);
  if (!isJsonObject(value)) return outputOf(text);
  const keys = keysOf(value);
  if (keys.length === 0) return UNKNOWN_OUTPUT.notCaptured;
  if (stringAt(listAt(value, "content")[0], "type")) return { text: mcpResultText(value) };
  return keys.join() === "result" ? outputOfValue(value.result) : outputOf(text);
}

export function outputOfValue(value: Json | undefined): ArchivedOutput {
  if (value == null || (typeof value === "string" && PLACEHOLDER.test(value))) return UNKNOWN_OUTPUT.notCaptured;
  if (typeof value !== "string") return { text: stringifyJson(value) };
  return CUT_MARK.test(value.slice(-60)) ? UNKNOWN_OUTPUT.truncated : outputOf(value);
}

export function outputOfSpan(span: Span, limit: number | undefined): ArchivedOutput {
  const result = attribute(span, "result");
  if (typeof result === "string" && result.length === limit) return UNKNOWN_OUTPUT.truncated;
  if (typeof result === "string" && result === span.attributes[ADK_RESULT]) return adkOutput(result);
  const [type, message] = [stringAt(span.exception, "exception.type"), stringAt(span.exception, "exception.message")];
  if (result !== undefined || type === undefined || message === undefined) return outputOfValue(result);
  return message.length === limit ? UNKNOWN_OUTPUT.truncated : { text: `${type.split(".").at(-1)}: ${message}` };
}

export function argumentsOfSpan(span: Span): Json | undefined {
  const withheld = span.attributes[ADK_RESULT] === "{}" && attribute(span, "arguments") === "{}";
  return withheld ? undefined : attribute(span, "arguments");
}
