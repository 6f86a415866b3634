/** The canonical form of an HTTP request: what the tool meant, without what its client library adds. */
import { sha256 } from "../../support/hash.js";
import { compareText } from "../../support/text.js";
import { differingValues } from "../contract/compare.js";
import { type Json, type JsonObject, objectOf } from "../trace/json.js";
import { tryParseJson } from "../trace/parse-json.js";
import { MASK } from "./credentials.js";
import { bytesOf, type HttpRequest, headerOf } from "./exchange.js";

/** Headers about the connection, the client's release or tracing. */
const INCIDENTAL =
  /^(?:host|connection|keep-alive|te|expect|content-(?:length|encoding)|transfer-encoding|accept-encoding|(?:x-[\w-]+-)?user-agent|sec-fetch-.*|trace(?:parent|state)|baggage|sentry-trace|x-(?:b3|datadog|stainless)-.*|x-amzn-trace-id|amz-sdk-.*|x-stripe-client-telemetry|x-goog-api-client)$/;
/** What clients send when the tool says nothing. */
const DEFAULTS = new Set(["accept: */*", "accept: application/json, text/plain, */*", "accept-language: *"]);
const BOUNDARY = /;\s*boundary="?([^";]+)"?/i;

/** By name. A name that is given several times has a list, in which the order counts. */
function fields(pairs: Iterable<[string, string]>): JsonObject {
  const byName = new Map<string, string[]>();
  for (const [name, value] of pairs) byName.get(name)?.push(value) ?? byName.set(name, [value]);
  const sorted = [...byName].sort(([one], [other]) => compareText(one, other));
  return objectOf(sorted.map(([name, values]) => [name, values.length > 1 ? values : (values[0] ?? "")]));
}

function canonicalBody({ headers, body }: HttpRequest): Json {
  const type = headerOf(headers, "content-type") ?? "";
  // Clients draw the line between a form's parts at random.
  const boundary = BOUNDARY.exec(type)?.[1];
  const unbounded = (text: string) => (boundary ? text.replaceAll(`--${boundary}`, "--") : text);
  if (body.base64)
    return `binary, SHA-256 ${sha256(Buffer.from(unbounded(bytesOf(body).toString("latin1")), "latin1"))}`;
  const value = /^\s*[[{]/.test(body.text) ? tryParseJson(body.text) : undefined;
  if (value !== undefined) return value;
  return /x-www-form-urlencoded/i.test(type) ? fields(new URLSearchParams(body.text)) : unbounded(body.text);
}

/** `request` must be masked already. */
export function canonicalRequest(request: HttpRequest): JsonObject {
  const [, url = "", query] = /^([^?]*)(?:\?(.*))?$/s.exec(request.url) ?? [];
  const headers = request.headers
    .map(([name, value]): [string, string] => [name.toLowerCase(), value])
    .filter(([name, value]) => !INCIDENTAL.test(name) && !DEFAULTS.has(`${name}: ${value}`))
    .map(([name, value]): [string, string] => [name, name === "content-type" ? value.replace(BOUNDARY, "") : value]);
  return {
    method: request.method,
    url,
    ...(query ? { query: fields(new URLSearchParams(query)) } : {}),
    ...(headers.length > 0 ? { headers: fields(headers) } : {}),
    ...(request.body.text ? { body: canonicalBody(request) } : {}),
  };
}

/** Whether `text` is `masked` with a value in the place of each mask. Inside a longer text, a value is one word. */
export function fitsMask(masked: string, text: string): boolean {
  if (masked === MASK) return true;
  const [first = "", ...rest] = masked.split(MASK);
  if (rest.length === 0 || !text.startsWith(first)) return false;
  let at = first.length;
  for (const [index, part] of rest.entries()) {
    const next = index === rest.length - 1 ? text.length - part.length : text.indexOf(part, at);
    if (next < at || !text.startsWith(part, next) || /[\s/&"]/.test(text.slice(at, next))) return false;
    at = next + part.length;
  }
  return true;
}

/** The paths of the fields in which a request differs from a recorded one. Any value fits a masked credential. */
export function* differingFields(recorded: Json, made: Json): Generator<string> {
  for (const { path, left, right } of differingValues({ path: [], left: recorded, right: made })) {
    if (typeof left !== "string" || typeof right !== "string" || !fitsMask(left, right)) yield path.join("/");
  }
}
