import type Database from "better-sqlite3";
import { LRUCache } from "lru-cache";
import { codeOf, InputError, messageOf, StoreError } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { sqliteDriver } from "../../support/sqlite.js";
import { seal, sealIsBroken, unseal } from "./seal.js";

const STORE_VERSION = 1;
const APPLICATION_ID = 0x53_52_55_4e;
const PAGE = 200;
const FLUSH_MS = 1000;
const FLUSH_BYTES = 8 * 1024 * 1024;
/** Longer strings are stored once, by hash, and stand in a record as NUL and that hash. */
const INLINE_LENGTH = 200;
const REFERENCE = /"\\u0000([0-9a-f]{64})"/g;

const SCHEMA = `
  CREATE TABLE records (
    seq INTEGER PRIMARY KEY, audit INTEGER NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
    body TEXT NOT NULL, digest TEXT NOT NULL
  );
  CREATE INDEX records_by_key ON records (audit, kind, key);
  CREATE INDEX records_in_order ON records (audit, kind);
  CREATE TABLE blobs (hash TEXT PRIMARY KEY, text TEXT NOT NULL);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${STORE_VERSION};`;

interface Row {
  seq: number;
  audit: number;
  kind: string;
  key: string;
  body: string;
  digest: string;
}

const digestOf = ({ audit, kind, key, body }: Omit<Row, "seq" | "digest">) =>
  sha256(`${audit}\n${kind}\n${key}\n${body}`);

/** Append-only JSON records in SQLite. Each is checked against its hash whenever it is read. */
export class Records {
  private readonly db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();
  private readonly texts = new LRUCache<string, string>({ maxSize: 8e6, sizeCalculation: (text) => text.length + 1 });
  /** Of the latest values written: a case's attempts repeat most of theirs. */
  private readonly hashes = new LRUCache<string, string>({
    max: 100,
    maxSize: 2e6,
    sizeCalculation: (_, text) => text.length,
  });
  private rows: Omit<Row, "seq">[] = [];
  private readonly blobs = new Map<string, string>();
  private waitingBytes = 0;
  private written = false;
  private lastFlush = performance.now();

  constructor(
    readonly path: string,
    mode: "read" | "append" | "create",
  ) {
    const Sqlite = sqliteDriver();
    // Read-only where the file is, but otherwise writable, so that a killed writer's journal can be rolled back.
    this.db = this.reading(() => new Sqlite(path, { fileMustExist: mode !== "create", timeout: 60_000 }));
    if (mode === "create") {
      this.writing(() => {
        if (!this.db.prepare("SELECT 1 FROM sqlite_schema").get()) this.db.exec(SCHEMA);
      });
    }
    const problem = this.whyForeign();
    if (problem) {
      this.db.close();
      throw new InputError(`${path} ${problem}.`);
    }
    if (mode === "read") this.db.pragma("query_only = ON");
  }

  /** Written in batches; reads and `flush` see everything appended so far. */
  append(audit: number, kind: string, key: string, value: unknown): void {
    const body = JSON.stringify(value, (_, member) => (typeof member === "string" ? this.intern(member) : member));
    const row = { audit, kind, key: JSON.stringify(key), body };
    this.rows.push({ ...row, digest: digestOf(row) });
    this.waitingBytes += body.length;
    if (this.waitingBytes > FLUSH_BYTES || performance.now() - this.lastFlush > FLUSH_MS) this.flush();
  }

  /** Writes the first record of a new audit, and gives that audit's number. */
  appendFirst(kind: string, value: unknown): number {
    return this.writing(() => {
      const audit = 1 + Number(this.statement("SELECT coalesce(max(audit), 0) FROM records").pluck().get());
      this.append(audit, kind, "", value);
      this.flush();
      return audit;
    });
  }

  flush(): void {
    this.lastFlush = performance.now();
    if (this.rows.length === 0) return;
    this.writing(() => {
      const addBlob = this.statement("INSERT OR IGNORE INTO blobs VALUES (?, ?)");
      for (const [hash, text] of this.blobs) addBlob.run(hash, text);
      const add = this.statement("INSERT INTO records VALUES (NULL, :audit, :kind, :key, :body, :digest)");
      for (const row of this.rows) add.run(row);
    });
    this.rows = [];
    this.blobs.clear();
    this.waitingBytes = 0;
  }

  /** Records in the order written. Read in pages, so that no lock is held while the caller works. */
  *read<Value>(audit: number, kind: string, key?: string): Generator<Value> {
    if (this.rows.some((row) => row.kind === kind)) this.flush();
    const [filter, keys] = key === undefined ? ["", []] : ["AND key = ?", [JSON.stringify(key)]];
    const page = this.statement(
      `SELECT * FROM records WHERE audit = ? AND kind = ? ${filter} AND seq > ? ORDER BY seq LIMIT ${PAGE}`,
    );
    for (let after = 0, full = true; full; ) {
      const rows = this.reading(() => page.all(audit, kind, ...keys, after) as Row[]);
      for (const row of rows) yield this.valueOf(row) as Value;
      after = rows.at(-1)?.seq ?? 0;
      full = rows.length === PAGE;
    }
  }

  keys(audit: number, kind: string): string[] {
    this.flush();
    const keys = this.statement("SELECT key FROM records WHERE audit = ? AND kind = ? ORDER BY seq").pluck();
    return this.reading(() => (keys.all(audit, kind) as string[]).map((key) => JSON.parse(key) as string));
  }

