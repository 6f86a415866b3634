import { isJsonObject, type Json } from "../../../core/trace/json.js";
import { InputError } from "../../../support/errors.js";
import { type LogEvent, messageEvents, stringAt } from "../calls/events.js";
import { wordsOf } from "../calls/output.js";
import type { RunBuilder } from "../calls/run-builder.js";
import { anthropicEvents } from "./anthropic.js";
import { openAiChatEvents } from "./openai-chat.js";
import { responsesEvents } from "./openai-responses.js";

/** Whether a value is a message or an item of the Responses API, and not something that holds them. */
export function isMessage(value: Json | undefined): boolean {
  return stringAt(value, "role") !== undefined || /_call(_output)?$|^reasoning$/.test(stringAt(value, "type") ?? "");
}

/** Every dialect is tried on every message: they cannot be mistaken for each other, and real files mix them. */
export function eventsOfMessage(message: Json, builder: RunBuilder): LogEvent[] {
  const role = stringAt(message, "role")?.toLowerCase();
  const type = stringAt(message, "type");
  if (isJsonObject(message) && role !== undefined) {
    const blocks = anthropicEvents(message);
    // LangChain repeats a message's tool_use blocks in its tool_calls.
    const events = blocks.length > 0 && !message.tool_calls ? blocks : openAiChatEvents(message, role);
    return messageEvents(role, wordsOf(message.content), events.length > 0 ? events : blocks);
  }
  if (!isJsonObject(message) || type === undefined) throw new InputError('expected an object with a "role"');
  const events = responsesEvents(message, type);
  if (!events) builder.leaveOut(`item of unknown type ${JSON.stringify(type.slice(0, 60))}`);
  return events ?? [];
}

export function eventsOfMessages(messages: Json[], field: string, builder: RunBuilder): LogEvent[] {
  return messages.flatMap((message, index) => {
    try {
      return eventsOfMessage(message, builder);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`field "${field}[${index}]": ${error.message}`) : error;
    }
  });
}
