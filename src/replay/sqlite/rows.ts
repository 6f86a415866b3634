/** Reads the tables of an SQLite database as lossless JSON rows. */
import type { Database } from "better-sqlite3";
import type { JsonText } from "../../core/trace/json.js";
import type { Table } from "../../core/trace/state.js";
import { messageOf } from "../../support/errors.js";
import { compareText } from "../../support/text.js";

export interface TableShape {
  name: string;
  columns: string[];
  /** The primary key; empty for a keyless table. */
  key: string[];
  /** The b-trees that hold its rows. Absent where the rows may depend on any table, as with external content. */
  storage?: string[];
}

type Value = null | bigint | number | string | Buffer;

const CONTENT_OPTION = /\bcontent\s*=\s*["'`[]?(\w*)/i;
/** `table_xinfo` kinds: an ordinary column, and a generated one that is stored. */
const STORED_COLUMNS = "hidden IN (0, 3)";

/** The tables that hold state, by name. A virtual table stands for its shadow tables, unless it shows no content. */
export function tableShapes(database: Database): TableShape[] {
  const listed = database
    .prepare<[], { name: string; type: string; sql: string }>(
      `SELECT name, list.type, sql FROM pragma_table_list AS list JOIN main.sqlite_schema AS entry USING (name)
       WHERE schema = 'main' AND entry.type = 'table' AND name NOT GLOB 'sqlite_stat*'`,
    )
    .all();
  const ownerOf = (shadow: string) => shadow.slice(0, shadow.lastIndexOf("_"));
  // A contentless table shows no text, and one whose content is a view would run that view's query, however long.
  const showsContent = (sql: string) => {
    const source = CONTENT_OPTION.exec(sql)?.[1]?.toLowerCase();
    return source === undefined || listed.some(({ name, type }) => type === "table" && name.toLowerCase() === source);
  };
  const opaque = new Set(listed.filter(({ sql }) => !showsContent(sql)).map(({ name }) => name));
  const describe = database.prepare<[string], { name: string; pk: number }>(
    `SELECT name, pk FROM pragma_table_xinfo(?, 'main') WHERE ${STORED_COLUMNS} ORDER BY cid`,
  );
  const shapes: TableShape[] = [];
  for (const { name, type } of listed) {
    if (type === "shadow" ? !opaque.has(ownerOf(name)) : type === "virtual" && opaque.has(name)) continue;
    let columns: { name: string; pk: number }[];
    try {
      columns = describe.all(name);
    } catch (error) {
      // Without its module, a virtual table's shadow tables are listed as ordinary ones, and are read instead.
      if (messageOf(error).includes("no such module")) continue;
      throw error;
    }
    const content = listed.some((table) => table.type === "shadow" && table.name === `${name}_content`);
    shapes.push({
      name,
      columns: columns.map((column) => column.name),
      key: columns.filter((column) => column.pk > 0).map((column) => column.name),
      storage: type !== "virtual" ? [name] : content ? [`${name}_content`] : undefined,
    });
  }
  return shapes.sort((left, right) => compareText(left.name, right.name));
}

/** Each row as the text of a JSON object, sorted, so that the physical order leaves no mark. */
export function readRows(database: Database, { name, columns }: TableShape): JsonText[] {
  const select = (expression: (column: string) => string) =>
    database
      .prepare<[], Value[]>(`SELECT ${columns.map(quote).map(expression)} FROM main.${quote(name)} NOT INDEXED`)
      .raw()
      .safeIntegers()
      .all();
  const labels = columns.map((column) => `${JSON.stringify(column)}:`);
  let bytes: Value[][] | undefined;
  const rows = select((column) => column).map((values, row) => {
    const members = values.map((value, column) => {
      if (typeof value !== "string" || !value.includes("\ufffd")) return labels[column] + encode(value);
      // Decoding turns all invalid bytes into this one character, which would hide a difference between them.
      bytes ??= select((each) => `CAST(${each} AS BLOB)`);
      const stored = bytes[row]?.[column] as Buffer;
      return labels[column] + (stored.equals(Buffer.from(value)) ? encode(value) : tagged("text", stored));
    });
    return `{${members.join(",")}}`;
  });
  return rows.sort();
}

export function tableOf(rows: readonly JsonText[]): Table {
  return { form: "rows", json: `[${rows.join(",")}]` };
}

/** Every table of a database, by its own name. */
export function readTables(database: Database): Map<string, Table> {
  return new Map(tableShapes(database).map((shape) => [shape.name, tableOf(readRows(database, shape))]));
}

function encode(value: Value): JsonText {
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number") return encodeReal(value);
  return Buffer.isBuffer(value) ? tagged("blob", value) : JSON.stringify(value);
}

/** A real never looks like an integer, and an infinity is spelled as SQLite spells it in JSON. */
function encodeReal(value: number): JsonText {
  if (!Number.isFinite(value)) return value > 0 ? "9e999" : "-9e999";
  const text = Object.is(value, -0) ? "-0" : String(value);
  return /[.e]/.test(text) ? text : `${text}.0`;
}

function tagged(type: string, bytes: Buffer): JsonText {
  return `{"${type}":"${bytes.toString("hex")}"}`;
}

function quote(identifier: string): string {
  return `"${identifier.replaceAll('"', '""')}"`;
}
