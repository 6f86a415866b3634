/** SQLite's own randomness and clock lie beyond any control, so a connection gets functions that use JavaScript's. */

const TIME_FUNCTIONS = ["date", "time", "datetime", "julianday", "unixepoch", "strftime"];
const KEYWORDS = { current_date: "date", current_time: "time", current_timestamp: "datetime" };

/** What better-sqlite3 and node:sqlite have in common. Each ignores the other's name for an option. */
export interface Connection {
  function(name: string, options: object, implementation: (...values: never[]) => unknown): unknown;
  prepare(sql: string): {
    get(...values: unknown[]): unknown;
    safeIntegers?(): unknown;
    setReadBigInts?(enabled: boolean): unknown;
  };
}

export interface SqliteSources {
  random(): bigint;
  randomBytes(length: number): Uint8Array;
  /** `name` is that of the SQL function that reads the clock. */
  now(name: string): Date;
  /** Gives a connection that still has SQLite's own functions. */
  plain(): Connection;
  /** CURRENT_TIMESTAMP and its kin read the clock once for a statement, and not for each of its rows. */
  readsOncePerStatement?: boolean;
}

/** Calls SQLite's own function, with our time wherever it would have read the clock. */
function timeFunction(sources: SqliteSources, name: string, values: unknown[]): unknown {
  const position = name === "strftime" ? 1 : 0;
  const time = values.length === position ? "now" : values[position];
  const word = typeof time === "string" ? /^(?:(now)|subsec(?:ond)?)$/i.exec(time) : null;
  const given = word ? values.toSpliced(position, word[1] ? 1 : 0, sources.now(name).toISOString()) : values;
  const call = sources.plain().prepare(`SELECT ${name}(${given.map(() => "?")}) AS value`);
  call.safeIntegers?.();
  call.setReadBigInts?.(true);
  return (call.get(...given) as { value: unknown }).value;
}

export function defineFunctions(connection: Connection, sources: SqliteSources): void {
  connection.function("random", {}, () => sources.random());
  connection.function("randomblob", {}, (length: unknown) =>
    sources.randomBytes(Math.max(1, Math.trunc(Number(length)) || 1)),
  );
  for (const [keyword, name] of Object.entries(KEYWORDS)) {
    const options = { deterministic: sources.readsOncePerStatement ?? false };
    connection.function(keyword, options, () => timeFunction(sources, name, []));
  }
  for (const name of TIME_FUNCTIONS) {
    // Deterministic as SQLite's own are, so that they stay allowed in indexes and generated columns.
    const options = { varargs: true, deterministic: true, safeIntegers: true, useBigIntArguments: true };
    connection.function(name, options, (...values: unknown[]) => timeFunction(sources, name, values));
  }
}
