/** Finds the messages in request and response bodies, and those bodies in the rows of a log. */
import { isJsonObject, type Json } from "../../trace/json.js";
import { tryParseJson } from "../../trace/parse-json.js";
import { listAt, memberOf, stringAt } from "../calls/events.js";
import { isMessage } from "./messages.js";

export interface Messages {
  field: string;
  list: Json[];
}

/** A body, from under the names that loggers, batch files and HTTP cassettes give it. */
export function unwrapBody(value: Json | undefined): Json | undefined {
  const body = memberOf(value, "parsed_body") ?? memberOf(value, "body", "string") ?? memberOf(value, "body") ?? value;
  return typeof body === "string" ? (tryParseJson(body) ?? body) : body;
}

export function requestOf(row: Json): Json | undefined {
  return unwrapBody(memberOf(row, "request") ?? memberOf(row, "request_body") ?? row);
}

export function responseOf(row: Json): Json | undefined {
  return unwrapBody(memberOf(row, "response") ?? memberOf(row, "response_body"));
}

/** The conversation so far, in a request or a stored run. */
export function historyOf(body: Json | undefined): Messages | undefined {
  if (Array.isArray(body)) return isMessage(body[0]) ? { field: "messages", list: body } : undefined;
  if (!isJsonObject(body)) return undefined;
  if (Array.isArray(body.messages)) return { field: "messages", list: body.messages };
  for (const field of ["input", "history", "conversation", "items"]) {
    const list = listAt(body, field);
    if (list.some(isMessage)) return { field, list };
  }
  if (typeof body.input !== "string" || body.model === undefined) return undefined;
  return { field: "input", list: [{ role: "user", content: body.input }] };
}

/** What the model answered, in a response. */
export function replyOf(body: Json | undefined): Messages | undefined {
  const choice = memberOf(listAt(body, "choices")[0], "message");
  if (choice) return { field: "choices", list: [choice] };
  const output = listAt(body, "output");
  if (stringAt(body, "object") === "response" || output.some(isMessage)) return { field: "output", list: output };
  return body && stringAt(body, "role") === "assistant" ? { field: "response", list: [body] } : undefined;
}
