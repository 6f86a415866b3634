import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { sqliteDriver } from "../../../src/support/sqlite.js";
import { projectRoot, tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { runtimePython } from "./experiments.js";

const Database = sqliteDriver();

const APPLY = `import json, sys
from appworld_rows import rows_after
json.dump([rows_after("app", stream) for stream in json.load(sys.stdin)], sys.stdout)`;

const LONG = "x".repeat(9000);
const BASE = `CREATE TABLE notes (id INTEGER PRIMARY KEY, body COLLATE NOCASE);
  CREATE TABLE tags (body);
  CREATE VIRTUAL TABLE notes_fts USING fts5(body);
  INSERT INTO notes VALUES (1, 25), (2, 'a'), (3, '${LONG}a');
  INSERT INTO tags VALUES ('a'), ('a');
  INSERT INTO notes_fts VALUES ('a');`;
const TABLES = ["notes", "tags", "notes_fts"];

const statement = fc
  .tuple(
    fc.constantFrom(...TABLES),
    fc.integer({ min: 1, max: 3 }),
    fc.constantFrom("25", "25.0", "'a'", "'A'", "NULL", `'${LONG}a'`, `'${LONG}b'`),
  )
  .chain(([table, row, value]) =>
    fc.constantFrom(
      `INSERT INTO ${table} (body) VALUES (${value})`,
      `UPDATE ${table} SET body = ${value} WHERE rowid = ${row}`,
      `DELETE FROM ${table} WHERE rowid = ${row}`,
    ),
  );

function allRows(statements: string[]): string {
  const database = new Database(":memory:").exec(BASE).exec(statements.join(";"));
  const rows = TABLES.map((table) => {
    const query = `SELECT ${table === "notes" ? "id" : "''"} || quote(body) FROM ${table}`;
    return database.prepare(query).pluck().all().sort();
  });
  database.close();
  return JSON.stringify(rows);
}

it.skipIf(!hasPython)(
  "two streams differ from the base alike exactly if their rows are equal (needs Python)",
  async () => {
    const cwd = tempFolder();
    mkdirSync(join(cwd, "data/base_dbs"), { recursive: true });
    new Database(join(cwd, "data/base_dbs/app.db")).exec(BASE).close();
    const samples = [[], ...fc.sample(fc.array(statement, { minLength: 1, maxLength: 3 }), 600)];
    const input = JSON.stringify(
      samples.map((each) => each.map((sql) => `${JSON.stringify([sql, [], false])}\n`).join("")),
    );
    const env = { PYTHONPATH: join(projectRoot, "src/plugins/appworld") };
    const output = execFileSync(await runtimePython(), ["-B", "-c", APPLY], { cwd, env, input, maxBuffer: 2 ** 28 });
    const differences = (JSON.parse(output.toString()) as Record<string, { json: string }>[]).map((tables) =>
      JSON.stringify(
        Object.values(tables).map(({ json }) =>
          json
            .slice(1, -1)
            .split(/(?<=}), (?={)/)
            .sort(),
        ),
      ),
    );
    const classes = (texts: string[]) => texts.map((text) => texts.indexOf(text));
    expect(classes(differences)).toEqual(classes(samples.map(allRows)));
    expect(new Set(differences).size).toBeGreaterThan(100);
  },
);
