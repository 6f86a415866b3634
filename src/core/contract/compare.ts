/** Compares one output, value, table or change stream with its counterpart. */
import { LRUCache } from "lru-cache";
import { canonicalJson, type NumberRule } from "../trace/canonical.js";
import { isJsonObject, type Json, type JsonText, stringifyJson } from "../trace/json.js";
import { errorFlagsDiffer, hiddenExceptionType, normalizeOutput, sameOutput } from "../trace/output.js";
import { parseJson, tryParseJson } from "../trace/parse-json.js";
import { diffTables, unmatched } from "../trace/row-diff.js";
import { fingerprintOf, sameTable, type Table } from "../trace/state.js";
import type { Output } from "../trace/trace.js";
import { reduceExceptions } from "./exceptions.js";
import type { Masking } from "./masks.js";
import { all, type CheckResult, difference, MATCH, unknown, type Witness } from "./outcome.js";

const shown = (value: Json | undefined) => (value === undefined ? undefined : stringifyJson(value));

/** A member that is the object's own: archives may use names such as `constructor`. */
export function own<Value>(record: Record<string, Value>, key: string): Value | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export const keysOfBoth = (left: object, right: object) => [...new Set([...Object.keys(left), ...Object.keys(right)])];

/** A member or item that is not the same on both sides. A side that lacks it has no value. */
interface DifferingValue {
  path: string[];
  left: Json | undefined;
  right: Json | undefined;
}

/** Every innermost place at which two values differ, lazily. The order of keys does not count; that of lists does. */
export function* differingValues(
  { path, left, right }: DifferingValue,
  rule: NumberRule = "typed",
  keysOf = keysOfBoth,
): Generator<DifferingValue> {
  let members: [string, Json | undefined, Json | undefined][] = [];
  if (Array.isArray(left) && Array.isArray(right)) {
    members = (left.length < right.length ? right : left).map((_, index) => [String(index), left[index], right[index]]);
  } else if (isJsonObject(left) && isJsonObject(right)) {
    members = keysOf(left, right).map((key) => [key, own(left, key), own(right, key)]);
  } else {
    const [one, other] = [left, right].map((value) => (value === undefined ? "" : canonicalJson(value, rule)));
    if (one !== other) yield { path, left, right };
  }
  for (const [key, one, other] of members) {
    if (one !== other) yield* differingValues({ path: [...path, key], left: one, right: other }, rule, keysOf);
  }
}

function compareValues(
  archived: Json,
  replayed: Json,
  masking: Masking,
  { rule = "typed" as NumberRule, path = [] as string[] } = {},
): CheckResult {
  let [found] = differingValues({ path, left: archived, right: replayed }, rule);
  if (found && !masking.isEmpty) {
    [found] = differingValues(
      { path, left: masking.value(archived, path), right: masking.value(replayed, path) },
      rule,
    );
  }
  if (!found) return MATCH;
  return difference({
    path: found.path.join("/") || undefined,
    archived: shown(found.left),
    replayed: shown(found.right),
  });
}

export function compareJson(archived: JsonText, replayed: JsonText, masking: Masking, path: string[]) {
  return archived === replayed ? MATCH : compareValues(parseJson(archived), parseJson(replayed), masking, { path });
}

/** Printed text is compared as it is, with its exceptions reduced, or as a value where both sides are JSON. */
export type OutputRule = "text" | "exceptions" | "json";

function compareTexts(archived: string, replayed: string, rule: OutputRule, masking: Masking): CheckResult {
  if (rule === "json") {
    const [left, right] = [tryParseJson(archived), tryParseJson(replayed)];
    if (left !== undefined && right !== undefined) return compareValues(left, right, masking, { rule: "decimal" });
  }
  const same =
    rule === "exceptions"
      ? sameOutput(masking.text(reduceExceptions(archived)), masking.text(reduceExceptions(replayed)))
      : masking.text(archived) === masking.text(replayed);
  return same ? MATCH : difference({ archived, replayed });
}

