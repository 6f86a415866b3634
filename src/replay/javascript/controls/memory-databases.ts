/** Reads the SQLite databases that the environment keeps in memory, which the runner cannot see from outside. */

interface Statement {
  all(): Record<string, unknown>[];
  safeIntegers?(): unknown;
  setReadBigInts?(enabled: boolean): unknown;
}

/** better-sqlite3 has the flag `open`. In node:sqlite that is a method, and the flag is `isOpen`. */
interface Database {
  prepare(sql: string): Statement;
  open?: unknown;
  isOpen?: boolean;
}

const TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_stat*' ORDER BY name";

const connections = new Set<Database>();

export function noteConnection(connection: object): void {
  connections.add(connection as Database);
}

function select(database: Database, query: string): Record<string, unknown>[] {
  const statement = database.prepare(query);
  statement.safeIntegers?.();
  statement.setReadBigInts?.(true);
  return statement.all();
}

function encode(value: unknown): string {
  if (value instanceof Uint8Array) return `{"blob":"${Buffer.from(value).toString("hex")}"}`;
  if (typeof value === "number") return Number.isInteger(value) ? value.toFixed(1) : String(value);
  return typeof value === "bigint" ? String(value) : JSON.stringify(value);
}

function tablesOf(database: Database): [string, string][] {
  if (database.open === false || database.isOpen === false || select(database, "PRAGMA database_list")[0]?.file)
    return [];
  return select(database, TABLES).map(({ name }) => {
    const rows = select(database, `SELECT * FROM "${String(name).replaceAll('"', '""')}"`).map((row) =>
      Object.entries(row).map(([column, value]) => `${JSON.stringify(column)}:${encode(value)}`),
    );
    return [String(name), `[${rows.map((members) => `{${members}}`)}]`];
  });
}

/** The rows of each table of each database, as JSON text. */
export function readMemoryDatabases(): [string, string][][] {
  return [...connections].map(tablesOf);
}
