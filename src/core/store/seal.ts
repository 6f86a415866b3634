/**
 * A hash of a whole store, in a file beside it. Records have hashes of their own; this one also covers the bytes
 * between them. A store that is being written, or whose writer was killed, has none.
 */
import { createHash } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync, readSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import type Database from "better-sqlite3";

const sealOf = (db: Database.Database) => `${db.name}.sha256`;

/** Gives `use` the line that `sha256sum` would print, while `begin` holds a lock that keeps the file as it is. */
function whileLocked<Result>(db: Database.Database, begin: string, use: (line: string) => Result): Result {
  const file = openSync(db.name, "r");
  try {
    db.exec(begin);
    const [hash, chunk] = [createHash("sha256"), Buffer.allocUnsafe(2 ** 20)];
    for (let size = readSync(file, chunk); size > 0; size = readSync(file, chunk)) hash.update(chunk.subarray(0, size));
    return use(`${hash.digest("hex")}  ${basename(db.name)}\n`);
  } finally {
    if (db.inTransaction) db.exec("ROLLBACK");
    // Only now: closing any descriptor of a file gives up this process's locks on it.
    closeSync(file);
  }
}

/** Call it inside each transaction that writes. */
export function unseal(db: Database.Database): void {
  rmSync(sealOf(db), { force: true });
}

export function seal(db: Database.Database): void {
  try {
    whileLocked(db, "BEGIN IMMEDIATE", (line) => writeFileSync(sealOf(db), line, { mode: 0o600 }));
  } catch {
    // As on a full disk. The evidence is written, and is sound without a seal.
  }
}

export function sealIsBroken(db: Database.Database): boolean {
  if (!existsSync(sealOf(db))) return false;
  return whileLocked(db, "BEGIN; SELECT count(*) FROM sqlite_schema", (line) => {
    const sealed = existsSync(sealOf(db)) ? readFileSync(sealOf(db), "utf8").trim() : "";
    return sealed !== "" && sealed !== line.trim();
  });
}
