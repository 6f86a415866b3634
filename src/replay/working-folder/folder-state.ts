/** A folder as state: a table of its files, and the tables of each SQLite database among them. */
import { createHash } from "node:crypto";
import {
  closeSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Table, Tables } from "../../core/trace/state.js";
import { InputError } from "../../support/errors.js";
import { limitOf, theLimit } from "../../support/input-limits.js";
import { sqliteDriver } from "../../support/sqlite.js";
import { closing } from "../sqlite/image.js";
import { readTables, tableOf } from "../sqlite/rows.js";

const SQLITE_MAGIC = "SQLite format 3\0";
export const SIDECAR = /-(wal|shm|journal)$/;
const chunk = Buffer.allocUnsafe(2 ** 20);

export interface Entry {
  /** Relative to the folder. */
  path: string;
  kind: "file" | "folder" | "link" | "special";
}

/** Everything in `folder`, parents first. Links are not followed. */
export function listFolder(folder: string): Entry[] {
  const entries: Entry[] = [];
  let bytes = 0;
  const visit = (parent: string) => {
    for (const name of readdirSync(join(folder, parent)).sort()) {
      const path = join(parent, name);
      const stats = lstatSync(join(folder, path));
      const kind = stats.isDirectory()
        ? "folder"
        : stats.isFile()
          ? "file"
          : stats.isSymbolicLink()
            ? "link"
            : "special";
      bytes += stats.size;
      entries.push({ path, kind });
      const passed = entries.length > limitOf("entries") ? "entries" : bytes > limitOf("folder") ? "folder" : undefined;
      if (passed) throw new InputError(`the working folder is over ${theLimit(passed)}; give it only its data`);
      if (kind === "folder") visit(path);
    }
  };
  visit("");
  return entries;
}

export function scanFile(path: string): { size: number; sha256: string; isDatabase: boolean } {
  const descriptor = openSync(path, "r");
  const hash = createHash("sha256");
  let [size, isDatabase] = [0, false];
  try {
    for (let length = readSync(descriptor, chunk); length > 0; length = readSync(descriptor, chunk)) {
      if (size === 0) isDatabase = chunk.toString("latin1", 0, Math.min(length, SQLITE_MAGIC.length)) === SQLITE_MAGIC;
      hash.update(chunk.subarray(0, length));
      size += length;
    }
  } finally {
    closeSync(descriptor);
  }
  return { size, sha256: hash.digest("hex"), isDatabase };
}

/** Reads a copy, since even a reader leaves files beside a database. Undefined if SQLite cannot read it. */
export function committedTables(path: string): Map<string, Table> | undefined {
  const Sqlite = sqliteDriver();
  const folder = mkdtempSync(join(tmpdir(), "samerun-database-"));
  try {
    for (const suffix of ["", "-wal", "-journal"].filter((each) => existsSync(path + each))) {
      copyFileSync(path + suffix, join(folder, `copy${suffix}`));
    }
    return closing(new Sqlite(join(folder, "copy")), readTables);
  } catch (error) {
    if (error instanceof Sqlite.SqliteError) return undefined;
    throw error;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Files are kept as hashes, so that a trace holds nothing of a file that no call read. */
export function folderState(folder: string): Tables {
  const rows: object[] = [];
  const tables: [string, Table][] = [];
  const databases = new Set<string>();
  for (const { path, kind } of listFolder(folder)) {
    if (databases.has(path.replace(SIDECAR, "")) || path.split("/").includes("__pycache__")) continue;
    if (kind !== "file") {
      rows.push({ path, kind, ...(kind === "link" && { target: readlinkSync(join(folder, path)) }) });
      continue;
    }
    const { isDatabase, ...content } = scanFile(join(folder, path));
    const database = isDatabase ? committedTables(join(folder, path)) : undefined;
    rows.push(database ? { path, kind: "sqlite" } : { path, kind, ...content });
    if (database) databases.add(path);
    for (const [name, table] of database ?? []) tables.push([`${path}:${name}`, table]);
  }
  return Object.fromEntries([["files", tableOf(rows.map((row) => JSON.stringify(row)))], ...tables]);
}
