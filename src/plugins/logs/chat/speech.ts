/** What a chat log holds besides calls and results. It rides on the events, and takes no part in telling runs apart. */
import {
  type Json,
  type LogEvent,
  listAt,
  type Message,
  stringAt,
  stringifyJson,
  type Trace,
} from "../../../plugin.js";

type Carrying = LogEvent & {
  /** Messages that end with this event's own, word for word. */
  said?: Message[];
  /** From the request whose history starts with this event. */
  offer?: { model: string | undefined; tools: Json[] };
};

const ROLES: Record<string, Message["role"]> = { system: "system", developer: "system", user: "user", human: "user" };

/** A tool's result is no speech, and neither is blank text. */
export function speechOf(role: string, text: string): Message[] {
  if (!text.trim() || role === "tool" || role === "function") return [];
  return [{ role: Object.hasOwn(ROLES, role) ? (ROLES[role] as Message["role"]) : "assistant", text }];
}

/** Puts messages before the first of some events. */
export function sayBefore([first]: Carrying[], messages: Message[]): void {
  if (first && messages.length > 0) first.said = [...messages, ...(first.said ?? [])];
}

export function noteOffer([first]: Carrying[], request: Json | undefined): void {
  if (first) first.offer = { model: stringAt(request, "model"), tools: listAt(request, "tools") };
}

/** Its calls count the call events. Words of the model that directly precede its calls are one message with them. */
export function spokenIn(events: Carrying[]): Pick<Trace, "conversation" | "model" | "tools"> {
  const conversation: Message[] = [];
  let steps = 0;
  for (const [at, event] of events.entries()) {
    for (const message of event.said ?? []) conversation.push({ ...message });
    if (event.kind !== "call") continue;
    const last = conversation.at(-1);
    const goesOn = last?.calls ? !event.opensTurn && events[at - 1]?.kind === "call" : last?.role === "assistant";
    const message: Message = last && goesOn ? last : { role: "assistant" };
    if (message !== last) conversation.push(message);
    message.calls ??= [];
    message.calls.push({ step: ++steps });
  }
  const { model, tools = [] } = events.findLast(({ offer }) => offer)?.offer ?? {};
  return {
    ...(conversation.some(({ text }) => text) && { conversation }),
    ...(model && { model }),
    ...(tools.length > 0 && { tools: stringifyJson(tools) }),
  };
}