  count(audit: number, kind: string): number {
    this.flush();
    const count = this.statement("SELECT count(*) FROM records WHERE audit = ? AND kind = ?").pluck();
    return this.reading(() => count.get(audit, kind) as number);
  }

  /** The audits that have a record of `kind`. */
  auditsWith(kind: string): number[] {
    const audits = this.statement("SELECT DISTINCT audit FROM records WHERE kind = ? ORDER BY audit").pluck();
    return this.reading(() => audits.all(kind) as number[]);
  }

  /** Everything in the file that is not as it was written. */
  damage(): string[] {
    const found: string[] = [];
    try {
      const integrity = this.db.prepare("PRAGMA integrity_check").pluck().all() as string[];
      found.push(...integrity.filter((line) => line !== "ok"));
      const hashes = new Set<string>();
      for (const blob of this.statement("SELECT * FROM blobs").iterate() as Iterable<{ hash: string; text: string }>) {
        if (sha256(blob.text) !== blob.hash) found.push(`stored value ${blob.hash.slice(0, 12)} has changed`);
        hashes.add(blob.hash);
      }
      let previous = 0;
      for (const row of this.statement("SELECT * FROM records ORDER BY seq").iterate() as Iterable<Row>) {
        const name = `${row.kind} record ${row.key} of audit ${row.audit}`;
        const lacksValue = [...row.body.matchAll(REFERENCE)].some(([, hash = ""]) => !hashes.has(hash));
        if (row.seq !== previous + 1) found.push(`records before the ${name} are gone`);
        if (digestOf(row) !== row.digest) found.push(`the ${name} has changed`);
        else if (lacksValue) found.push(`a value of the ${name} is gone`);
        previous = row.seq;
      }
      if (found.length === 0 && sealIsBroken(this.db)) found.push("the file has changed since it was last written");
    } catch (error) {
      found.push(messageOf(error));
    }
    return found;
  }

  close(): void {
    try {
      this.flush();
      if (this.written) seal(this.db);
    } finally {
      this.db.close();
    }
  }

  private whyForeign(): string | undefined {
    const pragma = (name: string) => this.reading(() => this.db.pragma(name, { simple: true }));
    if (pragma("page_count") === 0)
      return "holds no audit: the one that made it ended at once. Run samerun audit again";
    if (pragma("application_id") !== APPLICATION_ID) return "is not a samerun evidence store";
    const version = pragma("user_version");
    if (version === STORE_VERSION) return undefined;
    return `is an evidence store of format ${version}, and this samerun reads ${STORE_VERSION}. Upgrade samerun`;
  }

  private intern(value: string): string {
    if (value.length <= INLINE_LENGTH && !value.startsWith("\0")) return value;
    const known = this.hashes.get(value);
    if (known) return `\0${known}`;
    // As JSON, since SQLite's UTF-8 cannot hold a lone surrogate.
    const text = JSON.stringify(value);
    const hash = sha256(text);
    if (!this.texts.get(hash) && !this.blobs.has(hash)) {
      this.blobs.set(hash, text);
      this.texts.set(hash, value);
      this.waitingBytes += text.length;
    }
    this.hashes.set(value, hash);
    return `\0${hash}`;
  }

  private valueOf(row: Row): unknown {
    if (digestOf(row) !== row.digest) throw this.damaged();
    const value: unknown = JSON.parse(row.body);
    return row.body.includes("\\u0000") ? this.resolved(value) : value;
  }

  /** Puts stored values in place of their references. A reviver would take several times as long. */
  private resolved(value: unknown): unknown {
    if (typeof value === "string") return value.startsWith("\0") ? this.blob(value.slice(1)) : value;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.resolved(item));
    const members = value as Record<string, unknown>;
    for (const key of Object.keys(members)) members[key] = this.resolved(members[key]);
    return members;
  }

  private blob(hash: string): string {
    const known = this.texts.get(hash);
    if (known !== undefined) return known;
    const stored = () => this.statement("SELECT text FROM blobs WHERE hash = ?").pluck().get(hash);
    const text = this.blobs.get(hash) ?? this.reading(stored);
    if (typeof text !== "string" || sha256(text) !== hash) throw this.damaged();
    const value = JSON.parse(text) as string;
    this.texts.set(hash, value);
    return value;
  }

  private damaged(cause = "a record no longer has its hash"): InputError {
    return new InputError(`${this.path} cannot be read: ${cause}. Check it with samerun verify, or audit anew.`);
  }

  private statement(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.reading(() => this.db.prepare(sql));
    this.statements.set(sql, statement);
    return statement;
  }

  private reading<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.damaged(messageOf(error));
    }
  }

  private writing<Result>(work: () => Result): Result {
    try {
      const unsealed = () => {
        unseal(this.db);
        this.written = true;
        return work();
      };
      return this.db.transaction(unsealed).immediate();
    } catch (error) {
      if (codeOf(error) === "SQLITE_NOTADB") throw this.damaged(messageOf(error));
      if (!codeOf(error)?.startsWith("SQLITE_")) throw error;
      throw new StoreError(`cannot write ${this.path}: ${messageOf(error)}. Check that the disk has room.`);
    }
  }
}
