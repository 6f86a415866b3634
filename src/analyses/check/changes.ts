/** Compares what a run does now with what it did, and names each change by its smallest part. */
import { diffArrays } from "diff";
import { differingValues, keysOfBoth, own } from "../../core/contract/compare.js";
import { isJsonObject, type Json, type JsonObject, stringifyJson } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import { diffTables } from "../../core/trace/row-diff.js";
import type { Table } from "../../core/trace/state.js";
import { type Behaviour, digestOf, type Fact, type Facts, TABLE, UNRENAMED } from "./behaviour.js";
import { ANYTHING, filled, fits, likestPairs, unfitted, wordChanges } from "./varying.js";

/** A fact that is not what it was. A side that lacks it has no value. */
export interface ChangedFact {
  /** How many steps had run. Absent for the verdict. */
  step?: number;
  name: string;
  was?: Fact;
  now?: Fact;
}

export interface Change {
  /** From 1. It is 0 for the state at the start, and absent for the verdict. */
  step?: number;
  kind: "output" | "error" | "request" | "state" | "verdict";
  /** The table, for a change of state. */
  table?: string;
  /** The field of a JSON value, such as `lines/0/total`. */
  field?: string;
  /** The part that changed. A side that has nothing there is absent. */
  was?: string;
  now?: string;
  /** The texts or rows that it is a part of. */
  whole: { was: string; now: string };
}

const MOST_PARTS = 8;
const MOST_ROWS_TO_PAIR = 40;

function differingPart(was: Fact | undefined, now: Fact | undefined): Pick<ChangedFact, "was" | "now"> | undefined {
  if (was === ANYTHING) return undefined;
  if (typeof was === "string") {
    const text = Array.isArray(now) ? digestOf(now) : now;
    return text !== undefined && fits(was, text) ? undefined : { was, now: text };
  }
  if (!was || !Array.isArray(now)) return { was, now };
  const [missing, extra] = unfitted(
    was.filter((line) => line !== ANYTHING),
    now,
  );
  return missing.length > 0 || (extra.length > 0 && !was.includes(ANYTHING)) ? { was: missing, now: extra } : undefined;
}

function changedIn(was: Facts | undefined, now: Facts | undefined, step?: number): ChangedFact[] {
  if (!was || !now) return [];
  return keysOfBoth(was, now).flatMap((name) => {
    const part = differingPart(own(was, name), own(now, name));
    return part ? [{ step, name, ...part }] : [];
  });
}

/** In the order of the steps, as far as both sides got. */
export function changedFacts(was: Behaviour, now: Behaviour): ChangedFact[] {
  const ofSteps = was.phases.flatMap((facts, step) => changedIn(facts, now.phases[step], step));
  const {
    lastRequests = {},
    phases: { length: last },
  } = now;
  const ofRequests = changedIn(was.phases[last], lastRequests, last).filter(({ name }) => name in lastRequests);
  return [...ofSteps, ...ofRequests, ...changedIn(was.end, now.end)];
}

type Part = Pick<Change, "field" | "was" | "now">;

const shown = (value: Json | undefined) => (value === undefined ? undefined : stringifyJson(value));
const isCompound = (value: Json | undefined) => Array.isArray(value) || isJsonObject(value);

const memberAt = (value: Json | undefined, path: string[]) =>
  path.reduce((at, key) => own(Object(at) as JsonObject, key), value);

/** The items that a list lost, or those that it gained. Compared by position, every later item would seem changed. */
function changedItems(path: string[], was: Json | undefined, now: Json | undefined): Part[] | undefined {
  if (!Array.isArray(was) || !Array.isArray(now) || was.length === now.length) return undefined;
  const edits = diffArrays(was.map(shown), now.map(shown), { maxEditLength: MOST_PARTS });
  const side = was.length > now.length ? "was" : "now";
  if (!edits || edits.some(({ added, removed }) => (side === "was" ? added : removed))) return undefined;
  const items = edits.flatMap(({ added, removed, value }) => value.map((item) => (added || removed) && item));
  return items.flatMap((item, at) => (item ? { field: [...path, at].join("/"), [side]: item } : []));
}

function changedFields(was: string, now: string): Part[] {
  const [left, right] = [tryParseJson(was), tryParseJson(now)];
  if (!isCompound(left) || !isCompound(right)) return [];
  const differing = [...differingValues({ path: [], left, right })];
  // A value that only one side has may be the end of a list whose length changed.
  const lone = differing.findLast((each) => each.left === undefined || each.right === undefined);
  const list = lone?.path.slice(0, -1) ?? [];
  const items = changedItems(list, memberAt(left, list), memberAt(right, list));
  const others = differing.filter(({ path }) => !items || list.some((key, at) => path[at] !== key));
  const fields = others.map((each) => ({
    field: each.path.join("/") || undefined,
    was: shown(each.left),
    now: shown(each.right),
  }));
  return [...(items ?? []), ...fields];
}

