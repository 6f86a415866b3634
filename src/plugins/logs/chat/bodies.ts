/** Finds the messages in request and response bodies, and those bodies in the rows of a log. */
import { isJsonObject, type Json, type JsonObject, listAt, memberOf, stringAt, tryParseJson } from "../../../plugin.js";
import { isMessage } from "./messages.js";

export interface Messages {
  field: string;
  list: Json[];
}

/** A body, from under the names that loggers, batch files and HTTP cassettes give it. */
function unwrapBody(value: Json | undefined): Json | undefined {
  const body = memberOf(value, "parsed_body") ?? memberOf(value, "body", "string") ?? memberOf(value, "body") ?? value;
  return typeof body === "string" ? (tryParseJson(body) ?? body) : body;
}

/** The conversation so far, in a request or a stored run. */
function historyOf(body: Json | undefined): Messages | undefined {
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
function replyOf(body: Json | undefined): Messages | undefined {
  const choice = memberOf(listAt(body, "choices")[0], "message");
  if (choice) return { field: "choices", list: [choice] };
  const output = listAt(body, "output");
  if (stringAt(body, "object") === "response" || output.some(isMessage)) return { field: "output", list: output };
  return body && stringAt(body, "role") === "assistant" ? { field: "response", list: [body] } : undefined;
}

/** What a row holds of a request and of its response. Either may be missing. */
export interface Exchange {
  request: Json | undefined;
  history: Messages | undefined;
  response: JsonObject | undefined;
  reply: Messages | undefined;
}

export function exchangeOf(row: Json): Exchange {
  const request = historyOf(row) ? row : unwrapBody(memberOf(row, "request") ?? memberOf(row, "request_body") ?? row);
  const history = historyOf(request);
  const named = unwrapBody(memberOf(row, "response") ?? memberOf(row, "response_body"));
  // A row without a request may be a bare response, and one with `input` may have its `output` beside it.
  const isBare = !history || ((history.field === "input" || memberOf(request, "choices")) && replyOf(request));
  const response = [named, isBare ? request : undefined].find(isJsonObject);
  return { request, history, response, reply: replyOf(response) };
}
