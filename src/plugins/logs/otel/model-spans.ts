/** What the spans of a model's requests show of the conversation, in each dialect. */
import { foreignCallIn, type Json, type JsonObject, listAt, memberOf, scalarText, stringAt } from "../../../plugin.js";
import { parsed } from "./envelopes.js";
import type { Span } from "./spans.js";
import { toolOf } from "./tool-span.js";

/** A call as the messages on model spans show it. */
export interface Mention {
  id: string;
  tool?: string | undefined;
  arguments?: Json | undefined;
  response?: Json | undefined;
}

const messagesOf = (span: Span, key: string) => listAt(parsed(span.attributes[key]));
const partsOf = (message: Json) => [...listAt(message, "parts"), ...listAt(message, "content")];
const isOfType = (type: RegExp) => (part: Json) => type.test(stringAt(part, "type") ?? "");
const idOf = (part: Json) => scalarText(memberOf(part, "id") ?? memberOf(part, "toolCallId"));

/** The GenAI conventions' input messages, or those of the AI SDK. */
const inputOf = (span: Span) => [
  ...messagesOf(span, "gen_ai.input.messages"),
  ...messagesOf(span, "ai.prompt.messages"),
];

/** OpenInference and OpenLLMetry spread a list over attributes. The pattern gives an item's place, and a member's name. */
function spreadItems(span: Span, pattern: RegExp): JsonObject[] {
  const items = new Map<string, JsonObject>();
  for (const [key, value] of Object.entries(span.attributes)) {
    const [, place, member] = pattern.exec(key) ?? [];
    if (place && member) items.set(place, { ...items.get(place), [member]: value });
  }
  const byPlace = ([left]: [string, unknown], [right]: [string, unknown]) =>
    left.localeCompare(right, "en", { numeric: true });
  return [...items].sort(byPlace).map(([, item]) => item);
}

const SPREAD_CALL =
  /^(?:llm\.output_messages|gen_ai\.completion)\.(\d+\.(?:message\.)?tool_calls\.\d+)\.(?:tool_call\.)?(?:function\.)?(id|name|arguments)$/;
const SPREAD_RESULT = /^(?:llm\.input_messages|gen_ai\.prompt)\.(\d+)\.(?:message\.)?(tool_call_id|content)$/;

function callsOf(span: Span): Mention[] {
  const standard = messagesOf(span, "gen_ai.output.messages")
    .flatMap(partsOf)
    .filter(isOfType(/^tool_call$/));
  // The AI SDK's outermost span repeats the calls of its last request.
  const ofAiSdk = "ai.prompt" in span.attributes ? [] : messagesOf(span, "ai.response.toolCalls");
  const calls = [standard, ofAiSdk, spreadItems(span, SPREAD_CALL)].find((list) => list.length > 0) ?? [];
  return calls
    .filter((call) => memberOf(call, "providerExecuted") !== true)
    .map((call) => ({
      id: idOf(call),
      tool: stringAt(call, "name") ?? stringAt(call, "toolName"),
      arguments: memberOf(call, "arguments") ?? memberOf(call, "input") ?? memberOf(call, "args"),
    }));
}

function responsesOf(span: Span): Mention[] {
  const parts = inputOf(span)
    .flatMap(partsOf)
    .filter(isOfType(/^(tool_call_response|tool-result)$/));
  const responseOf = (part: Json) =>
    stringAt(part, "output", "type") === "execution-denied"
      ? "Tool execution denied."
      : [memberOf(part, "response"), memberOf(part, "result"), memberOf(part, "output", "value")].find(
          (value) => value !== undefined,
        );
  return [
    ...parts.map((part) => ({ id: idOf(part), response: responseOf(part) })),
    ...spreadItems(span, SPREAD_RESULT).map((item) => ({ id: scalarText(item.tool_call_id), response: item.content })),
  ];
}

/** An agent's span and a tool's repeat the messages of the requests. */
const isRequest = (span: Span) =>
  span.attributes["gen_ai.operation.name"] !== "invoke_agent" && toolOf(span) === undefined;

/** The calls that the model made in these spans, in order. */
export function mentionsIn(spans: Span[]): Mention[] {
  const mentions: Mention[] = [];
  const latest = new Map<string, Mention>();
  const byId = new Map(spans.map((span) => [span.spanId, span]));
  const spanOf = new Map<Mention, Span>();
  for (const span of spans.filter(isRequest)) {
    for (const { id, response } of responsesOf(span)) {
      const mention = latest.get(id);
      if (mention && id && mention.response === undefined) mention.response = response;
    }
    // A framework's span of a request may hold the client library's span of the same request.
    const above = byId.get(span.parentId);
    if (above && above !== span && isRequest(above) && callsOf(above).length > 0) continue;
    for (const mention of callsOf(span)) {
      // Two instrumentors may each log one request. A call that is made again was answered in between.
      const twin = latest.get(mention.id);
      const isOpen = twin !== undefined && twin.response === undefined && twin.tool === mention.tool;
      if (mention.id && isOpen && (spanOf.get(twin)?.end ?? 0n) > span.start && spanOf.get(twin) !== span) continue;
      spanOf.set(mention, span);
      mentions.push(mention);
      latest.set(mention.id, mention);
    }
  }
  return mentions;
}

/** A call that a model's span shows in another form than the conventions' `tool_call`. It may have no span of its own. */
export function foreignCallOf(span: Span): string | undefined {
  const parts = messagesOf(span, "gen_ai.output.messages").flatMap((message) => listAt(message, "parts"));
  return foreignCallIn({ parts: parts.filter((part) => !isOfType(/^tool_call(_response)?$/)(part)) });
}

/** Stands for a conversation so far, by what the user said and which calls were made. */
function historyKey(messages: Json[], laterCalls: Mention[]): { key: string; calls: number } {
  const said = messages.filter((message) => stringAt(message, "role") === "user").map((message) => partsOf(message));
  const calls = [
    ...messages
      .flatMap(partsOf)
      .filter(isOfType(/^tool[-_]call$/))
      .map(idOf),
    ...laterCalls.map(({ id }) => id),
  ];
  return { key: JSON.stringify([said, calls]), calls: calls.length };
}

/** The history that a trace's first request brought along, if any, and the one that its last request leaves. */
export function historiesOf(spans: Span[]) {
  const requests = spans.filter((span) => isRequest(span) && inputOf(span).length > 0);
  const [first, last] = [requests[0], requests.at(-1)];
  if (!first || !last) return {};
  const input = inputOf(first);
  const earlier = input.slice(
    0,
    input.findLastIndex((message) => /^(assistant|tool)$/.test(stringAt(message, "role") ?? "")) + 1,
  );
  return {
    before: earlier.length > 0 ? historyKey(earlier, []) : undefined,
    after: historyKey(inputOf(last), callsOf(last)),
  };
}