export function compareOutputs(archived: Output, replayed: Output, rule: OutputRule, masking: Masking): CheckResult {
  const texts = sameOutput(archived.text, replayed.text)
    ? MATCH
    : compareTexts(normalizeOutput(archived.text), normalizeOutput(replayed.text), rule, masking);
  if (texts.outcome === "difference") return texts;
  const [was, is] = [archived, replayed].map(hiddenExceptionType);
  if (was && is && was !== is) return difference({ path: "exception", archived: was, replayed: is });
  if (!errorFlagsDiffer(archived, replayed)) return texts;
  return difference({ path: "isError", archived: String(archived.isError), replayed: String(replayed.isError) });
}

function compareRows(name: string, archived: Json[], replayed: Json[]): CheckResult {
  const [missing, extra] = unmatched(archived, replayed, (row) => canonicalJson(row));
  if (missing.length + extra.length === 0) return MATCH;
  const asTable = (rows: Json[]): Table => ({ form: "rows", json: stringifyJson(rows) });
  const [changed] = diffTables(asTable(archived), asTable(replayed))?.changed ?? [];
  const [cell] = changed?.columns ?? [];
  if (!changed || !cell) return difference({ path: name, archived: shown(missing[0]), replayed: shown(extra[0]) });
  const path = `${name}/${stringifyJson(changed.key)}/${cell.column}`;
  return difference({ path, archived: shown(cell.before), replayed: shown(cell.after) });
}

function compareContent(name: string, archived: Table | undefined, replayed: Table | undefined, masking: Masking) {
  const summary = (table?: Table) => table && `fingerprint ${fingerprintOf(table)}`;
  if (archived?.json !== undefined && replayed?.json !== undefined) {
    if (archived.json === replayed.json) return MATCH;
    const [left, right] = [parseJson(archived.json), parseJson(replayed.json)];
    if (archived.form === "value" || replayed.form === "value") {
      return compareValues(left, right, masking, { path: [name] });
    }
    const [leftRows, rightRows] = [masking.value(left, [name]), masking.value(right, [name])];
    return Array.isArray(leftRows) && Array.isArray(rightRows)
      ? compareRows(name, leftRows, rightRows)
      : compareValues(leftRows, rightRows, masking, { path: [name] });
  }
  if (archived && replayed && sameTable(archived, replayed)) return MATCH;
  if (archived && replayed && masking.reaches(name)) {
    return unknown("not archived", "a table is kept as a fingerprint, which no mask can be applied to");
  }
  return difference({ path: name, archived: summary(archived), replayed: summary(replayed) });
}

/** The content of each fingerprint met lately. Most tables are the same from one run to the next. */
const fingerprinted = new LRUCache<string, JsonText>({ maxSize: 8e6, sizeCalculation: (json) => json.length + 1 });

/** An archive may hold a table's content and its fingerprint. If those two disagree, no replay can equal both. */
function checkFingerprint(name: string, table: Table | undefined): CheckResult {
  if (table?.json === undefined || table.fingerprint === undefined) return MATCH;
  const key = `${table.form} ${table.fingerprint}`;
  if (fingerprinted.get(key) === table.json) return MATCH;
  const actual = fingerprintOf(table);
  if (actual !== table.fingerprint) {
    return difference({ path: name, archived: `fingerprint ${table.fingerprint}`, replayed: `fingerprint ${actual}` });
  }
  fingerprinted.set(key, table.json);
  return MATCH;
}

export function compareTable(name: string, archived: Table | undefined, replayed: Table | undefined, masking: Masking) {
  const content = compareContent(name, archived, replayed, masking);
  return content.outcome === "difference" ? content : all([content, checkFingerprint(name, archived)]);
}

/** Byte for byte, shown by the first line that differs. */
export function compareStream(
  name: string,
  archived: string | undefined,
  replayed: string | undefined,
  masking: Masking,
) {
  if (archived === replayed) return MATCH;
  if (archived === undefined || replayed === undefined) return difference({ path: name, archived, replayed });
  const [left, right] = [masking.text(archived).split("\n"), masking.text(replayed).split("\n")];
  const line = (left.length < right.length ? right : left).findIndex((_, index) => left[index] !== right[index]);
  return line < 0
    ? MATCH
    : difference({ path: `${name}/line ${line + 1}`, archived: left[line], replayed: right[line] });
}

/** Adds to a difference's witness. */
export function located(result: CheckResult, place: Witness): CheckResult {
  return result.outcome === "difference" ? difference({ ...place, ...result.witness }) : result;
}
