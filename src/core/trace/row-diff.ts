import { groupBy } from "../../support/group-by.js";
import { compareText } from "../../support/text.js";
import { canonicalJson } from "./canonical.js";
import { isJsonObject, type Json, type JsonObject, keysOf, setMember } from "./json.js";
import { parseJson } from "./parse-json.js";
import type { Table } from "./state.js";

/** One row that both sides have, by its key. A side that lacks the column has no value. */
export interface ChangedRow {
  key: JsonObject;
  columns: { column: string; before?: Json; after?: Json }[];
}

/** From the first table to the second. Values are lossless: write them with `stringifyJson`. */
export interface RowDiff {
  inserted: Json[];
  deleted: Json[];
  changed: ChangedRow[];
}

const LONGEST_GUESSED_KEY = 3;

/** The items of each side that the other lacks, counting duplicates. */
export function unmatched<Item>(before: Item[], after: Item[], encode: (item: Item) => string): [Item[], Item[]] {
  const waiting = groupBy(before, encode);
  const added = after.filter((item) => waiting.get(encode(item))?.pop() === undefined);
  return [[...waiting.values()].flat(), added];
}

/** The named members of a row, with null for one that it lacks. */
export function project(row: JsonObject, columns: readonly string[]): JsonObject {
  const projected: JsonObject = {};
  for (const column of columns) setMember(projected, column, cell(row, column) ?? null);
  return projected;
}

/** Turns a removed and an added row into a change where they, and no others, share a key. */
export function pairRows(removed: Json[], added: Json[], key: readonly string[]): RowDiff {
  const identify = (row: Json) => (key.length > 0 && isJsonObject(row) ? canonicalJson(project(row, key)) : "");
  const [olds, news] = [groupBy(removed, identify), groupBy(added, identify)];
  const changed: ChangedRow[] = [];
  for (const [id, [before, ...moreBefore]] of olds) {
    const [after, ...moreAfter] = news.get(id) ?? [];
    if (id === "" || !isJsonObject(before) || !isJsonObject(after) || moreBefore.length + moreAfter.length) continue;
    changed.push({ key: project(before, key), columns: changedColumns(before, after) });
    olds.delete(id);
    news.delete(id);
  }
  return { inserted: [...news.values()].flat(), deleted: [...olds.values()].flat(), changed };
}

/**
 * The row-level difference of two tables, or undefined unless both hold their rows. An absent table has no rows.
 * Without a `key`, one is guessed; that decides only whether a difference is shown as a change or as two rows.
 */
export function diffTables(before: Table | undefined, after: Table | undefined, key?: string[]): RowDiff | undefined {
  const [olds, news] = [rowsOf(before), rowsOf(after)];
  if (!olds || !news) return undefined;
  const [removed, added] = unmatched(olds, news, (row) => canonicalJson(row));
  const pairable = removed.length > 0 && added.length > 0;
  return pairRows(inOrder(removed), inOrder(added), key ?? (pairable ? guessKey(olds, news) : []));
}

function rowsOf(table: Table | undefined): Json[] | undefined {
  if (!table) return [];
  const content = table.form === "rows" && table.json !== undefined ? parseJson(table.json) : undefined;
  return Array.isArray(content) ? content : undefined;
}

/** A column named as an id, else the fewest leading columns, provided that they tell each side's rows apart. */
function guessKey(olds: Json[], news: Json[]): string[] {
  if (!olds.every(isJsonObject) || !news.every(isJsonObject)) return [];
  const columns = keysOf(olds[0] ?? {});
  const ids = columns.filter((column) => /^_?id_?$/i.test(column)).map((column) => [column]);
  const leading = columns.slice(0, -1).slice(0, LONGEST_GUESSED_KEY);
  const unique = (rows: JsonObject[], key: string[]) =>
    new Set(rows.map((row) => canonicalJson(project(row, key)))).size === rows.length;
  const candidates = [...ids, ...leading.map((_, index) => leading.slice(0, index + 1))];
  return candidates.find((key) => unique(olds, key) && unique(news, key)) ?? [];
}

function changedColumns(before: JsonObject, after: JsonObject): ChangedRow["columns"] {
  const encode = (value: Json | undefined) => (value === undefined ? "" : canonicalJson(value));
  return [...new Set([...keysOf(before), ...keysOf(after)])]
    .map((column) => ({ column, before: cell(before, column), after: cell(after, column) }))
    .filter((change) => encode(change.before) !== encode(change.after));
}

function cell(row: JsonObject, column: string): Json | undefined {
  return Object.hasOwn(row, column) ? row[column] : undefined;
}

function inOrder(rows: Json[]): Json[] {
  const encoded = rows.map((row) => ({ row, text: canonicalJson(row) }));
  return encoded.sort((left, right) => compareText(left.text, right.text)).map(({ row }) => row);
}
