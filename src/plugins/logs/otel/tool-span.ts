/** What one span says of a tool call, in the GenAI conventions or one of their dialects. */
import {
  type ArchivedOutput,
  isJsonObject,
  type Json,
  keysOf,
  listAt,
  mcpResultText,
  outputOf,
  scalarText,
  stringAt,
  stringifyJson,
  tryParseJson,
  UNKNOWN_OUTPUT,
} from "../../../plugin.js";
import { ofStrandsBlocks, parameterNames, parsed, type Unwrapped, unwrapArguments, unwrapResult } from "./envelopes.js";
import type { Span } from "./spans.js";

const ADK_RESULT = "gcp.vertex.agent.tool_response";

interface Dialect {
  arguments: string;
  result: string;
  /** It writes every result as JSON, so that a text has quotes. */
  quotes?: boolean;
}

/** Where each instrumentor puts a call's content. A span that has several is read by the first. */
const DIALECTS = {
  "GenAI conventions": { arguments: "gen_ai.tool.call.arguments", result: "gen_ai.tool.call.result" },
  "Google ADK": { arguments: "gcp.vertex.agent.tool_call_args", result: ADK_RESULT },
  "any-agent": { arguments: "gen_ai.tool.args", result: "gen_ai.output" },
  OpenInference: { arguments: "input.value", result: "output.value" },
  "older Pydantic AI": { arguments: "tool_arguments", result: "tool_response" },
  "Vercel AI SDK": { arguments: "ai.toolCall.args", result: "ai.toolCall.result", quotes: true },
  "Vercel AI SDK, early 5": { arguments: "ai.toolCall.input", result: "ai.toolCall.output", quotes: true },
  OpenLLMetry: { arguments: "traceloop.entity.input", result: "traceloop.entity.output", quotes: true },
  MLflow: { arguments: "mlflow.spanInputs", result: "mlflow.spanOutputs", quotes: true },
  Langfuse: { arguments: "langfuse.observation.input", result: "langfuse.observation.output" },
  LangSmith: { arguments: "gen_ai.prompt", result: "gen_ai.completion" },
} satisfies Record<string, Dialect>;

const dialects: Dialect[] = Object.values(DIALECTS);

const KEYS = {
  kind: [
    "gen_ai.operation.name",
    "openinference.span.kind",
    "traceloop.span.kind",
    "mlflow.spanType",
    "langfuse.observation.type",
    "langsmith.span.kind",
  ],
  tool: ["gen_ai.tool.name", "tool.name", "ai.toolCall.name"],
  id: ["gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id"],
  arguments: dialects.map((dialect) => dialect.arguments),
  result: dialects.map((dialect) => dialect.result),
};

