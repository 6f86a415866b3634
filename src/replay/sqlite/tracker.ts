import type { Database } from "better-sqlite3";
import type { Deltas, Table, Tables } from "../../core/trace/state.js";
import { changeLines, STREAM_HEADER, type TableContent } from "./change-stream.js";
import { imageOf, pageSize } from "./image.js";
import { readRows, type TableShape, tableOf, tableShapes } from "./rows.js";

interface Tracked extends TableContent {
  /** The pages that held its rows when they were read. */
  pages?: number[];
  table?: Table;
}

/**
 * Follows the committed rows of one database. No table can change unless one of its pages does, so comparing pages
 * finds the tables to read again, with no trigger and whichever process wrote them.
 */
export class Tracker {
  /** The change stream so far. */
  stream = STREAM_HEADER;
  /** The database at the last look. */
  image: Buffer = Buffer.alloc(0);
  #tracked = new Map<string, Tracked>();
  #schemaPages: number[] | undefined;

  /** Starts at what `reader` sees now. It reads only the tables that `like` has not read already, or none without a reader. */
  constructor(reader: Database | undefined, like?: Tracker) {
    if (like) [this.image, this.#tracked, this.#schemaPages] = [like.image, like.#tracked, like.#schemaPages];
    if (reader) this.#look(reader);
  }

  /** Adds to the stream what was committed since the last look. */
  advance(reader: Database, step: number): void {
    const earlier = this.#tracked;
    this.#look(reader);
    for (const name of [...new Set([...earlier.keys(), ...this.#tracked.keys()])].sort()) {
      const [before, after] = [earlier.get(name), this.#tracked.get(name)];
      if (before !== after) this.stream += changeLines(step, name, before, after);
    }
  }

  /** A table that was not read again is the same frozen object as before. */
  *tables(): Iterable<[string, Table]> {
    for (const [name, tracked] of this.#tracked) {
      tracked.table ??= Object.freeze(tableOf(tracked.rows));
      yield [name, tracked.table];
    }
  }

  #look(reader: Database): void {
    const image = imageOf(reader);
    if (image.equals(this.image)) return;
    const size = pageSize(reader);
    // The first page starts with the file's header, whose counters change with every commit.
    const bytes = (of: Buffer, page: number) => of.subarray(page === 1 ? 100 : (page - 1) * size, page * size);
    const intact = (pages?: number[]) => pages?.every((page) => bytes(image, page).equals(bytes(this.image, page)));
    const pagesOf = reader.prepare<[string], number>("SELECT pageno FROM dbstat WHERE name = ?").pluck();
    const read = (shape: TableShape): Tracked => ({
      shape,
      rows: readRows(reader, shape),
      pages: shape.storage?.flatMap((name) => pagesOf.all(name)),
    });
    let tables: Tracked[];
    if (intact(this.#schemaPages)) {
      tables = [...this.#tracked.values()].map((table) => (intact(table.pages) ? table : read(table.shape)));
    } else {
      tables = tableShapes(reader).map(read);
      this.#schemaPages = pagesOf.all("sqlite_schema");
    }
    this.#tracked = new Map(tables.map((table) => [table.shape.name, table]));
    this.image = image;
  }
}

/** Tables are named `database.table`, and change streams by their database. */
export function snapshotOf(trackers: Iterable<[string, Tracker]>): { tables: Tables; deltas: Deltas } {
  const all = [...trackers];
  const tables = all.flatMap(([database, tracker]) =>
    [...tracker.tables()].map(([name, table]) => [`${database}.${name}`, table] as const),
  );
  const deltas = all.map(([database, tracker]) => [database, tracker.stream] as const);
  return { tables: Object.fromEntries(tables), deltas: Object.fromEntries(deltas) };
}
