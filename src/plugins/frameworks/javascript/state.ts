/** The state of tools that do not say what their state is: the variables that they change. */
import { isObject } from "./caller.js";

const { isDeepStrictEqual, types } = process.getBuiltinModule("node:util");

const DEEPEST = 4;

const isPlainObject = (value: unknown) =>
  isObject(value) && [null, Object.prototype].includes(Object.getPrototypeOf(value));

/** Whether it holds no function, socket or other thing that cannot be copied, and does not hold itself. */
function isData(value: unknown, above: unknown[] = []): boolean {
  if (!isObject(value)) return typeof value !== "function" && typeof value !== "symbol";
  if (above.includes(value) || types.isProxy(value)) return false;
  const isCollection = value instanceof Map || value instanceof Set || Array.isArray(value);
  if (!isCollection && Object.prototype.toString.call(value) !== "[object Object]") return value instanceof Date;
  // A native handle, such as a database's, is kept under a symbol.
  if (Object.getOwnPropertySymbols(value).length > 0) return false;
  const within = [...above, value];
  return (isCollection ? [...value] : Object.values(value)).every((member) => isData(member, within));
}

/** An instance that is not all data may be a library's client, whose counters are no state, so it is not entered. */
function* variables(name: string, value: unknown, seen: Set<unknown>, depth = 0): Generator<[string, unknown]> {
  if (seen.has(value)) return;
  if (isObject(value)) seen.add(value);
  const isRoot = depth === 0 && isObject(value) && !(Symbol.iterator in value);
  if (!isRoot && isData(value)) yield [name, value];
  else if (isRoot || (depth < DEEPEST && isPlainObject(value))) {
    for (const [key, member] of Object.entries(value as object))
      yield* variables(`${name}.${key}`, member, seen, depth + 1);
  }
}

/** Gives a function for the state as it is then. A variable counts only once a call has changed it. */
export function inferState(roots: Record<string, unknown>): () => Map<string, unknown[]> {
  function all(): [string, unknown][] {
    const seen = new Set<unknown>();
    return Object.entries(roots).flatMap(([name, root]) => [...variables(name, root, seen)]);
  }
  const atStart = new Map(structuredClone(all()));
  return () => {
    const changed = all().filter(([name, value]) => !isDeepStrictEqual(structuredClone(value), atStart.get(name)));
    return new Map(changed.map(([name, value]) => [name, [value]]));
  };
}
