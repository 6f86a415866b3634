/** The state that an environment keeps without saying so: files in its working folder, and SQLite databases. */
import { isUtf8 } from "node:buffer";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Snapshot } from "../../core/environment/evidence.js";
import { Censored, type Session } from "../../core/environment/session.js";
import type { Table, Tables } from "../../core/trace/state.js";
import { messageOf } from "../../support/errors.js";
import type { Host } from "../host.js";
import { quiet } from "../host-session.js";
import { tableOf } from "../sqlite/rows.js";
import { wrapSession } from "../wrap-session.js";
import { committedTables, listFolder, SIDECAR, scanFile } from "./folder-state.js";

const LARGEST_TEXT = 256 * 1024;
const FILES = "(files)";

/** For each open database in memory, its rows by table, as JSON text. */
const inMemory = z.array(z.array(z.tuple([z.string(), z.string()])));

/** A text has a row for each line, so that a change shows as text, and a word that varies can be left out. */
function rowsOfFile(path: string, file: string, { size, sha256 }: { size: number; sha256: string }): object[] {
  const bytes = size <= LARGEST_TEXT ? readFileSync(file) : undefined;
  if (!bytes || !isUtf8(bytes) || bytes.includes(0)) return [{ path, size, sha256 }];
  const lines = bytes.toString().match(/[^\n]*\n|[^\n]+/g) ?? [""];
  return lines.map((text, at) => ({ path, line: at + 1, text }));
}

function* filesIn(folder: string, declared: ReadonlySet<string>) {
  const databases = new Set(declared);
  for (const { path, kind } of listFolder(folder)) {
    const file = join(folder, path);
    if (kind !== "file" || databases.has(file.replace(SIDECAR, "")) || path.split("/").includes("__pycache__"))
      continue;
    const content = scanFile(file);
    const tables = content.isDatabase ? committedTables(file) : undefined;
    if (tables) databases.add(file);
    yield { path, file, content, tables };
  }
}

function tablesOnDisk(root: string, declared: ReadonlySet<string>): [string, Table][] {
  const found: [string, Table][] = [];
  const rows: object[] = [];
  const add = (database: string, tables: Map<string, Table>) => {
    for (const [name, table] of tables) found.push([`${database}:${name}`, table]);
  };
  for (const { path, file, content, tables } of filesIn(join(root, "work"), declared)) {
    if (tables) add(path, tables);
    else for (const row of rowsOfFile(path, file, content)) rows.push(row);
  }
  // The home and temporary folder holds libraries' caches too, and its names are often random.
  const temporary = [...filesIn(join(root, "tmp"), declared)].flatMap(({ tables }) => tables ?? []);
  for (const [at, tables] of temporary.entries()) add(`(temporary ${at + 1})`, tables);
  return rows.length > 0 ? [...found, [FILES, tableOf(rows.map((row) => JSON.stringify(row)))]] : found;
}

function tablesInMemory(json = "[]"): [string, Table][] {
  return inMemory
    .parse(JSON.parse(json))
    .filter((tables) => tables.length > 0)
    .flatMap((tables, at) =>
      tables.map(([name, rows]): [string, Table] => [`(memory ${at + 1}):${name}`, { form: "rows", json: rows }]),
    );
}

/** Adds them to each snapshot. Files are read from outside, so no call is sent while a snapshot is under way. */
export function withUndeclaredState(session: Session, host: Host): Session {
  let gate: Promise<unknown> = Promise.resolve();

  async function snapshot(): Promise<Snapshot> {
    const [own, memory, { databases = {} }] = await Promise.all([
      session.snapshot(),
      session.inspect("databases"),
      session.started,
    ]);
    try {
      const declared = new Set(Object.values(databases).map((path) => host.launch.outsidePath(path)));
      const found = [...tablesOnDisk(host.scratch.root, declared), ...tablesInMemory(memory.value)];
      const tables: Tables = { ...Object.fromEntries(found), ...own.tables };
      return found.length > 0 ? { ...own, tables } : own;
    } catch (error) {
      throw new Censored({ ending: "infrastructure", reason: `its files cannot be read: ${messageOf(error)}` });
    }
  }

  return wrapSession(session, (send) => quiet(gate.then(() => send(session))), {
    snapshot() {
      const taken = quiet(gate.then(snapshot));
      gate = taken;
      return taken;
    },
    end: () => gate.catch(() => {}).then(() => session.end()),
  });
}
