/** Puts the connections of a SQLite world under the controls, through JavaScript's generator and clock. */
import type { Database } from "better-sqlite3";
import { openDatabase } from "../../support/sqlite.js";
import { defineFunctions } from "../javascript/controls/sqlite-functions.js";

let plain: Database | undefined;

function randomBytes(length: number): Buffer {
  return Buffer.from(Uint8Array.from({ length }, () => Math.random() * 256));
}

export function controlFunctions(database: Database): Database {
  defineFunctions(database, {
    random: () => randomBytes(8).readBigInt64BE(),
    randomBytes,
    now: () => new Date(),
    plain: () => (plain ??= openDatabase(":memory:")),
  });
  return database;
}
