/** The Vercel AI SDK's model messages and UI messages. */
import {
  type ArchivedOutput,
  callEvent,
  InputError,
  isJsonObject,
  type Json,
  type LogEvent,
  listAt,
  memberOf,
  outputOf,
  scalarText,
  stringAt,
  stringifyJson,
} from "../../../plugin.js";
import { eventsOfMessage, runByProvider } from "../chat/messages.js";
import { LEFT_OUT } from "../harnesses.js";
import { messageListFormat } from "../message-lists.js";
import type { RunBuilder } from "../runs.js";

/** What a UI stream says of every error, unless the application words them. */
const MASKED_ERROR = "An error occurred.";

const typeOf = (part: Json | undefined) => stringAt(part, "type") ?? "";
const idOf = (part: Json) => scalarText(memberOf(part, "toolCallId"));
const isToolPart = (part: Json) => /^(tool-|dynamic-tool$)/.test(typeOf(part));
/** The content of a chat API's result is the tool's own, and may look like anything. */
const partsOf = (message: Json) =>
  memberOf(message, "tool_call_id") ? [] : listAt(memberOf(message, "parts") ?? memberOf(message, "content"));

/** A value that the tool returned. A list is that list, and no content in parts. */
const outputOfValue = (value: Json = null) => outputOf(typeof value === "string" ? value : stringifyJson(value));

function callOf(part: Json, tool: string | undefined): LogEvent {
  if (!tool) throw new InputError(`a "${typeOf(part).slice(0, 60)}" part has no "toolName"`);
  const given = memberOf(part, "input") ?? memberOf(part, "rawInput") ?? memberOf(part, "args");
  const call = callEvent(idOf(part), tool, given);
  return memberOf(part, "providerExecuted") === true ? runByProvider(call, typeOf(part)) : call;
}

function outputOfResult(part: Json): ArchivedOutput {
  const output = memberOf(part, "output");
  if (typeOf(output) === "execution-denied") return { unknown: LEFT_OUT.refused };
  if (typeOf(output) === "content")
    return outputOf(listAt(output, "value").map((each) => (typeOf(each) === "text" ? each : { type: "file" })));
  if (/^(error-)?(text|json)$/.test(typeOf(output))) return outputOfValue(memberOf(output, "value"));
  // Release 4 has the value under `result`, and a step's own content has it bare.
  const bare = output === undefined ? memberOf(part, "result") : output;
  return bare === undefined ? outputOf(undefined) : outputOfValue(bare);
}

/** Nothing for a call that was sent off and never answered. */
function outputOfState(part: Json): ArchivedOutput | undefined {
  const [state, error] = [stringAt(part, "state"), stringAt(part, "errorText")];
  if (state === "output-denied" || memberOf(part, "approval", "approved") === false)
    return { unknown: LEFT_OUT.refused };
  if (state?.startsWith("approval-")) return { unknown: LEFT_OUT.paused };
  if (state === "input-streaming" || state === "partial-call") return { unknown: LEFT_OUT.refused };
  if (memberOf(part, "preliminary") === true) return { unknown: "the log has only a preliminary result" };
  if (state === "output-error")
    return error === MASKED_ERROR ? { unknown: "the UI stream masked the error" } : outputOf(error);
  if (state === "result") return outputOfValue(memberOf(part, "result"));
  return state === "output-available" ? outputOfValue(memberOf(part, "output")) : undefined;
}

/** One part holds a call and its result. */
function eventsOfUiParts(given: Json[]): LogEvent[] {
  const parts = given.filter(isToolPart).map((part) => memberOf(part, "toolInvocation") ?? part);
  const calls = parts.map((part) => callOf(part, stringAt(part, "toolName") ?? /^tool-(.+)/s.exec(typeOf(part))?.[1]));
  const results = parts.flatMap((part): LogEvent[] => {
    const output = outputOfState(part);
    return output ? [{ kind: "result", id: idOf(part), output }] : [];
  });
  return [...calls, ...results];
}

/** A UI message holds several turns of the model, each of which begins with a `step-start` part. */
function turnsOf(message: Json): Json[] {
  if (!isJsonObject(message) || !Array.isArray(message.parts)) return [message];
  const turns: Json[][] = [[]];
  for (const part of message.parts) {
    if (typeOf(part) === "step-start") turns.push([]);
    else turns.at(-1)?.push(part);
  }
  return turns.map((parts) => ({ ...message, parts }));
}

function eventsOfModelPart(part: Json, answered: Set<string>): LogEvent[] {
  const [type, id] = [typeOf(part), idOf(part)];
  if (type === "tool-call") return [callOf(part, stringAt(part, "toolName"))];
  if (type === "tool-result") return [{ kind: "result", id, output: outputOfResult(part) }];
  const waits = type === "tool-approval-request" && !answered.has(id);
  return waits ? [{ kind: "result", id, output: { unknown: LEFT_OUT.paused } }] : [];
}

function events(messages: Json[], builder: RunBuilder): LogEvent[] {
  const results = messages.flatMap(partsOf).filter((part) => typeOf(part) === "tool-result");
  const answered = new Set(results.map(idOf));
  return messages.flatMap(turnsOf).flatMap((message) => {
    const parts = partsOf(message);
    if (!isJsonObject(message) || !(message.parts || parts.some(isToolPart))) return eventsOfMessage(message, builder);
    const others = parts.filter((part) => !isToolPart(part) && !/^(data|reasoning|source|custom)\b/.test(typeOf(part)));
    // Whatever else the message holds may be a call in another form. Release 4 repeats its calls in `toolInvocations`.
    const { toolInvocations: _, parts: __, ...rest } = message;
    const foreign = message.role === "tool" ? [] : eventsOfMessage({ ...rest, content: others }, builder);
    const own = message.parts ? eventsOfUiParts(parts) : parts.flatMap((part) => eventsOfModelPart(part, answered));
    return [...foreign, ...own];
  });
}

export const aiSdkFormat = messageListFormat({
  name: "ai-sdk",
  description: "the Vercel AI SDK's model messages and UI messages",
  sign: /"toolCallId"\s*:/,
  isOwn: (message) =>
    stringAt(message, "role") !== undefined &&
    partsOf(message).some((part) => isToolPart(part) && idOf(memberOf(part, "toolInvocation") ?? part) !== ""),
  events,
});
