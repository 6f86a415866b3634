/** Writes state as JSON without losing types: what JSON lacks becomes an object with one key, such as `{"$bigint": "7"}`. */
import type { JsonText } from "../../core/trace/json.js";
import { types } from "./builtins.js";

/** Leaves room, below the JSON reader's limit, for the levels that tags add. */
const MAX_DEPTH = 120;
const TAG_LIKE = /^\$+(?:undefined|hole|bigint|date|bytes|map|set|regexp|symbol|object)$/;
const INDEX = /^(?:0|[1-9]\d*)$/;
const PRIVATE_FIELD = /\bthis\.#/;

/** A value that cannot be compared. `path` grows as the error passes each container. */
export class Unencodable extends Error {
  path = "";
}

const quote = JSON.stringify;
const tagged = (tag: string, json: JsonText) => `{"$${tag}":${json}}`;
const list = (items: JsonText[]) => `[${items.join(",")}]`;

function within(place: string | number, value: unknown, depth: number): JsonText {
  try {
    return encodeState(value, depth + 1);
  } catch (error) {
    if (error instanceof Unencodable)
      error.path = `${typeof place === "number" ? `[${place}]` : `.${place}`}${error.path}`;
    throw error;
  }
}

function fields(value: object, keys: string[], depth: number): JsonText {
  const members = keys.map(
    (key) => `${quote(TAG_LIKE.test(key) ? `$${key}` : key)}:${within(key, Reflect.get(value, key), depth)}`,
  );
  const symbols = Object.getOwnPropertySymbols(value).filter((key) =>
    Object.prototype.propertyIsEnumerable.call(value, key),
  );
  if (symbols.length > 0) {
    const entries = symbols.map((key) =>
      list([quote(String(key)), within(String(key), Reflect.get(value, key), depth)]),
    );
    members.push(`"$symbol":${list(entries.sort())}`);
  }
  return `{${members.join(",")}}`;
}

function array(value: unknown[], depth: number): JsonText {
  const items: JsonText[] = [];
  for (let at = 0; at < value.length; at++)
    items.push(at in value ? within(at, value[at], depth) : tagged("hole", "true"));
  return list(items);
}

/** The order of a Map's or a Set's members does not count, like that of an object's keys. */
function builtIn(value: object, depth: number): JsonText | undefined {
  if (Array.isArray(value)) return array(value, depth);
  if (types.isDate(value)) return tagged("date", quote(value.toJSON()));
  if (types.isRegExp(value)) return tagged("regexp", quote(String(value)));
  if (types.isSet(value)) return tagged("set", list([...value].map((item, at) => within(at, item, depth)).sort()));
  if (types.isMap(value)) return tagged("map", list([...value].map((entry, at) => within(at, entry, depth)).sort()));
  if (!ArrayBuffer.isView(value) && !types.isAnyArrayBuffer(value)) return undefined;
  const bytes = ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : Buffer.from(value);
  return tagged("bytes", list([quote(value.constructor.name), quote(bytes.toString("hex"))]));
}

const opaqueClasses = new WeakMap<object, boolean>();

/** Whether instances keep data where no key shows it: in private fields, or inside the engine. */
function isOpaque(prototype: object | null): boolean {
  if (prototype === null || Object.getPrototypeOf(prototype) === null) return false;
  let opaque = opaqueClasses.get(prototype);
  if (opaque === undefined) {
    const source = Object.hasOwn(prototype, "constructor") ? String(prototype.constructor) : "";
    opaque =
      PRIVATE_FIELD.test(source) ||
      Object.hasOwn(prototype, Symbol.toStringTag) ||
      isOpaque(Object.getPrototypeOf(prototype));
    opaqueClasses.set(prototype, opaque);
  }
  return opaque;
}

function instance(value: object, depth: number): JsonText {
  const name = value.constructor?.name ?? "";
  const object = (...parts: JsonText[]) => tagged("object", list([quote(name), ...parts]));
  if (types.isBoxedPrimitive(value)) return object(encodeState(value.valueOf(), depth + 1));
  if (types.isNativeError(value)) {
    return object(
      fields(
        value,
        Object.getOwnPropertyNames(value).filter((key) => key !== "stack"),
        depth,
      ),
    );
  }
  // Some libraries, such as decimal.js, put the class on each instance.
  const keys = Object.keys(value).filter((key) => key !== "constructor" || typeof value.constructor !== "function");
  const own = fields(value, keys, depth);
  if ("toJSON" in value && typeof value.toJSON === "function")
    return object(own, encodeState(value.toJSON(), depth + 1));
  if (isOpaque(Object.getPrototypeOf(value)))
    throw new Unencodable(`a ${name}, whose content is hidden and which has no toJSON()`);
  return object(own);
}

/** Two values give equal JSON only if they are equal, types included. Throws Unencodable rather than leave anything out. */
export function encodeState(value: unknown, depth = 0): JsonText {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return quote(value);
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (typeof value === "bigint") return tagged("bigint", `"${value}"`);
  if (value === undefined) return tagged("undefined", "true");
  if (typeof value !== "object") throw new Unencodable(`a ${typeof value}`);
  if (depth > MAX_DEPTH) throw new Unencodable(`circular, or nested more than ${MAX_DEPTH} levels deep`);
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === null || prototype === Object.prototype) return fields(value, Object.keys(value), depth);
  const content = builtIn(value, depth);
  if (content === undefined) return instance(value, depth);
  const added = ArrayBuffer.isView(value)
    ? []
    : Object.keys(value).filter((key) => !Array.isArray(value) || !INDEX.test(key));
  return added.length === 0 ? content : tagged("object", list([content, fields(value, added, depth)]));
}
