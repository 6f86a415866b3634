import { own } from "../../core/contract/compare.js";
import type { Evidence } from "../../core/environment/evidence.js";
import { type Json, stringifyJson } from "../../core/trace/json.js";
import { diffTables, type RowDiff } from "../../core/trace/row-diff.js";
import { sameTable, type Table } from "../../core/trace/state.js";
import type { ArchivedState } from "../../core/trace/trace.js";
import { type Block, code, paragraph, styled, type Text, table } from "../document/document.js";
import { sidesOf } from "../model/witness.js";
import { leftOut } from "../sections/common.js";
import type { Redactor } from "../text/redactor.js";
import { shortened, wordDiff } from "../text/word-diff.js";
import type { Detail } from "./steps.js";

function rowsTable(
  { inserted, deleted, changed }: RowDiff,
  redactor: Redactor,
  { differing, most, rest }: Detail,
): Block[] {
  const limit = differing / 10;
  const text = (value: Json | undefined, key?: string) =>
    value === undefined ? "(absent)" : redactor.value(stringifyJson(value), key);
  const whole = (row: Json, style: "removed" | "added") =>
    shortened(text(row), limit).map((span) => ({ style, ...span }));
  const cells = changed.flatMap(({ key, columns }) => columns.map((column) => ({ key, ...column })));
  const rows: Text[][] = [
    ...cells.slice(0, most).map(({ key, column, before, after }) => {
      return [
        shortened(text(key), limit),
        redactor.label(column),
        ...wordDiff(text(before, column), text(after, column), limit),
      ];
    }),
    ...deleted.slice(0, most).map((row) => ["only archived", "", whole(row, "removed"), ""]),
    ...inserted.slice(0, most).map((row) => ["only replayed", "", "", whole(row, "added")]),
  ];
  return [
    { ...table(["row", "column", "archive", "replay"], rows), fixedWidth: true },
    ...leftOut(cells.length + deleted.length + inserted.length, rows.length, `changes ${rest}`),
  ];
}

function tableDiff(
  name: string,
  archived: Table | undefined,
  replayed: Table | undefined,
  redactor: Redactor,
  detail: Detail,
) {
  const title = code(redactor.label(name));
  if (!archived || !replayed) return [paragraph(title, `: only the ${archived ? "archive" : "replay"} has it`)];
  const diff = diffTables(archived, replayed);
  if (diff) {
    const counts = `: ${diff.changed.length} changed, ${diff.deleted.length} deleted, ${diff.inserted.length} inserted`;
    return [paragraph(title, counts), ...(redactor.hidesText ? [] : rowsTable(diff, redactor, detail))];
  }
  if (archived.json === undefined || replayed.json === undefined) {
    return [paragraph(title, ": its fingerprint differs", styled("dim", "; its rows were not kept"))];
  }
  const [left, right] = [archived.json, replayed.json].map((json) => redactor.value(json, name));
  return [paragraph(title), sidesOf(["archive", "replay"], left, right, detail.differing / 10)];
}

/** Every table that differs between an archived state and an attempt's snapshot at the same step. */
export function rowDiffs(state: ArchivedState, evidence: Evidence, redactor: Redactor, detail: Detail): Block[] {
  const replayed = evidence.snapshots.find(({ after }) => after === state.after)?.tables;
  if (!replayed) return [];
  const names = new Set([...Object.keys(state.tables), ...(state.whole ? Object.keys(replayed) : [])]);
  const differing = [...names].filter((name) => {
    const [left, right] = [own(state.tables, name), own(replayed, name)];
    return !left || !right || !sameTable(left, right);
  });
  const shown = differing.slice(0, detail.most);
  return [
    ...shown.flatMap((name) => tableDiff(name, own(state.tables, name), own(replayed, name), redactor, detail)),
    ...leftOut(differing.length, shown.length, `tables ${detail.rest}`),
  ];
}