const REWORDING_KINDS = ["ai.toolCall.name", "openinference.span.kind", "traceloop.span.kind"];
const PLACEHOLDER = /^(<not (specified|serializable)>$|\[Scrubbed due to )/;
const CUT_MARK = /(\.\.\.|…) ?[[(<]truncated[^\n]{0,40}[\])>]$/i;

function attribute(span: Span, part: keyof typeof KEYS): Json | undefined {
  return KEYS[part].map((key) => span.attributes[key]).find((value) => value != null);
}

/** MLflow writes even this as JSON. */
const kindOf = (span: Span) => scalarText(attribute(span, "kind")).replaceAll('"', "").toLowerCase();

export const isAgent = (span: Span) => /^(invoke_)?agent$/.test(kindOf(span));

export function toolOf(span: Span): string | undefined {
  const named = attribute(span, "tool");
  const inName = /^execute_tool (.+)/.exec(span.name)?.[1];
  const isTool = kindOf(span) ? /^(execute_)?tool$/.test(kindOf(span)) : named !== undefined || inName;
  if (!isTool) return undefined;
  return typeof named === "string"
    ? named
    : (inName ?? stringAt(span.attributes, "traceloop.entity.name") ?? span.name);
}

/** Tells apart two instrumentors that each made a span of one call. */
export const writerOf = (span: Span) => `${span.scope} ${KEYS.arguments.find((key) => key in span.attributes)}`;

const isOpenLlmetry = (span: Span) => "traceloop.span.kind" in span.attributes;

/** Strands puts the content in events, unless it is told to follow the newest conventions. */
const isStrands = (span: Span) => "gen_ai.tool.status" in span.attributes;

function unwrapped(span: Span): Unwrapped | undefined {
  const result = attribute(span, "result");
  if (!isStrands(span)) return unwrapResult(result, isOpenLlmetry(span));
  return ofStrandsBlocks(parsed(result ?? span.events.get("gen_ai.choice")?.message));
}

export function idOf(span: Span): string {
  const inCallback = isOpenLlmetry(span)
    ? stringAt(parsed(attribute(span, "arguments")), "kwargs", "tool_call_id")
    : "";
  return scalarText(attribute(span, "id")) || inCallback || (unwrapped(span)?.id ?? "");
}

/** The name of a span's exception, without its module. OpenInference logs that of a pause without failing the span. */
export const exceptionOf = (span: Span) => stringAt(span.events.get("exception"), "exception.type")?.split(".").at(-1);

/**
 * SDKs cut attribute values at a configured length, and leave no mark. The limit shows when no value is longer than
 * one that is cut-off JSON, or than two different ones of a round length.
 */
function lengthLimit(spans: Span[]): number | undefined {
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

/** Whether a span's writer puts a text result in quotes. The conventions leave it open, so it may be unknown. */
function quotesText({ attributes, scope }: Span): boolean | undefined {
  const isAiSdk7 = scope === "gen_ai" || "gen_ai.execute_tool.duration" in attributes;
  if (isAiSdk7 || dialects.some(({ result, quotes }) => quotes && result in attributes)) return true;
  if ("output.value" in attributes) return attributes["output.mime_type"] === "application/json";
  return "logfire.msg" in attributes ? false : undefined;
}

export interface Context {
  /** The length at which the SDK cut attributes. */
  limit: number | undefined;
  /** Some result of the run is bare text, so its writer adds no quotes. */
  hasBareText: boolean;
}

export function contextOf(spans: Span[], tools: Span[]): Context {
  const results = tools.map((span) => attribute(span, "result"));
  const hasBareText = results.some((result) => typeof result === "string" && tryParseJson(result) === undefined);
  return { limit: lengthLimit(spans), hasBareText };
}

function outputOfText(span: Span, result: string, { hasBareText }: Context, seen: Json | undefined): ArchivedOutput {
  if (result === span.attributes[ADK_RESULT]) return adkOutput(result);
  const value = tryParseJson(result);
  const isMcpResult = "mcp.method.name" in span.attributes && stringAt(listAt(value, "content")[0], "type");
  if (isMcpResult && value) return { text: mcpResultText(value) };
  if (typeof value !== "string") return outputOfValue(result);
  const quoted = quotesText(span) ?? (seen === value ? true : seen === result || hasBareText ? false : undefined);
  if (quoted === undefined)
    return { unknown: "the span does not show whether the quotes around the result are the tool's" };
  return outputOfValue(quoted ? value : result);
}

/** @param seen The result as a later request showed it to the model. */
export function outputOfSpan(span: Span, context: Context, seen: Json | undefined): ArchivedOutput {
  const result = attribute(span, "result");
  if (typeof result === "string" && result.length === context.limit) return UNKNOWN_OUTPUT.truncated;
  const inner = unwrapped(span);
  if (inner?.content !== undefined)
    return Array.isArray(inner.content) && inner.id ? outputOf(inner.content) : outputOfValue(inner.content);
  if (typeof result === "string" && !inner) return outputOfText(span, result, context, seen);
  if (result !== undefined && !inner) return outputOfValue(result);
  // The AI SDK writes no attribute for a tool that returned nothing, and shows the model null.
  if (seen === null && !span.exception && (quotesText(span) || "ai.toolCall.name" in span.attributes))
    return { text: "null" };
  const [type, message] = [exceptionOf(span), stringAt(span.exception, "exception.message")];
  // LangChain and the AI SDK put an error in words of their own for the model, and so does a replay through them.
  const isReworded = seen !== undefined && REWORDING_KINDS.some((key) => key in span.attributes);
  if (type === undefined || message === undefined || isReworded) return UNKNOWN_OUTPUT.notCaptured;
  return message.length === context.limit ? UNKNOWN_OUTPUT.truncated : { text: `${type}: ${message}` };
}

/** @param asked The arguments as the model wrote them. They stand in where the span's are absent or have no names. */
export function argumentsOfSpan(span: Span, asked: Json | undefined): Json | undefined {
  const given = attribute(span, "arguments") ?? span.events.get("gen_ai.tool.message")?.content;
  // OpenInference writes nothing for a LangChain tool without parameters, and a placeholder for what it hides.
  if (given === undefined && "output.value" in span.attributes && unwrapped(span)?.id) return asked ?? {};
  if (given === undefined || given === "__REDACTED__" || (span.attributes[ADK_RESULT] === "{}" && given === "{}"))
    return asked;
  // OpenInference writes a lone text argument bare, and that text may itself be JSON.
  const named = parsed(asked);
  if (isJsonObject(named) && keysOf(named).length === 1 && Object.values(named)[0] === given) return named;
  const wrapsCalls = isOpenLlmetry(span) || "input.value" in span.attributes;
  // What is no object stays, to be shown as the reason why the call is not replayed.
  // A lone text that is not the model's is another call's.
  const isBareText = typeof given === "string" && !/^\s*[{"]/.test(given);
  const unread = isJsonObject(parsed(given)) ? undefined : given;
  return (
    unwrapArguments(given, parameterNames(span.attributes["tool.parameters"]), wrapsCalls) ??
    (isBareText ? given : (asked ?? unread))
  );
}
