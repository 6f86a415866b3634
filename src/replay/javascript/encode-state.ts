/**
 * Writes state as JSON without losing types: what JSON lacks becomes an object with one key, such as `{"$bigint": "7"}`.
 * An object is written as its usual view, followed by whatever it holds that the view does not show. Stored
 * fingerprints depend on the views, so a value with nothing to add must keep its form.
 */
import type { JsonText } from "../../core/trace/json.js";
import { intercept, types } from "./builtins.js";
import { type Entry, partsOfProxy, privateFieldsOf } from "./inspector.js";

/** Leaves room, below the JSON reader's limit, for the levels that tags add. */
const MAX_DEPTH = 120;
const TAG_LIKE = /^\$+(?:undefined|hole|bigint|date|bytes|map|set|regexp|symbol|object)$/;
const INDEX = /^(?:0|[1-9]\d*)$/;
const PRIVATE_NAME = /\.#[\p{ID_Start}$_]/u;
const NATIVE_CODE = /\{\s*\[native code\]\s*\}$/;
/** The source of a getter that computes its value from the instance, and of one that returns a literal. */
const DERIVED = /\bthis\b|\{\s*return\s+(?:[\d.]+|true|false|null|"[^"]*"|'[^']*');?\s*\}$/;
const LOOKED_UP = /\.get\(this\)/;
const READING_TRAPS = ["get", "has", "ownKeys", "getOwnPropertyDescriptor", "getPrototypeOf"];
/** Listing every key of a typed array is slow, so a longer one is first compared with a bare view of itself. */
const SHORT_TYPED_ARRAY = 1024;

/** A value that cannot be compared. `path` grows as the error passes each container. */
export class Unencodable extends Error {
  path = "";
}

const quote = JSON.stringify;
const tagged = (tag: string, json: JsonText) => `{"$${tag}":${json}}`;
const list = (items: JsonText[]) => `[${items.join(",")}]`;
const isEnumerable = (value: object, key: PropertyKey) => Object.prototype.propertyIsEnumerable.call(value, key);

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
  const symbols = Object.getOwnPropertySymbols(value).filter((key) => isEnumerable(value, key));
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
  const sorted = (items: Iterable<unknown>) => list([...items].map((item, at) => within(at, item, depth)).sort());
  if (Array.isArray(value)) return array(value, depth);
  // A subclass's own methods may show only a part.
  if (types.isDate(value)) return tagged("date", quote(new Date(value).toJSON()));
  if (types.isRegExp(value)) return tagged("regexp", quote(RegExp.prototype.toString.call(value)));
  if (types.isSet(value)) return tagged("set", sorted(Set.prototype.values.call(value)));
  if (types.isMap(value)) return tagged("map", sorted(Map.prototype.entries.call(value)));
  if (!ArrayBuffer.isView(value) && !types.isAnyArrayBuffer(value)) return undefined;
  const bytes = ArrayBuffer.isView(value)
    ? Buffer.from(value.buffer, value.byteOffset, value.byteLength)
    : Buffer.from(value);
  return tagged("bytes", list([quote(value.constructor.name), quote(bytes.toString("hex"))]));
}

const weakMapsOf = new WeakMap<object, Set<WeakMap<object, unknown>>>();

/** Notes which WeakMaps hold something for an object, since compilers keep `#private` fields there. Call it once. */
export function watchWeakMaps(): void {
  const { set } = WeakMap.prototype;
  intercept(WeakMap.prototype, "set", (proceed, [key]) => {
    const map = proceed() as WeakMap<object, unknown>;
    if (typeof key === "object" && key !== null) set.call(weakMapsOf, key, (weakMapsOf.get(key) ?? new Set()).add(map));
    return map;
  });
}

/** A proxy that only watches writes shows what its target holds. One that answers reads could hold anything. */
function targetOf(proxy: object): unknown {
  const { "[[Handler]]": handler, "[[Target]]": target } = Object.fromEntries(partsOfProxy(proxy));
  if (!handler || READING_TRAPS.some((trap) => trap in Object(handler)))
    throw new Unencodable("a Proxy, whose content is hidden");
  return target;
}

