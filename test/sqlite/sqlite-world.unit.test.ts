import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { HandedOverDatabases } from "../../src/replay/sqlite/handover.js";
import { databaseImage, SqliteWorld } from "../../src/replay/sqlite/index.js";
import { readTables } from "../../src/replay/sqlite/rows.js";
import { sqliteDriver } from "../../src/support/sqlite.js";
import { tempFolder } from "../helpers/files.js";

const Sqlite = sqliteDriver();

const opened: SqliteWorld[] = [];
afterEach(() => {
  for (const world of opened.splice(0)) world.close();
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function worldOf(sql: string, ...steps: string[]) {
  const world = new SqliteWorld({ db: { sql } });
  opened.push(world);
  for (const step of steps) world.step(() => world.database("db").exec(step));
  return world;
}

const changes = (stream = "") => stream.trimEnd().split("\n").slice(1);
const streamOf = (world: SqliteWorld) => changes(world.snapshot().deltas.db);
const USERS = "CREATE TABLE users (id INTEGER PRIMARY KEY, name, code); INSERT INTO users VALUES (1, 'a', NULL);";

describe("change streams", () => {
  it("hold a versioned diff of each step", () => {
    const world = worldOf(
      USERS,
      "INSERT INTO users VALUES (2, 'b', 25.0); UPDATE users SET code = 7 WHERE id = 1",
      "UPDATE users SET name = name",
      "DELETE FROM users WHERE id = 2",
    );
    expect(world.snapshot().deltas.db).toBe(
      `{"format":"samerun-delta","version":1}
{"step":1,"table":"users","op":"update","key":{"id":1},"set":{"code":7}}
{"step":1,"table":"users","op":"insert","row":{"id":2,"name":"b","code":25.0}}
{"step":3,"table":"users","op":"delete","row":{"id":2,"name":"b","code":25.0}}
`,
    );
  });

  it("leave out what was rolled back or is not yet committed", () => {
    const world = worldOf(
      USERS,
      "BEGIN; DELETE FROM users; ROLLBACK",
      "UPDATE users SET code = 1; BEGIN; UPDATE users SET code = 2",
    );
    expect(streamOf(world)).toEqual(['{"step":2,"table":"users","op":"update","key":{"id":1},"set":{"code":1}}']);
    world.step(() => world.database("db").exec("COMMIT"));
    expect(streamOf(world)[1]).toBe('{"step":3,"table":"users","op":"update","key":{"id":1},"set":{"code":2}}');
  });

  it("count duplicates in a keyless table, and use the whole key of a WITHOUT ROWID one", () => {
    const world = worldOf(
      `CREATE TABLE log (line); INSERT INTO log VALUES ('x'), ('x');
       CREATE TABLE pairs (a, b, n, PRIMARY KEY (a, b)) WITHOUT ROWID; INSERT INTO pairs VALUES (1, 1, 0), (1, 2, 0)`,
      "DELETE FROM log WHERE rowid = 1; UPDATE pairs SET n = 5 WHERE b = 2",
    );
    expect(streamOf(world)).toEqual([
      '{"step":1,"table":"log","op":"delete","row":{"line":"x"}}',
      '{"step":1,"table":"pairs","op":"update","key":{"a":1,"b":2},"set":{"n":5}}',
    ]);
  });

  it("follow tables that are created, altered and dropped", () => {
    const world = worldOf("", "CREATE TABLE t (a)", "ALTER TABLE t ADD b", "CREATE INDEX i ON t (a)", "DROP TABLE t");
    const operations = streamOf(world).map((line) => `${JSON.parse(line).step} ${JSON.parse(line).op}`);
    expect(operations).toEqual(["1 create", "2 drop", "2 create", "4 drop"]);
  });

  it("keep what an async or failing action committed, and not the constructor's writes", async () => {
    const world = worldOf(USERS);
    const database = world.database("db").exec("UPDATE users SET name = 'set up'");
    const failing = world.step(async () => {
      await Promise.resolve();
      database.exec("UPDATE users SET code = 1");
      throw new Error("late");
    });
    await expect(failing).rejects.toThrow("late");
    expect(streamOf(world)).toEqual(['{"step":1,"table":"users","op":"update","key":{"id":1},"set":{"code":1}}']);
  });
});

describe("rows", () => {
  it("keep blobs, 64-bit integers, reals and invalid text exact", () => {
    const world = worldOf(`CREATE TABLE "t""" (__proto__); INSERT INTO "t""" VALUES
      (x'00ff'), (9223372036854775807), (1e300), (9e999), (CAST(x'ff' AS TEXT)), (char(65533)), ('a' || char(0) || 'b')`);
    const values = [
      '"a\\u0000b"',
      '"\ufffd"',
      "1e+300",
      "9223372036854775807",
      "9e999",
      '{"blob":"00ff"}',
      '{"text":"ff"}',
    ];
    expect(world.snapshot().tables['db.t"']?.json).toBe(`[${values.map((value) => `{"__proto__":${value}}`)}]`);
  });

  it("show FTS tables through their visible columns, and a contentless one through its index", () => {
    const world = worldOf(
      `CREATE VIRTUAL TABLE notes USING fts5(body); CREATE TABLE mail (body);
       CREATE VIRTUAL TABLE outer_ USING fts5(body, content=mail); CREATE VIRTUAL TABLE bare USING fts5(body, content='')`,
      "INSERT INTO notes VALUES ('hello')",
      "INSERT INTO notes (notes) VALUES ('optimize')",
      "INSERT INTO mail VALUES ('hi')",
      "INSERT INTO bare VALUES ('unseen')",
    );
    const touched = new Set(streamOf(world).map((line) => `${JSON.parse(line).step} ${JSON.parse(line).table}`));
    expect([...touched].slice(0, 4)).toEqual(["1 notes", "3 mail", "3 outer_", "4 bare_data"]);
    expect(world.snapshot().tables["db.notes"]?.json).toBe('[{"body":"hello"}]');
  });

  it("never run the view that an FTS table takes its content from", () => {
    const world = worldOf(`CREATE VIEW broken AS SELECT 1 AS rowid, json('{') AS body;
      CREATE VIRTUAL TABLE notes USING fts5(body, content = 'broken')`);
    expect(Object.keys(world.snapshot().tables)).toContain("db.notes_data");
  });

  it("are read again only in tables that changed", () => {
    const world = worldOf(`${USERS} CREATE TABLE other (a); INSERT INTO other VALUES (1)`);
    const before = world.snapshot().tables;
    world.step(() => world.database("db").exec("INSERT INTO users (name) VALUES (zeroblob(50000))"));
    const after = world.snapshot().tables;
    expect(after["db.other"]).toBe(before["db.other"]);
    expect(after["db.users"]).not.toEqual(before["db.users"]);
  });

  it("equal a full read after any statements", () => {
    const table = fc.constantFrom("a", "b", "c");
    const statement = fc.oneof(
      fc
        .tuple(table, fc.nat(20), fc.nat(9000))
        .map(([t, id, n]) => `REPLACE INTO ${t} (id, v) VALUES (${id}, hex(zeroblob(${n})))`),
      table.map((t) => `UPDATE ${t} SET v = substr(v, 2) || 'x'`),
      fc.tuple(table, fc.nat(20)).map(([t, id]) => `DELETE FROM ${t} WHERE id >= ${id}`),
      fc.constantFrom("VACUUM", "DELETE FROM a", "DROP TABLE b; CREATE TABLE b (id, v)"),
    );
    const schema = `PRAGMA auto_vacuum = FULL; CREATE TABLE a (id INTEGER PRIMARY KEY, v); CREATE TABLE b (id, v);
      CREATE TABLE c (id PRIMARY KEY, v) WITHOUT ROWID`;
    fc.assert(
      fc.property(fc.array(statement, { maxLength: 25, size: "max" }), (statements) => {
        const world = worldOf(schema);
        for (const each of statements) {
          world.step(() => world.database("db").exec(each));
          expect(Object.values(world.snapshot().tables)).toEqual([...readTables(world.database("db")).values()]);
        }
      }),
      { numRuns: 40 },
    );
  });
});

describe("fingerprints", () => {
  const value = fc.oneof(
    fc.constantFrom<unknown>(null, 1n, 1, "1", Buffer.from("1"), "", Buffer.alloc(0), "null", '{"blob":"31"}'),
    fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
    fc.double({ noNaN: true }).filter((real) => !Object.is(real, -0)),
    fc.string({ unit: "binary" }),
  );
  const rows = fc.array(fc.tuple(value, value), { minLength: 1, maxLength: 8 });
  const fingerprint = (content: unknown[][]) => {
    const world = worldOf("CREATE TABLE t (a, b)");
    for (const row of content) world.database("db").prepare("INSERT INTO t VALUES (?, ?)").run(row);
    return world.fingerprints()["db.t"];
  };

  it("never depend on the order of rows", () => {
    const shuffled = rows.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    fc.assert(
      fc.property(shuffled, ([one, other]) => fingerprint(one) === fingerprint(other)),
      { numRuns: 50 },
    );
  });

  it("change with any value or type, and with a duplicate", () => {
    fc.assert(
      fc.property(rows, value, ([first = [], ...rest], other) => {
        fc.pre(typeof other !== typeof first[0] || String(other) !== String(first[0]));
        const variants = [[first], [[other, first[1]]], [first, first]];
        expect(new Set(variants.map((variant) => fingerprint([...variant, ...rest]))).size).toBe(3);
      }),
      { numRuns: 60 },
    );
  });

  it("of named fields ignore the others", () => {
    const hashes = ["SELECT 1", "UPDATE users SET name = 'z'", "UPDATE users SET code = 1"].map((step) =>
      worldOf(USERS, step).fieldHash("db.users", ["id", "code"]),
    );
    expect(hashes[1]).toBe(hashes[0]);
    expect(hashes[2]).not.toBe(hashes[0]);
    expect(() => worldOf(USERS).fieldHash("db.users", ["cod"])).toThrow('no column "cod"');
  });
});

describe("a world", () => {
  it("gives an oracle copies of the start and the end, and is not changed by it", async () => {
    const world = worldOf(USERS, "UPDATE users SET code = 1");
    const before = world.snapshot();
    const codes = await world.onCopy((open) => {
      const seen = [open("db", "start"), open("db")].map((copy) =>
        copy.prepare("SELECT code FROM users").pluck().get(),
      );
      open("db").exec("DELETE FROM users");
      return seen;
    });
    expect(codes).toEqual([null, 1]);
    expect(world.snapshot()).toEqual(before);
  });

  it("starts afresh from SQL text, a database file or bytes", () => {
    const folder = tempFolder({ "a.sql": `\ufeff${USERS}\r\n`, "bad.sql": "CREATE TABEL" });
    new Sqlite(join(folder, "b.db")).exec(`PRAGMA journal_mode = WAL; ${USERS}`);
    const sources = {
      a: { file: join(folder, "a.sql") },
      b: { file: join(folder, "b.db") },
      c: databaseImage({ sql: USERS }),
    };
    for (let attempt = 0; attempt < 2; attempt++) {
      const world = new SqliteWorld(sources);
      opened.push(world);
      for (const name of ["a", "b", "c"])
        expect(world.database(name).prepare("DELETE FROM users").run().changes).toBe(1);
    }
    expect(() => new SqliteWorld({ a: { file: join(folder, "bad.sql") } })).toThrow(/bad\.sql: near "TABEL"/);
  });

  it("lets the controls reach SQL's clock and randomness", () => {
    vi.useFakeTimers({ now: new Date("2023-05-18T12:00:00Z") });
    vi.spyOn(Math, "random").mockReturnValue(0.5);
    const row = worldOf(
      "CREATE TABLE t (at DEFAULT CURRENT_TIMESTAMP); CREATE INDEX i ON t (date(at))",
      "INSERT INTO t DEFAULT VALUES",
    )
      .database("db")
      .prepare(
        "SELECT at, date('now', '+1 day'), strftime('%Y'), typeof(unixepoch()), hex(randomblob(2)), date(0, 'unixepoch') FROM t",
      )
      .raw()
      .get();
    expect(row).toEqual(["2023-05-18 12:00:00", "2023-05-19", "2023", "integer", "8080", "1970-01-01"]);
  });
});

describe("files that are handed over", () => {
  it.each(["DELETE", "WAL"])("give what a world gives, in journal mode %s", (mode) => {
    const steps = [
      "UPDATE users SET code = 1",
      "BEGIN; DELETE FROM users",
      "ROLLBACK; INSERT INTO users (id) VALUES (5)",
    ];
    const folder = tempFolder();
    const database = new Sqlite(join(folder, "shop.db")).exec(`PRAGMA journal_mode = ${mode}; ${USERS}`);
    const watched = new HandedOverDatabases({ db: "shop.db" }, folder);
    for (const step of steps) {
      database.exec(step);
      watched.afterStep();
    }
    expect(watched.snapshot()).toEqual(worldOf(USERS, ...steps).snapshot());
    expect(changes(watched.snapshot().deltas.db)).toHaveLength(2);
  });

  it("are refused if missing, not a database, or outside the working folder", () => {
    const folder = tempFolder({ "notes.txt": "This is no database, although it is long enough to have a header." });
    symlinkSync(join(tempFolder({ "other.db": "" }), "other.db"), join(folder, "link.db"));
    expect(() => new HandedOverDatabases({ db: "gone.db" }, folder)).toThrow(/names gone\.db as "db".*no such file/);
    expect(() => new HandedOverDatabases({ db: "notes.txt" }, folder)).toThrow("not a database");
    expect(() => new HandedOverDatabases({ db: "link.db" }, folder)).toThrow("outside the working folder");
  });
});
