import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Database, Statement } from "better-sqlite3";
import { rowsFingerprint } from "../../core/trace/canonical.js";
import type { JsonObject } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { project } from "../../core/trace/row-diff.js";
import { type Deltas, fingerprintOf, type Tables } from "../../core/trace/state.js";
import { InputError } from "../../support/errors.js";
import { openDatabase } from "../../support/sqlite.js";
import { controlFunctions } from "./controlled-functions.js";
import { type DatabaseSource, databaseImage, openImage, openReader } from "./image.js";
import { snapshotOf, Tracker } from "./tracker.js";

/** Opens a private copy of a database, as it is now or as it was before the first step. */
export type OpenCopy = (name: string, when?: "now" | "start") => Database;

interface Member {
  writer: Database;
  /** A second connection, because the writer also sees what it has not committed. */
  reader: Database;
  /** Gives another value after each commit. */
  dataVersion: Statement;
  watch?: { tracker: Tracker; start: Buffer; version: unknown };
}

/**
 * Fresh databases for one attempt, with their change streams. What is written before the first step or snapshot
 * belongs to the starting state.
 */
export class SqliteWorld {
  readonly #folder = mkdtempSync(join(tmpdir(), "samerun-sqlite-"));
  readonly #members = new Map<string, Member>();
  #steps = 0;

  constructor(sources: Record<string, DatabaseSource>) {
    try {
      for (const [name, source] of Object.entries(sources)) {
        const path = join(this.#folder, `${this.#members.size}.db`);
        writeFileSync(path, databaseImage(source));
        const writer = controlFunctions(openDatabase(path));
        writer.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA cache_spill = OFF");
        const reader = openReader(path);
        this.#members.set(name, { writer, reader, dataVersion: reader.prepare("PRAGMA data_version").pluck() });
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  database(name: string): Database {
    return this.#member(name).writer;
  }

  /** Runs one action, which may be async or throw, and adds what it committed to the change streams. */
  step<Result>(action: () => Result): Result {
    this.#capture();
    this.#steps++;
    let result: Result | undefined;
    try {
      result = action();
      return result instanceof Promise ? (result.finally(() => this.#capture()) as Result) : result;
    } finally {
      if (!(result instanceof Promise)) this.#capture();
    }
  }

  /** The committed rows and the change streams. Nothing that happens later changes what it returns. */
  snapshot(): { tables: Tables; deltas: Deltas } {
    return snapshotOf([...this.#members].map(([name, member]) => [name, this.#watch(member).tracker]));
  }

  /** The row fingerprint of each `database.table`. */
  fingerprints(): Record<string, string> {
    const tables = Object.entries(this.snapshot().tables);
    return Object.fromEntries(tables.map(([name, table]) => [name, fingerprintOf(table)]));
  }

  /** The row fingerprint of some columns of a `database.table`. */
  fieldHash(table: string, columns: string[]): string {
    const { tables } = this.snapshot();
    const json = tables[table]?.json;
    if (json === undefined) throw new InputError(`No table "${table}". There are: ${Object.keys(tables).join(", ")}.`);
    const rows = parseJson(json) as JsonObject[];
    const missing = columns.find((column) => rows[0] && !Object.hasOwn(rows[0], column));
    if (missing !== undefined) throw new InputError(`The table "${table}" has no column "${missing}".`);
    return rowsFingerprint(rows.map((row) => project(row, columns)));
  }

  /** Runs an oracle on copies, which it may change freely, and closes them. */
  async onCopy<Result>(oracle: (open: OpenCopy) => Result): Promise<Awaited<Result>> {
    const copies = new Map<string, Database>();
    try {
      return await oracle((name, when = "now") => {
        const { start, tracker } = this.#watch(this.#member(name));
        const key = `${when} ${name}`;
        const copy = copies.get(key) ?? controlFunctions(openImage(when === "start" ? start : tracker.image));
        copies.set(key, copy);
        return copy;
      });
    } finally {
      for (const copy of copies.values()) copy.close();
    }
  }

  close(): void {
    for (const { reader, writer } of this.#members.values()) {
      reader.close();
      writer.close();
    }
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #member(name: string): Member {
    const member = this.#members.get(name);
    if (!member) throw new InputError(`No database "${name}". There are: ${[...this.#members.keys()].join(", ")}.`);
    return member;
  }

  #capture(): void {
    for (const member of this.#members.values()) this.#watch(member);
  }

  /** Brings a database's tracker up to date. */
  #watch(member: Member): NonNullable<Member["watch"]> {
    const version = member.dataVersion.get();
    if (!member.watch) {
      const tracker = new Tracker(member.reader);
      member.watch = { tracker, start: tracker.image, version };
    } else if (member.watch.version !== version) {
      member.watch.tracker.advance(member.reader, this.#steps);
      member.watch.version = version;
    }
    return member.watch;
  }
}
