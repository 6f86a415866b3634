/** Formats whose files are SQLite databases. */
import { type ArchiveFile, type Format, type ReadItem, readDatabase } from "../../plugin.js";

/** The names of each table's columns. A view is no table, since it could compute for ever. */
export type Tables = Map<string, string[]>;

export interface Database {
  tables: Tables;
  rows<Row>(sql: string, ...parameters: string[]): Row[];
}

interface DatabaseFormat extends Pick<Format, "name" | "description"> {
  isOwn(tables: Tables): boolean;
  read(database: Database, file: ArchiveFile): Iterable<ReadItem>;
}

const COLUMNS = `SELECT t.name AS "table", c.name AS "column" FROM sqlite_master t, pragma_table_info(t.name) c
  WHERE t.type = 'table' AND t.rootpage > 0`;

function withDatabase<Item>(file: ArchiveFile, use: (database: Database) => Iterable<Item>) {
  return readDatabase(file, (rows) => {
    const tables: Tables = new Map();
    for (const { table, column } of rows<{ table: string; column: string }>(COLUMNS)) {
      tables.set(table, [...(tables.get(table) ?? []), column]);
    }
    return use({ tables, rows });
  });
}

const tablesByFile = new WeakMap<ArchiveFile, Tables>();

async function tablesOf(file: ArchiveFile): Promise<Tables> {
  if (!tablesByFile.has(file) && (await file.head()).startsWith("SQLite format 3\0")) {
    for await (const tables of withDatabase(file, (database) => [database.tables])) tablesByFile.set(file, tables);
  }
  return tablesByFile.get(file) ?? new Map();
}

export function databaseFormat({ name, description, isOwn, read }: DatabaseFormat): Format {
  return {
    name,
    description,
    detect: async (file) => (isOwn(await tablesOf(file)) ? "archive" : undefined),
    read: (file) => withDatabase(file, (database) => read(database, file)),
  };
}
