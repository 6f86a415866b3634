/** A database as bytes: what a fresh database or a copy is made from. */
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Database } from "better-sqlite3";
import { InputError, messageOf } from "../../support/errors.js";
import { NoSqliteError, openDatabase } from "../../support/sqlite.js";

/** SQL text, a file that holds SQL text or a database, or the bytes of a database. */
export type DatabaseSource = { sql: string } | { file: string | URL } | Uint8Array;

const MAGIC = "SQLite format 3\0";
const LARGEST_MIB = 256;

/** The bytes of the database that a source describes. */
export function databaseImage(source: DatabaseSource): Buffer {
  if (source instanceof Uint8Array) return Buffer.from(source.buffer, source.byteOffset, source.length);
  if ("sql" in source) return closing(openDatabase(":memory:"), (database) => imageOf(database.exec(source.sql)));
  const path = source.file instanceof URL ? fileURLToPath(source.file) : source.file;
  try {
    const bytes = readFileSync(path);
    if (bytes.toString("latin1", 0, MAGIC.length) === MAGIC) return closing(openReader(path), imageOf);
    return databaseImage({ sql: bytes.toString("utf8").replace(/^\ufeff/, "") });
  } catch (error) {
    if (error instanceof NoSqliteError) throw error;
    throw new InputError(`${path}: ${messageOf(error)}. Give an SQLite database, or SQL text that builds one.`);
  }
}

/** A connection that sees only what others have committed, and fails at once on a lock. */
export function openReader(path: string): Database {
  return openDatabase(path, { readonly: true, fileMustExist: true, timeout: 0 });
}

export function imageOf(database: Database): Buffer {
  const size = Number(database.pragma("page_count", { simple: true })) * pageSize(database);
  if (size > LARGEST_MIB * 2 ** 20) throw new InputError(`the database is larger than ${LARGEST_MIB} MiB`);
  return withoutLogMark(size === 0 ? Buffer.alloc(0) : database.serialize());
}

/** Clears, in place, the two bytes that mark write-ahead logging, with which an image cannot be opened in memory. */
export function withoutLogMark(image: Buffer): Buffer {
  return image.length >= 20 ? image.fill(1, 18, 20) : image;
}

export function openImage(image: Buffer): Database {
  return openDatabase(image.length > 0 ? image : ":memory:");
}

export function pageSize(database: Database): number {
  return Number(database.pragma("page_size", { simple: true }));
}

export function closing<Result>(database: Database, use: (database: Database) => Result): Result {
  try {
    return use(database);
  } finally {
    database.close();
  }
}
