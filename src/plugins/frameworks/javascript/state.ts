/** The state of tools that do not say what their state is: their SQLite tables, and the variables that they change. */
import { isObject } from "./caller.js";

const { isDeepStrictEqual } = process.getBuiltinModule("node:util");

const DEEPEST = 4;
const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'";

/** better-sqlite3's and node:sqlite's have this much in common. */
interface Database {
  prepare(sql: string): { all(): Record<string, unknown>[] };
  open?: unknown;
  isOpen?: boolean;
}

const isDatabase = (value: unknown): value is Database =>
  isObject(value) && /^Database(Sync)?$/.test(value.constructor?.name ?? "") && typeof value.prepare === "function";

const isPlainObject = (value: unknown): value is Record<string, unknown> =>
  isObject(value) && [null, Object.prototype].includes(Object.getPrototypeOf(value));

/** Whether it holds no function, client or other thing that cannot be copied, and does not hold itself. */
function isData(value: unknown, above: unknown[] = []): boolean {
  if (!isObject(value)) return typeof value !== "function" && typeof value !== "symbol";
  if (above.includes(value) || isDatabase(value)) return false;
  const isCollection = value instanceof Map || value instanceof Set || Array.isArray(value);
  if (!isCollection && Object.prototype.toString.call(value) !== "[object Object]") return value instanceof Date;
  const within = [...above, value];
  return (isCollection ? [...value] : Object.values(value)).every((member) => isData(member, within));
}

function* variables(name: string, value: unknown, seen: Set<unknown>, depth = 0): Generator<[string, unknown]> {
  if (seen.has(value)) return;
  if (isObject(value)) seen.add(value);
  const isHolder = depth === 0 ? isObject(value) && !(Symbol.iterator in value) : isObject(value) && !isData(value);
  if (isDatabase(value) || !isHolder) yield [name, value];
  // What is neither data nor a plain object may be a library's client, whose counters and sockets are no state.
  else if (depth === 0 || (depth < DEEPEST && isPlainObject(value))) {
    for (const [key, member] of Object.entries(value as object))
      yield* variables(`${name}.${key}`, member, seen, depth + 1);
  } else {
    for (const [key, member] of Object.entries(value as object))
      if (isDatabase(member)) yield [`${name}.${key}`, member];
  }
}

function rowsByTable(database: Database): [string, unknown[]][] {
  if (database.open === false || database.isOpen === false) return [];
  const names = database.prepare(TABLES).all();
  return names.map(({ name }) => {
    const rows = database.prepare(`SELECT * FROM "${String(name).replaceAll('"', '""')}"`).all();
    return [String(name), rows.map((row) => ({ ...row }))];
  });
}

/** Gives a function for the state as it is then. A variable counts only once a call has changed it. */
export function inferState(roots: Record<string, unknown>): () => Map<string, unknown[]> {
  function all(): [string, unknown][] {
    const seen = new Set<unknown>();
    return Object.entries(roots).flatMap(([name, root]) => [...variables(name, root, seen)]);
  }
  const atStart = new Map(all().map(([name, value]) => [name, isData(value) && structuredClone(value)]));
  return () => {
    const tables = new Map<string, unknown[]>();
    for (const [name, value] of all()) {
      if (isDatabase(value)) {
        for (const [table, rows] of rowsByTable(value))
          tables.set(tables.has(table) ? `${name}.${table}` : table, rows);
      } else if (isData(value) && !isDeepStrictEqual(structuredClone(value), atStart.get(name))) {
        tables.set(name, [value]);
      }
    }
    return tables;
  };
}
