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
import { closing, type DatabaseSource, databaseImage, openImage, openReader, withoutLogMark } from "./image.js";
import { snapshotOf, Tracker } from "./tracker.js";

/** Opens a private copy of a database, as it is now or as it was before the first step. */
export type OpenCopy = (name: string, when?: "now" | "start") => Database;

interface Connections {
  writer: Database;
  /** A second connection, because the writer also sees what it has not committed. */
  reader: Database;
  /** Gives another value after each commit. */
  dataVersion: Statement;
}

interface Member {
  path: string;
  /** Of its source. It never advances. */
  pristine: Tracker;
  /** Most runs use few of their databases, so each is opened at its first use. */
  connections?: Connections;
  watch?: { tracker: Tracker; start: Buffer; version: unknown };
}

/** What a source holds depends on its bytes alone, so worlds that are made from the same ones read them once. */
const pristines = new WeakMap<DatabaseSource, Tracker>();

function pristineOf(source: DatabaseSource): Tracker {
  const [image, known] = [databaseImage(source), pristines.get(source)];
  if (known?.image.equals(image)) return known;
  const pristine = closing(openImage(withoutLogMark(Buffer.from(image))), (database) => new Tracker(database));
  pristines.set(source, pristine);
  return pristine;
}

function connect({ path, pristine }: Member): Connections {
  writeFileSync(path, pristine.image);
  const writer = controlFunctions(openDatabase(path));
  writer.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA cache_spill = OFF");
  const reader = openReader(path);
  return { writer, reader, dataVersion: reader.prepare("PRAGMA data_version").pluck() };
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
        this.#members.set(name, { path, pristine: pristineOf(source) });
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  database(name: string): Database {
    const member = this.#member(name);
    member.connections ??= connect(member);
    return member.connections.writer;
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
    for (const { connections } of this.#members.values()) {
      connections?.reader.close();
      connections?.writer.close();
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
    const { reader, dataVersion } = member.connections ?? {};
    const version = dataVersion?.get();
    if (!member.watch) {
      const tracker = new Tracker(reader, member.pristine);
      member.watch = { tracker, start: tracker.image, version };
    } else if (reader && member.watch.version !== version) {
      member.watch.tracker.advance(reader, this.#steps);
      member.watch.version = version;
    }
    return member.watch;
  }
}