/** From the first word that differs to the last. */
function changedWords(was: string, now: string): Part {
  const changes = wordChanges(was, now) ?? [];
  const differs = ({ added, removed }: (typeof changes)[number]) => added || removed;
  const middle = changes.slice(changes.findIndex(differs), changes.findLastIndex(differs) + 1);
  if (middle.length === 0) return { was, now };
  const without = (side: "added" | "removed") =>
    middle.flatMap((change) => (change[side] ? [] : change.value)).join("");
  return { was: without("added") || undefined, now: without("removed") || undefined };
}

function partsOf(
  pattern: string | undefined,
  now: string | undefined,
  isRow = false,
): (Part & Pick<Change, "whole">)[] {
  const was = pattern !== undefined && now !== undefined ? filled(pattern, now) : pattern;
  const whole = { was: was ?? "", now: now ?? "" };
  if (was === undefined || now === undefined) return [{ was, now, whole }];
  const content = (text: string) => (isRow ? text.slice(2) : text);
  const fields = changedFields(content(was), content(now));
  const parts = fields.length > 0 && fields.length <= MOST_PARTS ? fields : [changedWords(was, now)];
  return parts.map((part) => ({ ...part, whole }));
}

/** The row before and after, if these lines are one update. */
function updateIn(lines: string[]): [before: string, after: string] | undefined {
  const [before, after] = ["- ", "+ "].map((sign) => lines.find((line) => line.startsWith(sign))?.slice(sign.length));
  if (lines.length !== 2 || !before || !after || !tryParseJson(before) || !tryParseJson(after)) return undefined;
  const tableOf = (row: string): Table => ({ form: "rows", json: `[${row}]` });
  return diffTables(tableOf(before), tableOf(after))?.changed.length ? [before, after] : undefined;
}

/** A row that is added is paired only with one that was added, and likewise for those removed. */
function partsOfLines(was: string[], now: string[]): ReturnType<typeof partsOf> {
  // An update that only one side makes leaves the other with the row as it was before.
  const update = was.length === 0 || now.length === 0 ? updateIn([...was, ...now]) : undefined;
  if (update) return was.length === 0 ? partsOf(update[0], update[1]) : partsOf(update[1], update[0]);
  const signOf = (line: string) => /^[-+=] /.exec(line)?.[0] ?? "";
  const pairs = ["+ ", "- ", "= ", ""].flatMap((sign) => {
    const withSign = (lines: string[]) => lines.filter((line) => signOf(line) === sign).slice(0, MOST_ROWS_TO_PAIR);
    return likestPairs(withSign(was), withSign(now)).map(([old, line]) => ({ old, line, sign }));
  });
  // An update takes a row and adds one. If the one taken differs, an earlier step has shown that already.
  const isEcho = ({ old, line, sign }: (typeof pairs)[number]) => sign === "- " && old && line;
  const telling = pairs.every(isEcho) ? pairs : pairs.filter((pair) => !isEcho(pair));
  return telling.slice(0, MOST_PARTS).flatMap(({ old, line, sign }) => partsOf(old, line, sign !== ""));
}

function placeOf({ step, name }: ChangedFact): Pick<Change, "step" | "kind" | "table"> {
  if (name.startsWith(TABLE)) return { step, kind: "state", table: name.slice(TABLE.length) };
  if (name === UNRENAMED) return { step, kind: "output" };
  if (name === "output" || name === "error") return { step, kind: name };
  return { step, kind: name.startsWith("request") ? "request" : "verdict" };
}

export function describeChanges(facts: ChangedFact[]): Change[] {
  const isRepeat = ({ step, name }: ChangedFact) =>
    name === UNRENAMED && facts.some((other) => other.step === step && other.name === "output");
  return facts
    .filter((fact) => !isRepeat(fact))
    .flatMap((fact) => {
      const { name, was, now } = fact;
      const isWhole =
        name === "error" || (name.startsWith(TABLE) && (typeof was === "string" || typeof now === "string"));
      const [wasText, nowText] = [was, now].map((side) => (Array.isArray(side) ? side.join("\n") : side));
      const asWhole = { was: wasText, now: nowText, whole: { was: wasText ?? "", now: nowText ?? "" } };
      const hasLines = Array.isArray(was) || Array.isArray(now);
      const lines = (side: Fact | undefined) => [side ?? []].flat();
      const parts = isWhole ? [] : hasLines ? partsOfLines(lines(was), lines(now)) : partsOf(wasText, nowText);
      return (parts.length > 0 ? parts : [asWhole]).map((part) => ({ ...placeOf(fact), ...part }));
    });
}
