/** Checks that what an environment's methods return can be sent as JSON without loss. The runner checks the rest. */

import type { SnapshotResult, StepResult } from "../../core/environment/protocol.js";
import type { Table, Tables } from "../../core/trace/state.js";
import type { Verdict } from "../../core/trace/trace.js";
import { encodeState, Unencodable } from "./encode-state.js";

/** The message says what was returned and what to return. */
export class WrongShape extends Error {}

type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return String(value);
  const name = typeof value === "object" && !isRecord(value) ? (value.constructor?.name ?? "object") : typeof value;
  return `${/^[aeiou]/i.test(name) ? "an" : "a"} ${name}`;
}

function entriesOf(value: unknown): [string, unknown][] | undefined {
  if (isRecord(value)) return Object.entries(value);
  return value instanceof Map && [...value.keys()].every((key) => typeof key === "string") ? [...value] : undefined;
}

function tableOf(name: string, content: unknown): Table {
  if (!Array.isArray(content)) {
    throw new WrongShape(
      `state() gave ${kindOf(content)} as the table "${name}". Give an array of rows; wrap one value in an array.`,
    );
  }
  try {
    return { form: "rows", json: encodeState(content) };
  } catch (error) {
    if (!(error instanceof Unencodable)) throw error;
    const place = `${name}${error.path}`.slice(0, 80);
    throw new WrongShape(`state() gave ${place}, which is ${error.message}. Return plain data there.`);
  }
}

export function tablesOf(state: unknown): Tables {
  const entries = entriesOf(state);
  if (!entries) {
    throw new WrongShape(`state() returned ${kindOf(state)}. Return rows by table, such as { orders: [{ id: 1 }] }.`);
  }
  return Object.fromEntries(entries.map(([name, content]) => [name, tableOf(name, content)]));
}

function isRecordOf(value: unknown, test: (member: unknown) => boolean): boolean {
  return value === undefined || (isRecord(value) && Object.values(value).every(test));
}

const isText = (value: unknown) => typeof value === "string";
const isTable = (table: unknown) =>
  isRecord(table) && (table.form === "rows" || table.form === "value") && isText(table.json ?? table.fingerprint);

export function snapshotOf(value: unknown): SnapshotResult {
  if (isRecord(value)) {
    const { tables, deltas, explicitDeltas } = value;
    if (isRecordOf(tables, isTable) && isRecordOf(deltas, isText) && isRecordOf(explicitDeltas, isText)) {
      return structuredClone({ tables, deltas, explicitDeltas }) as SnapshotResult;
    }
  }
  throw new WrongShape(
    'snapshot() must return { tables: { name: { form: "rows", json: "[]" } } }, with texts as deltas.',
  );
}

export function stepDetailsOf(value: unknown): Pick<StepResult, "failed" | "exception" | "timedOut" | "requests"> {
  const details = value ?? {};
  const requests: unknown = isRecord(details) ? (details.requests ?? []) : undefined;
  if (
    !isRecord(details) ||
    !Array.isArray(requests) ||
    !requests.every((each) => isRecord(each) && isText(each.request))
  ) {
    throw new WrongShape('stepDetails() must return any of { failed, timedOut, requests: [{ request: "{}" }] }.');
  }
  return {
    ...(details.failed ? { failed: true } : {}),
    ...(isText(details.exception) ? { exception: details.exception } : {}),
    ...(details.timedOut ? { timedOut: true } : {}),
    ...(details.requests ? { requests: requests.map(({ request, status }) => ({ request, status })) } : {}),
  };
}

function wrongVerdict(problem: string): WrongShape {
  return new WrongShape(`verdict() ${problem}. Return such as { success: true, tests: { "order paid": true } }.`);
}

function testsOf(tests: unknown): NonNullable<Verdict["tests"]> {
  const entries = Array.isArray(tests) ? tests.map((test) => [test?.name, test?.passed]) : entriesOf(tests);
  if (!entries) throw wrongVerdict(`gave ${kindOf(tests)} as "tests"`);
  return entries.map(([name, passed]) => {
    if (typeof name === "string" && typeof passed === "boolean") return { name, passed };
    throw wrongVerdict(`gave ${kindOf(passed)} for the test "${String(name)}"`);
  });
}

const VERDICT_FIELDS: Record<string, (value: unknown) => boolean> = {
  success: (value) => typeof value === "boolean",
  passed: Number.isSafeInteger,
  failed: Number.isSafeInteger,
  total: Number.isSafeInteger,
  parts: (value) => isRecordOf(value, (part) => isText(part) || typeof part === "boolean" || Number.isFinite(part)),
  diagnostics: isText,
};

export function verdictOf(value: unknown): Verdict {
  if (!isRecord(value)) throw wrongVerdict(`returned ${kindOf(value)}`);
  const verdict: Fields = {};
  if (value.tests !== undefined && value.tests !== null) {
    const tests = testsOf(value.tests);
    const passed = tests.filter((test) => test.passed).length;
    Object.assign(verdict, { passed, failed: tests.length - passed, total: tests.length, tests });
  }
  for (const [name, isValid] of Object.entries(VERDICT_FIELDS)) {
    if (value[name] === undefined || value[name] === null) continue;
    if (!isValid(value[name])) throw wrongVerdict(`gave ${kindOf(value[name])} as "${name}"`);
    verdict[name] = structuredClone(value[name]);
  }
  if (verdict.success === undefined) throw wrongVerdict('gave no "success"');
  return verdict;
}

/** The reason in `{unknown: "why"}`. */
export function unknownIn(value: unknown): string | undefined {
  return isRecord(value) && typeof value.unknown === "string" && Object.keys(value).length === 1
    ? value.unknown
    : undefined;
}
