/** LangChain's messages, as `messages_to_dict`, `model_dump` and `dumps` write them. */
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type LogEvent,
  listAt,
  memberOf,
  scalarText,
  stringAt,
} from "../../../plugin.js";
import { eventsOfMessages } from "../chat/messages.js";
import { LEFT_OUT } from "../harnesses.js";
import { messageListFormat } from "../message-lists.js";
import type { RunBuilder } from "../runs.js";

/** By a message's type or class. */
const ROLES = new Map(
  Object.entries({
    human: "user",
    ai: "assistant",
    system: "system",
    tool: "tool",
    function: "function",
    remove: "system",
    chat: "user",
  }),
);

/** The message's fields, with the role that a chat message would have. Nothing if it is no message of LangChain's. */
export function asChatMessage(message: Json): JsonObject | undefined {
  const isSerialized = stringAt(message, "type") === "constructor";
  const kind = isSerialized ? listAt(message, "id").at(-1) : memberOf(message, "type");
  const role =
    typeof kind === "string" &&
    ROLES.get(
      kind
        .trim()
        .replace(/Message(Chunk)?$/, "")
        .toLowerCase(),
    );
  const fields = memberOf(message, isSerialized ? "kwargs" : "data") ?? message;
  return role && isJsonObject(fields) && "content" in fields ? { role, ...fields } : undefined;
}

/** A ToolNode runs `tool_calls` alone. Calls that could not be parsed are listed apart, and may be answered all the same. */
export function eventsOfLangChain(messages: Json[], builder: RunBuilder): LogEvent[] {
  const unparsed = new Set<string>();
  const chat = messages.flatMap((given): Json[] => {
    const message = asChatMessage(given);
    if (!message) return [given];
    if (message.role === "tool") return unparsed.delete(scalarText(message.tool_call_id)) ? [] : [message];
    const invalid = listAt(message, "invalid_tool_calls");
    for (const call of invalid) unparsed.add(scalarText(memberOf(call, "id")));
    builder.leaveOut(LEFT_OUT.refused, invalid.length);
    // The provider's own record of an invalid call must not pass for a call in a form that is not read.
    return [invalid.length > 0 ? { ...message, content: "", additional_kwargs: {} } : message];
  });
  return eventsOfMessages(chat, "messages", builder);
}

export const langChainFormat = messageListFormat({
  name: "langchain",
  description: "LangChain's and LangGraph's messages",
  sign: /"type"\s*:\s*"(human|ai)"|"(Human|AI)Message"/,
  isOwn: (message) => memberOf(message, "role") === undefined && asChatMessage(message) !== undefined,
  events: eventsOfLangChain,
});
