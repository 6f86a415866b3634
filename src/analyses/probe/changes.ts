/** How two states differ, table by table. */
import { differingValues, keysOfBoth, own } from "../../core/contract/compare.js";
import { differingTables } from "../../core/contract/compare-observations.js";
import { canonicalJson } from "../../core/trace/canonical.js";
import { type Json, stringifyJson } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { diffTables } from "../../core/trace/row-diff.js";
import { fingerprintOf, sameTable, type Table, type Tables } from "../../core/trace/state.js";
import type { TableChange } from "./result.js";

interface Edit {
  kind: "inserted" | "deleted" | "changed";
  /** With whole values: a secret that was cut could not be masked later. */
  lines: string[];
  /** What the edit leaves behind, whatever was there before. */
  outcome: string;
}

const LINES_KEPT = 8;

const shown = (value: Json | undefined) => (value === undefined ? "nothing" : stringifyJson(value));
const encoded = (value: Json | undefined) => (value === undefined ? "" : canonicalJson(value));

const namesOf = (left: object, right: object) => keysOfBoth(left, right).sort();

function* valueEdits(before: Json | undefined, after: Json | undefined): Generator<Edit> {
  for (const { path: keys, left, right } of differingValues(
    { path: [], left: before, right: after },
    "typed",
    namesOf,
  )) {
    const path = keys.map((key) => `/${key}`).join("");
    const outcome = `${path} ${encoded(right)}`;
    if (left === undefined) yield { kind: "inserted", lines: [`+ ${path}: ${shown(right)}`], outcome };
    else if (right === undefined) yield { kind: "deleted", lines: [`- ${path}: ${shown(left)}`], outcome };
    else yield { kind: "changed", lines: [`~ ${path}: ${shown(left)} -> ${shown(right)}`], outcome };
  }
}

function editsOf(before: Table | undefined, after: Table | undefined): Edit[] {
  if (before && after ? sameTable(before, after) : before === after) return [];
  const rows = before && after && diffTables(before, after);
  if (rows) {
    const whole = (kind: Edit["kind"], sign: string) => (row: Json) => ({
      kind,
      lines: [`${sign} ${shown(row)}`],
      outcome: sign + encoded(row),
    });
    const changed = rows.changed.map(({ key, columns }) => ({
      kind: "changed" as const,
      lines: columns.map((each) => `~ ${shown(key)} ${each.column}: ${shown(each.before)} -> ${shown(each.after)}`),
      outcome: encoded([key, ...columns.map((each) => [each.column, encoded(each.after)])]),
    }));
    return [...rows.inserted.map(whole("inserted", "+")), ...rows.deleted.map(whole("deleted", "-")), ...changed];
  }
  const content = (table?: Table) =>
    table && (table.json === undefined ? `fingerprint ${fingerprintOf(table)}` : parseJson(table.json));
  return [...valueEdits(content(before), content(after))];
}

export function tableChanges(before: Tables = {}, after: Tables = {}): TableChange[] {
  return namesOf(before, after).flatMap((table) => {
    const edits = editsOf(own(before, table), own(after, table));
    if (edits.length === 0) return [];
    const count = (kind: Edit["kind"]) => edits.filter((edit) => edit.kind === kind).length;
    const lines = edits.flatMap((edit) => edit.lines).slice(0, LINES_KEPT);
    return [{ table, inserted: count("inserted"), deleted: count("deleted"), changed: count("changed"), lines }];
  });
}

type BeforeAndAfter = readonly [before: Tables | undefined, after: Tables | undefined];

/** Whether two sides end with different rows through what they just did, and not only from an older difference. */
export function changedDifferently(left: BeforeAndAfter, right: BeforeAndAfter): boolean {
  const effect = ([before = {}, after = {}]: BeforeAndAfter, name: string) =>
    JSON.stringify(editsOf(own(before, name), own(after, name)).map((edit) => edit.outcome));
  const older = new Set(differingTables(left[0], right[0]));
  return differingTables(left[1], right[1]).some(
    (name) => !older.has(name) || effect(left, name) !== effect(right, name),
  );
}
