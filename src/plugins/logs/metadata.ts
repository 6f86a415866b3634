import { type Json, memberOf, scalarText } from "../../plugin.js";

const CONVERSATION_NAMES = ["sessionId", "session_id", "conversation_id", "conversationId", "thread_id", "threadId"];

/** The conversation that a line, or an application's metadata, says it is part of. */
export function conversationIdOf(value: Json | undefined): string | undefined {
  return CONVERSATION_NAMES.map((name) => scalarText(memberOf(value, name))).find(Boolean);
}