/** Where the instances of a class keep content, besides their own properties. */
interface ClassFacts {
  hasPrivateFields: boolean;
  /** Inside the engine or an addon, where nothing can read it. */
  isNative: boolean;
  /** Getters that take their value from a closure or a side table. */
  getters: string[];
}

const factsByPrototype = new WeakMap<object, ClassFacts>();

function factsOf(prototype: object | null): ClassFacts {
  if (prototype === null) return { hasPrivateFields: false, isNative: false, getters: [] };
  const known = factsByPrototype.get(prototype);
  if (known) return known;
  const parent = Object.getPrototypeOf(prototype) as object | null;
  const inherited = factsOf(parent);
  const members = Object.getOwnPropertyDescriptors(prototype);
  const Class: unknown = Object.hasOwn(prototype, "constructor") ? prototype.constructor : undefined;
  const source = typeof Class === "function" ? String(Class) : "";
  // The private fields of Node's own classes, such as URL, hold what their toJSON gives, and caches.
  const isNodes = typeof Class === "function" && Class.name !== "" && Reflect.get(globalThis, Class.name) === Class;
  const isNative = NATIVE_CODE.test(source) || Object.hasOwn(prototype, Symbol.toStringTag);
  const getters = Object.entries(members).flatMap(([name, { get }]) => {
    if (!get || isNodes || NATIVE_CODE.test(String(get))) return [];
    return !DERIVED.test(String(get)) || LOOKED_UP.test(String(get)) ? [name] : [];
  });
  const facts = {
    hasPrivateFields: inherited.hasPrivateFields || (!isNodes && PRIVATE_NAME.test(source)),
    isNative: inherited.isNative || (isNative && parent !== null && prototype !== Error.prototype),
    getters: [...new Set([...inherited.getters, ...getters])],
  };
  factsByPrototype.set(prototype, facts);
  return facts;
}

/** An object's own keys, without those that every value of its kind has: indices, a length or a stack. */
function addedKeys(value: object): (string | symbol)[] {
  if (types.isTypedArray(value) && value.length > SHORT_TYPED_ARRAY) {
    if (process.getBuiltinModule("node:util").isDeepStrictEqual(value, value.subarray())) return [];
  }
  const keys = Reflect.ownKeys(value);
  if (Array.isArray(value) || types.isTypedArray(value) || types.isStringObject(value))
    return keys.filter((key) => typeof key === "symbol" || (key !== "length" && !INDEX.test(key)));
  if (types.isRegExp(value) && value.lastIndex === 0) return keys.filter((key) => key !== "lastIndex");
  if (types.isNativeError(value)) return keys.filter((key) => key !== "stack");
  // Some libraries, such as decimal.js, put the class on each instance.
  return typeof value.constructor === "function" && Object.getPrototypeOf(value) === value.constructor.prototype
    ? keys.filter((key) => key !== "constructor")
    : keys;
}

/** The data that an object inherits from other objects. What a class's prototype holds is part of its code. */
function inheritedData(value: object): Entry[] {
  const prototype = Object.getPrototypeOf(value) as object | null;
  if (prototype === null || Object.hasOwn(prototype, "constructor") || value.constructor?.prototype === prototype)
    return [];
  const data = Reflect.ownKeys(prototype).flatMap((key): Entry[] => {
    const { get, value: member } = Object.getOwnPropertyDescriptor(prototype, key) ?? {};
    return get || typeof member === "function" ? [] : [[`inherited ${String(key)}`, member]];
  });
  return [...data, ...inheritedData(prototype)];
}

/** What an instance holds in other places than its own properties. */
function heldElsewhere(value: object): Entry[] {
  const { hasPrivateFields, getters } = factsOf(Object.getPrototypeOf(value));
  const maps = [...(weakMapsOf.get(value) ?? [])].filter((map) => map !== factsByPrototype && map.has(value));
  return [
    ...inheritedData(value),
    ...(hasPrivateFields ? privateFieldsOf(value) : []),
    ...maps.map((map, at): Entry => [`WeakMap ${at}`, map.get(value)]),
    ...getters.map((name): Entry => [name, Reflect.get(value, name)]),
  ];
}

