/** The state of tools that do not say what their state is: the variables that they change. */
import { types } from "./builtins.js";
import { encodeState } from "./encode-state.js";
import { type Entry, privateFieldsOf } from "./inspector.js";
import { UsersScopes } from "./users-scopes.js";

const DEEPEST = 4;

const isObject = (value: unknown): value is object => typeof value === "object" && value !== null;

const isPlainObject = (value: unknown) =>
  isObject(value) && [null, Object.prototype].includes(Object.getPrototypeOf(value));

/** Whether it holds no function, socket or other thing that cannot be copied, and does not hold itself. */
function isData(value: unknown, above: unknown[] = []): boolean {
  if (!isObject(value)) return typeof value !== "function" && typeof value !== "symbol";
  if (above.includes(value) || types.isProxy(value)) return false;
  if (value instanceof Date || value instanceof URL || ArrayBuffer.isView(value)) return true;
  const isCollection = value instanceof Map || value instanceof Set || Array.isArray(value);
  if (!isCollection && Object.prototype.toString.call(value) !== "[object Object]") return false;
  // A native handle, such as a database's, is kept under a symbol.
  if (Object.getOwnPropertySymbols(value).length > 0) return false;
  const within = [...above, value];
  return (isCollection ? [...value] : Object.values(value)).every((member) => isData(member, within));
}

/** Undefined for what is not plain data. */
function textOf(value: unknown): string | undefined {
  try {
    return isData(value) ? encodeState(value) : undefined;
  } catch {
    // Its content is hidden, or one of its getters threw.
    return undefined;
  }
}

/** A collection has a row for each member, so that a change to one shows as that alone. */
function rowsOf(name: string, value: unknown): unknown[] {
  const prototype = isObject(value) && Object.getPrototypeOf(value);
  if (value instanceof Set && prototype === Set.prototype) return [...value];
  if (Array.isArray(value) && prototype === Array.prototype)
    return Array.from(value, (item, index) => ({ index, value: item }));
  const entries = value instanceof Map && prototype === Map.prototype ? [...value] : undefined;
  const members = entries ?? (isPlainObject(value) ? Object.entries(value as object) : undefined);
  return members?.map(([key, member]) => ({ key, value: member })) ?? [{ name, value }];
}

/** What the state is looked for in, besides the variables of the user's modules and closures. */
export interface Roots {
  context: unknown;
  tools: unknown;
  exports: object;
}

/** The static fields of a class that the user wrote, or the fields of its instance. A subclass of a collection has none. */
function fieldsOfUsers(value: unknown, scopes: UsersScopes): Entry[] {
  const isCollection = Array.isArray(value) || types.isMap(value) || types.isSet(value) || types.isDate(value);
  const hasFields = scopes.isUsersClass(value) || (scopes.isUsersInstance(value) && !isCollection);
  return hasFields ? [...Object.entries(Object(value)), ...privateFieldsOf(Object(value))] : [];
}

function dataIn({ context, tools, exports }: Roots, scopes: UsersScopes) {
  const found = new Map<string, { value: unknown; text: string }>();
  const seen = new Set<unknown>();

  /** A library's instance that is not all data is not entered: it may be a client, whose counters are no state. */
  function visit([name, value]: Entry, depth: number): void {
    if (seen.has(value)) return;
    if (isObject(value) || scopes.isUsersClass(value)) seen.add(value);
    const isRoot = depth === 0 && isObject(value) && !(Symbol.iterator in value);
    const fields = depth < DEEPEST ? fieldsOfUsers(value, scopes) : [];
    const text = isRoot || fields.length > 0 ? undefined : textOf(value);
    if (text !== undefined) {
      let unique = name;
      for (let count = 2; found.has(unique); count++) unique = `${name} (${count})`;
      found.set(unique, { value, text });
      return;
    }
    const hasPlainMembers = isRoot || (depth < DEEPEST && isPlainObject(value));
    const members = fields.length === 0 && hasPlainMembers ? Object.entries(Object(value)) : fields;
    for (const [key, member] of members) visit([`${name}.${key}`, member], depth + 1);
  }

  visit(["context", context], 0);
  visit(["tools", tools], 0);
  // A variable goes by its name alone, so that exporting it, or moving it to another module, is no change.
  for (const variable of scopes.variables()) visit(variable, 1);
  for (const member of Object.entries(exports)) if (!found.has(member[0])) visit(member, 1);
  return found;
}

/**
 * Gives a function for the state as it is then. A variable counts only once a call has changed it. `sources` are the
 * texts of the user's modules, as they ran.
 */
export function inferState(roots: Roots, sources: string[]): () => Map<string, unknown[]> {
  const scopes = new UsersScopes(Object.values(roots), sources);
  const atStart = dataIn(roots, scopes);
  return () => {
    const changed = [...dataIn(roots, scopes)].filter(([name, { text }]) => text !== atStart.get(name)?.text);
    return new Map(changed.map(([name, { value }]) => [name, rowsOf(name, value)]));
  };
}
