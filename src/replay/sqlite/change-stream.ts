/** The text of a change stream: JSON Lines that depend only on the committed rows before and after each step. */
import { type JsonObject, type JsonText, setMember, stringifyJson } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { pairRows, unmatched } from "../../core/trace/row-diff.js";
import type { TableShape } from "./rows.js";

export const STREAM_HEADER = '{"format":"samerun-delta","version":1}\n';

export interface TableContent {
  shape: TableShape;
  /** Sorted. */
  rows: JsonText[];
}

/** The lines for one table in one step. A table whose columns or key changed is dropped and created again. */
export function changeLines(step: number, table: string, before?: TableContent, after?: TableContent): string {
  const line = (change: JsonObject) => `${stringifyJson({ step, table, ...change })}\n`;
  const kept = before && after && layout(before.shape) === layout(after.shape);
  const dropped = before && !kept ? line({ op: "drop" }) : "";
  if (!after) return dropped;
  const { columns, key } = after.shape;
  const [removed, added] = unmatched(kept ? before.rows : [], after.rows, (row) => row);
  const parse = (rows: JsonText[]) => rows.map((row) => parseJson(row));
  const { deleted, changed, inserted } = pairRows(parse(removed), parse(added), key);
  return [
    dropped,
    kept ? "" : line({ op: "create", columns, key }),
    ...deleted.map((row) => line({ op: "delete", row })),
    ...changed.map((row) => {
      const set: JsonObject = {};
      for (const change of row.columns) setMember(set, change.column, change.after ?? null);
      return line({ op: "update", key: row.key, set });
    }),
    ...inserted.map((row) => line({ op: "insert", row })),
  ].join("");
}

function layout({ columns, key }: TableShape): string {
  return JSON.stringify([columns, key]);
}
