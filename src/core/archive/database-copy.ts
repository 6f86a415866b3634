import { createWriteStream, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { InputError, messageOf } from "../../support/errors.js";
import { checkLimit } from "../../support/input-limits.js";
import { openDatabase } from "../../support/sqlite.js";
import type { ArchiveFile } from "./archive-file.js";
import { byteChunks } from "./text-stream.js";

/** Gives the rows of an SQL query. */
export type Query = <Row>(sql: string, ...parameters: string[]) => Row[];

/**
 * Lets `read` query a copy of an SQLite file and its write-ahead log. Even a read-only connection to the user's own
 * would leave files beside it.
 */
export async function* readDatabase<Item>(file: ArchiveFile, read: (query: Query) => Iterable<Item>) {
  checkLimit("decompressed", statSync(file.path).size, "the database is over");
  const folder = mkdtempSync(join(tmpdir(), "samerun-database-"));
  const copy = join(folder, "copy");
  const remove = () => rmSync(folder, { recursive: true, force: true });
  process.once("exit", remove);
  try {
    await pipeline(byteChunks(file.path), createWriteStream(copy));
    const log = `${file.path}-wal`;
    if (existsSync(log)) await pipeline(byteChunks(file.companion(log).path), createWriteStream(`${copy}-wal`));
    const database = openDatabase(copy, { readonly: true });
    try {
      yield* read(<Row>(sql: string, ...parameters: string[]) => {
        try {
          return database.prepare<string[], Row>(sql).all(...parameters);
        } catch (error) {
          throw new InputError(`the database cannot be read (${messageOf(error)}). Copy it again, with any -wal file`);
        }
      });
    } finally {
      database.close();
    }
  } finally {
    process.off("exit", remove);
    remove();
  }
}
