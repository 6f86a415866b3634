import { sha256 } from "../../support/hash.js";
import { canonicalJson, rowsFingerprint } from "./canonical.js";
import type { JsonText } from "./json.js";
import { parseJson } from "./parse-json.js";

/** One named part of an environment's state. It has its content, its fingerprint, or both. */
export interface Table {
  /** `rows`: a list whose order does not count. `value`: any JSON, in which lists keep their order. */
  form: "rows" | "value";
  json?: JsonText;
  fingerprint?: string;
}

export type Tables = Record<string, Table>;

/** The text of each database's change stream, by database. */
export type Deltas = Record<string, string>;

export function fingerprintOf(table: Table): string {
  if (table.json === undefined) return table.fingerprint ?? "";
  const content = parseJson(table.json);
  return table.form === "rows" && Array.isArray(content) ? rowsFingerprint(content) : sha256(canonicalJson(content));
}

export function sameTable(left: Table, right: Table): boolean {
  if (left.json !== undefined && left.json === right.json) return true;
  // A single row has the same fingerprint as that row taken as a value.
  return left.form === right.form && fingerprintOf(left) === fingerprintOf(right);
}
