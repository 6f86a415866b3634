import { JsonNumber } from "../../support/json-number.js";

export { JsonNumber };

/**
 * Lossless JSON values. They are ordinary JavaScript values, so that zod can check them, except that
 * a number whose spelling JavaScript would change is a JsonNumber, and that an object remembers its
 * key order where JavaScript would reorder it.
 */
export type Json = null | boolean | string | number | JsonNumber | Json[] | JsonObject;

export interface JsonObject {
  [key: string]: Json;
}

/** JSON source text. Values cross module and process borders in this form, which nothing can round. */
export type JsonText = string;

const PLAIN_DEPTH = 8;

const keyOrders = new WeakMap<JsonObject, string[]>();

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof JsonNumber);
}

export function isJsonNumber(value: unknown): value is number | JsonNumber {
  return typeof value === "number" || value instanceof JsonNumber;
}

export function spellingOf(value: number | JsonNumber): string {
  return typeof value === "number" ? String(value) : value.text;
}

/** An object's keys in the order of the text that it was parsed from. */
export function keysOf(object: JsonObject): string[] {
  return keyOrders.get(object) ?? Object.keys(object);
}

/** Adds a member to an object under construction. As in Python, a repeated key keeps its place and its last value. */
export function setMember(object: JsonObject, key: string, value: Json): void {
  const first = key.charCodeAt(0);
  let order = keyOrders.get(object);
  if (!order && first >= 0x30 && first <= 0x39) {
    order = Object.keys(object);
    keyOrders.set(object, order);
  }
  if (order && !Object.hasOwn(object, key)) order.push(key);
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

/** Whether the built-in writer, which is many times faster, gives the same text as ours. */
function isPlain(value: Json | undefined, depth = 0): boolean {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return true;
  if (typeof value !== "object") return Number.isFinite(value);
  // Every level above an odd value looks at it again, so the search must not go deep.
  if (depth > PLAIN_DEPTH) return false;
  if (Array.isArray(value)) return value.every((item) => isPlain(item, depth + 1));
  if (Object.getPrototypeOf(value) !== Object.prototype || keyOrders.has(value as JsonObject)) return false;
  for (const key in value) if (!isPlain((value as JsonObject)[key], depth + 1)) return false;
  return true;
}

/** Compact text that keeps number spellings and key order. */
export function stringifyJson(value: Json): JsonText {
  if (isPlain(value)) return JSON.stringify(value);
  if (isJsonNumber(value)) return spellingOf(value);
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = keysOf(value).map((key) => `${JSON.stringify(key)}:${stringifyJson(value[key] ?? null)}`);
  return `{${members.join(",")}}`;
}

/** A number as it was spelled, or a string without outer white space, such as an id. Anything else gives "". */
export function scalarText(value: Json | undefined): string {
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

/** An object that remembers the order of `entries`, even of keys that look like numbers. */
export function objectOf(entries: Iterable<readonly [string, Json]>): JsonObject {
  const object: JsonObject = {};
  for (const [key, value] of entries) setMember(object, key, value);
  return object;
}
