import {
  isJsonNumber,
  isJsonObject,
  type Json,
  type JsonText,
  spellingOf,
  stringifyJson,
} from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { ArchivedOutput } from "../../../core/trace/trace.js";

/** What every general log comes down to. An id is "" where the log has none, and is never trusted to be unique. */
export type LogEvent = CallEvent | ResultEvent | SpeechEvent;

export interface CallEvent {
  kind: "call";
  id: string;
  tool: string;
  arguments: JsonText;
  /** Why it cannot be replayed. */
  skip?: string;
  /** It starts a model turn, even if it directly follows another call. */
  opensTurn?: boolean;
}

export interface ResultEvent {
  kind: "result";
  id: string;
  tool?: string;
  output: ArchivedOutput;
}

/** Words of the user or the model. They are never replayed, but tell one conversation from another. */
export interface SpeechEvent {
  kind: "speech";
  role: string;
  text: string;
}

export const PROVIDER_RUN = "the model's provider ran this tool, so it cannot be replayed";
export const NO_ARGUMENTS = "its arguments were not captured";

export function idOf(value: Json | undefined): string {
  if (isJsonNumber(value)) return spellingOf(value);
  return typeof value === "string" ? value.trim() : "";
}

/** The member at `path`, or undefined if the way there is not made of objects. */
export function memberOf(value: Json | undefined, ...path: string[]): Json | undefined {
  return path.reduce((at, key) => (isJsonObject(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

export function stringAt(value: Json | undefined, ...path: string[]): string | undefined {
  const member = memberOf(value, ...path);
  return typeof member === "string" ? member : undefined;
}

export function listAt(value: Json | undefined, ...path: string[]): Json[] {
  const member = memberOf(value, ...path);
  return Array.isArray(member) ? member : [];
}

/** A call whose arguments are an object, its JSON text, or blank. Anything else is kept as it was, and not replayed. */
export function callEvent(id: Json | undefined, tool: string, given: Json | undefined): CallEvent {
  const call = { kind: "call", id: idOf(id), tool } as const;
  const value = typeof given === "string" ? tryParseJson(given.trim() || "{}") : (given ?? {});
  if (isJsonObject(value)) return { ...call, arguments: stringifyJson(value) };
  return {
    ...call,
    arguments: stringifyJson({ unparsed: given ?? null }),
    skip: "its arguments are not a JSON object",
  };
}

/** The events of one message: its calls as one turn or, if it has neither calls nor results, its words. */
export function messageEvents(role: string, text: string, events: LogEvent[]): LogEvent[] {
  const first = events.find((event) => event.kind === "call");
  if (first) first.opensTurn = true;
  if (events.length > 0 || !text.trim() || role === "system" || role === "developer") return events;
  return [{ kind: "speech", role, text: text.trim() }];
}
