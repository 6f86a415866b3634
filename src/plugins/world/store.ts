import type { Database } from "better-sqlite3";

export const APP_NAMES = ["mail", "music", "payments", "phone", "supervisor"] as const;
export type AppName = (typeof APP_NAMES)[number];

export type Row = Record<string, string | number | null>;
type Parameter = Row[string] | undefined;

/** An app's database, with the few kinds of query that apps and oracles make. */
export class Store {
  constructor(private readonly database: Database) {}

  all<Shape = Row>(sql: string, ...parameters: Parameter[]): Shape[] {
    return this.database.prepare<Parameter[], Shape>(sql).all(...parameters);
  }

  first<Shape = Row>(sql: string, ...parameters: Parameter[]): Shape | undefined {
    return this.all<Shape>(sql, ...parameters)[0];
  }

  /** The first column of every row, joined by commas. */
  values(sql: string, ...parameters: Parameter[]): string {
    return this.all(sql, ...parameters)
      .map((row) => Object.values(row)[0])
      .join();
  }

  /** Gives the number of rows changed. */
  run(sql: string, ...parameters: Parameter[]): number {
    return this.database.prepare(sql).run(...parameters).changes;
  }

  /** Gives the new row's id. */
  insert(table: string, row: Row): number {
    const columns = Object.keys(row);
    const sql = `INSERT INTO ${table} (${columns}) VALUES (${columns.map((column) => `@${column}`)})`;
    return Number(this.database.prepare(sql).run(row).lastInsertRowid);
  }
}
