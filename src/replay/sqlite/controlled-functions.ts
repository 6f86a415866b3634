/** SQLite's own randomness and clock lie beyond any control, so its functions are made to use JavaScript's. */
import type { Database } from "better-sqlite3";
import { openDatabase } from "../../support/sqlite.js";

const TIME_FUNCTIONS = ["date", "time", "datetime", "julianday", "unixepoch", "strftime"];
const KEYWORDS = { current_date: "date", current_time: "time", current_timestamp: "datetime" };

let plain: Database | undefined;

export function controlFunctions(database: Database): Database {
  database.function("random", () => randomBytes(8).readBigInt64BE());
  database.function("randomblob", (length) => randomBytes(Math.max(1, Math.trunc(Number(length)) || 1)));
  for (const [keyword, name] of Object.entries(KEYWORDS)) database.function(keyword, () => timeFunction(name, []));
  for (const name of TIME_FUNCTIONS) {
    // Deterministic as SQLite's own are, so that they stay allowed in indexes and generated columns.
    const options = { varargs: true, deterministic: true, safeIntegers: true };
    database.function(name, options, (...values) => timeFunction(name, values));
  }
  return database;
}

function randomBytes(length: number): Buffer {
  return Buffer.from(Uint8Array.from({ length }, () => Math.random() * 256));
}

/** Calls SQLite's own function, with JavaScript's time wherever it would have read the clock. */
function timeFunction(name: string, values: unknown[]): unknown {
  const position = name === "strftime" ? 1 : 0;
  const time = values.length === position ? "now" : values[position];
  const word = typeof time === "string" ? /^(?:(now)|subsec(?:ond)?)$/i.exec(time) : null;
  const given = word ? values.toSpliced(position, word[1] ? 1 : 0, new Date().toISOString()) : values;
  plain ??= openDatabase(":memory:");
  const call = plain.prepare(`SELECT ${name}(${given.map(() => "?")})`);
  return call
    .pluck()
    .safeIntegers()
    .get(...given);
}
