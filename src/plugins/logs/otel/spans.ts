/** Spans from OTLP JSON, Tempo's export and the SDKs' flat dumps, in one shape. */
import {
  isJsonObject,
  type Json,
  type JsonObject,
  listAt,
  memberOf,
  objectOf,
  parseJson,
  scalarText,
  stringAt,
} from "../../../plugin.js";

export interface Span {
  traceId: string;
  spanId: string;
  parentId: string;
  name: string;
  /** Nanoseconds. */
  start: bigint;
  end: bigint;
  /** The name of the library that made it, if the file says. */
  scope: string;
  attributes: JsonObject;
  /** The attributes of its last event of each name. */
  events: Map<string, JsonObject>;
  /** The attributes of its last exception, if it failed. */
  exception: JsonObject | undefined;
}

const CONTAINERS = ["resourceSpans", "resource_spans", "batches", "scopeSpans", "scope_spans"].concat(
  "instrumentationLibrarySpans",
  "spans",
  "trace",
);

const isNumber = (value: Json | undefined) => typeof value !== "string" && scalarText(value) !== "";

/** The first of several spellings of a member; a dot goes one object deeper. */
function firstOf(value: Json, ...paths: string[]): Json | undefined {
  return paths.map((path) => memberOf(value, ...path.split("."))).find((member) => member != null);
}

function attributeValue(value: Json | undefined): Json {
  const integer = scalarText(firstOf(value ?? null, "intValue", "int_value"));
  if (/^-?\d+$/.test(integer)) return parseJson(integer.replace(/^(-?)0+(?=\d)/, "$1"));
  const double = firstOf(value ?? null, "doubleValue", "double_value");
  if (double !== undefined && isNumber(double))
    return /^-?\d+$/.test(scalarText(double)) ? parseJson(`${scalarText(double)}.0`) : double;
  const list = firstOf(value ?? null, "arrayValue", "array_value");
  if (list) return listAt(list, "values").map(attributeValue);
  const members = firstOf(value ?? null, "kvlistValue", "kvlist_value");
  if (members) return attributesOf(listAt(members, "values"));
  return firstOf(value ?? null, "stringValue", "string_value", "boolValue", "bool_value") ?? null;
}

function attributesOf(attributes: Json | undefined): JsonObject {
  if (isJsonObject(attributes)) return attributes;
  return objectOf(
    listAt(attributes).map((pair) => [stringAt(pair, "key") ?? "", attributeValue(memberOf(pair, "value"))]),
  );
}

/** A time in nanoseconds, from a count, JavaScript's pair of seconds and nanoseconds, or an ISO time. */
function nanoseconds(time: Json | undefined): bigint {
  if (Array.isArray(time)) return nanoseconds(time[0]) * 1_000_000_000n + nanoseconds(time[1]);
  const text = scalarText(time);
  if (/^\d{1,30}$/.test(text)) return BigInt(text);
  if (Number.isFinite(Number(text))) return BigInt(Math.round(Number(text)));
  const fraction = /\.(\d{1,9})/.exec(text)?.[1] ?? "";
  const seconds = Math.floor(Date.parse(text) / 1000);
  return Number.isNaN(seconds) ? 0n : BigInt(seconds) * 1_000_000_000n + BigInt(fraction.padEnd(9, "0"));
}

/** Python's dumps write ids as numbers, or as hex with a prefix. Base64 ids keep their case. */
function hexId(id: Json | undefined, digits: number): string {
  const text = scalarText(id);
  if (isNumber(id) && /^\d{1,40}$/.test(text)) return BigInt(text).toString(16).padStart(digits, "0");
  return /^(0x)?[\da-f]+$/i.test(text) ? text.toLowerCase().replace(/^0x/, "") : text;
}

function spanOf(raw: JsonObject, scope: string): Span {
  const failed = /^2$|error/i.test(scalarText(firstOf(raw, "status.code", "status.status_code")));
  const events = new Map(
    listAt(firstOf(raw, "events", "span_events")).map((event) => [
      stringAt(event, "name") ?? "",
      attributesOf(memberOf(event, "attributes")),
    ]),
  );
  const parent = firstOf(
    raw,
    "parentSpanId",
    "parent_span_id",
    "parent_id",
    "parent.span_id",
    "parentSpanContext.spanId",
  );
  return {
    traceId: hexId(firstOf(raw, "traceId", "trace_id", "context.trace_id"), 32),
    spanId: hexId(firstOf(raw, "spanId", "span_id", "context.span_id"), 16),
    parentId: hexId(parent, 16),
    name: stringAt(raw, "name") ?? "",
    start: nanoseconds(firstOf(raw, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime")),
    end: nanoseconds(firstOf(raw, "endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")),
    scope,
    attributes: attributesOf(raw.attributes),
    events,
    exception: failed ? (events.get("exception") ?? {}) : undefined,
  };
}

/** The spans in an envelope, a list, or a single span. */
export function* spansIn(value: Json | undefined, outerScope = ""): Generator<Span> {
  if (Array.isArray(value)) {
    for (const item of value) yield* spansIn(item, outerScope);
  } else if (isJsonObject(value)) {
    const scope =
      scalarText(firstOf(value, "scope.name", "instrumentationScope.name", "instrumentationLibrary.name")) ||
      outerScope;
    const hasId = firstOf(value, "spanId", "span_id", "context.span_id") !== undefined;
    if (hasId && typeof value.name === "string") yield spanOf(value, scope);
    else for (const key of CONTAINERS) yield* spansIn(value[key], scope);
  }
}

const MAX_DEPTH = 200;

export class SpanTree {
  private readonly byId: Map<string, Span>;

  constructor(spans: Span[]) {
    this.byId = new Map(spans.map((span) => [`${span.traceId}/${span.spanId}`, span]));
  }

  /** The spans that enclose one, innermost first. */
  above(span: Span): Span[] {
    const chain: Span[] = [];
    let parent = this.byId.get(`${span.traceId}/${span.parentId}`);
    while (parent && parent !== span && chain.length < MAX_DEPTH) {
      chain.push(parent);
      parent = this.byId.get(`${parent.traceId}/${parent.parentId}`);
    }
    return chain;
  }
}