/** Leaves out each entry that `toJSON` gave, as its whole result or as a member that no own property accounts for. */
function notIn(dump: unknown, entries: Entry[], ownKeys: string[], depth: number): Entry[] {
  const isRecord = typeof dump === "object" && dump !== null && Object.getPrototypeOf(dump) === Object.prototype;
  const members = new Map(isRecord ? Object.entries(dump).filter(([key]) => !ownKeys.includes(key)) : []);
  const plainName = (name: string) => name.replace(/[#_]/g, "").toLowerCase();
  const shows = (shown: unknown, [name, value]: Entry) =>
    shown === value ||
    shown === (types.isDate(value) ? value.toJSON() : typeof value === "bigint" ? String(value) : value) ||
    within(name, shown, depth) === within(name, value, depth);
  return entries.filter((entry) => {
    const [name] = entry;
    if (entries.length === 1 && shows(dump, entry)) return false;
    // A compiled private field has lost its name, and goes by its value.
    const mayBe = (key: string) => name.startsWith("WeakMap ") || plainName(key) === plainName(name);
    const found = [...members].find(([key, shown]) => mayBe(key) && shows(shown, entry));
    return !(found && members.delete(found[0]));
  });
}

function object(value: object, depth: number): JsonText {
  const prototype = Object.getPrototypeOf(value) as object | null;
  const isPlain = prototype === null || prototype === Object.prototype;
  const keys = isPlain ? Reflect.ownKeys(value) : addedKeys(value);
  const isShown = (key: string | symbol) =>
    isEnumerable(value, key) || (typeof key === "string" && types.isNativeError(value));
  const shownKeys = keys.filter(isShown);
  const names = shownKeys.filter((key) => typeof key === "string");
  const own = fields(value, names, depth);
  let hidden = keys.filter((key) => !isShown(key)).map((key): Entry => [String(key), Reflect.get(value, key)]);
  if (!isPlain && prototype !== Array.prototype) hidden.push(...heldElsewhere(value));

  const name = isPlain ? "" : (value.constructor?.name ?? "");
  const instance = (...parts: JsonText[]) => tagged("object", list([quote(name), ...parts]));
  let view = isPlain ? own : builtIn(value, depth);
  if (view !== undefined) {
    if (!isPlain && shownKeys.length > 0) view = tagged("object", list([view, own]));
  } else if (types.isBoxedPrimitive(value)) {
    view = instance(encodeState(value.valueOf(), depth + 1), ...(shownKeys.length > 0 ? [own] : []));
  } else if (types.isNativeError(value)) {
    view = instance(own);
  } else if ("toJSON" in value && typeof value.toJSON === "function") {
    const dump: unknown = value.toJSON();
    view = instance(own, encodeState(dump, depth + 1));
    hidden = notIn(dump, hidden, names, depth);
  } else if (factsOf(prototype).isNative) {
    throw new Unencodable(`a ${name}, whose content is hidden and which has no toJSON()`);
  } else {
    view = instance(own);
  }
  if (hidden.length === 0) return view;
  const entries = hidden.map(([key, member]) => list([quote(key), within(key, member, depth)]));
  return tagged("object", list([view, quote("hidden"), list(entries.sort())]));
}

/** Two values give equal JSON only if they are equal, types included. Throws Unencodable rather than leave anything out. */
export function encodeState(value: unknown, depth = 0): JsonText {
  if (typeof value === "string" || typeof value === "boolean" || value === null) return quote(value);
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (typeof value === "bigint") return tagged("bigint", `"${value}"`);
  if (value === undefined) return tagged("undefined", "true");
  if (typeof value !== "object") throw new Unencodable(`a ${typeof value}`);
  if (depth > MAX_DEPTH) throw new Unencodable(`circular, or nested more than ${MAX_DEPTH} levels deep`);
  return types.isProxy(value) ? encodeState(targetOf(value), depth + 1) : object(value, depth);
}
