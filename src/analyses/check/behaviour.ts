/** What a run did, as short texts that can be kept in a baseline, read in a diff and compared. */
import { LRUCache } from "lru-cache";
import { differingValues, keysOfBoth, own } from "../../core/contract/compare.js";
import { missingAnswer, verdictParts } from "../../core/contract/observation.js";
import type { Evidence, Snapshot } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import { canonicalJson } from "../../core/trace/canonical.js";
import { normalizeOutput } from "../../core/trace/output.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { unmatched } from "../../core/trace/row-diff.js";
import type { Table, Tables } from "../../core/trace/state.js";
import type { Verdict } from "../../core/trace/trace.js";
import { sha256 } from "../../support/hash.js";
import { mapValues } from "../../support/map-values.js";
import { compareText } from "../../support/text.js";
import { ANYTHING, hasGap, literal, widened, widenedLines } from "./varying.js";

/** A text, or lines whose order does not count. */
export type Fact = string | string[];

/** By name: `output`, `error`, `request 1`, or `table NAME` for what a step added to a table and took from it. */
export type Facts = Record<string, Fact>;

export const TABLE = "table ";
export const UNRENAMED = "output before renaming";

export interface Behaviour {
  /** The constructor's facts, then those of each step that was reached. */
  phases: Facts[];
  /** The verdict, if the run came to its end. */
  end?: Facts;
  /** Why it did not. */
  unfinished?: string;
  /** The next step's requests, up to one that the HAR file lacks. Whatever follows from that one is not known. */
  lastRequests?: Facts;
}

/** Masks a text before it is kept or shown. Equal texts stay equal, and others stay apart. */
export type Mask = (text: string) => string;

const MOST_CHARACTERS_OF_ROWS = 2000;

/** Most tables are the same from one step, and one run, to the next. */
const canonicalRows = new LRUCache<string, string[]>({
  maxSize: 3e7,
  sizeCalculation: (_, json) => json.length + 1,
  memoMethod: (json) => [parseJson(json)].flat().map((row) => spelled(row)),
});

/** Keys are sorted and 25.0 stays apart from 25, as in a fingerprint, but numbers keep a spelling that people read. */
function spelled(value: Parameters<typeof canonicalJson>[0]): string {
  return canonicalJson(value, "spelled");
}

function changedLines(before: Table | undefined, after: Table | undefined): string[] {
  if (!after) return ["dropped"];
  if (after.json === undefined) return [`= ${after.fingerprint}`];
  const earlier = before?.form === after.form ? before.json : undefined;
  if (after.form === "rows") {
    const rows = canonicalRows.memo(after.json);
    const [removed, added] = unmatched(canonicalRows.memo(earlier ?? "[]"), rows, (row) => row);
    return [...removed.map((row) => `- ${row}`), ...added.map((row) => `+ ${row}`)];
  }
  const [left, right] = [earlier === undefined ? undefined : parseJson(earlier), parseJson(after.json)];
  return [...differingValues({ path: [], left, right })].map(({ path, right: value }) =>
    `${path.length > 0 ? JSON.stringify(path) : ""} ${value === undefined ? "removed" : `= ${spelled(value)}`}`.trim(),
  );
}

/** Change streams say what the tables say, so they stand in only where there are no tables. */
function tablesOf({ tables = {}, deltas = {} }: Snapshot = {}): Tables {
  if (Object.keys(tables).length > 0) return tables;
  return mapValues(deltas, (stream): Table => ({ form: "value", json: JSON.stringify(stream.split("\n")) }));
}

function stateFacts(before: Tables, after: Tables): [string, Fact][] {
  return keysOfBoth(before, after)
    .sort(compareText)
    .flatMap((name): [string, Fact][] => {
      const [old, now] = [own(before, name), own(after, name)];
      if (old && now && old.json === now.json && old.fingerprint === now.fingerprint) return [];
      const lines = changedLines(old, now);
      return old && lines.length === 0 ? [] : [[TABLE + name, lines]];
    });
}

function stepFacts({ output, failed, isError, exception, timedOut, requests = [] }: StepResult): [string, Fact][] {
  const error = [
    exception?.split(":")[0] ?? (failed && "raised"),
    isError && "flagged",
    timedOut && "timed out",
  ].filter(Boolean);
  return [
    ["output", normalizeOutput(output)],
    ...(error.length > 0 ? [["error", error.join(", ")] as [string, Fact]] : []),
    ...requestFacts(requests),
  ];
}

function requestFacts(requests: StepResult["requests"] = []): [string, Fact][] {
  return requests.map(({ request }, at) => [`request ${at + 1}`, spelled(parseJson(request))]);
}

function verdictFacts(verdict: Verdict | undefined): [string, Fact][] {
  if (!verdict) return [];
  const tests = verdict.tests?.map(({ name, passed }) => `${name}: ${passed ? "passed" : "failed"}`) ?? [];
  const parts: [string, Fact] = ["verdict", spelled(Object.fromEntries(verdictParts(verdict)))];
  return tests.length > 0 ? [parts, ["tests", tests]] : [parts];
}

/**
 * `evidence` must have a snapshot after the constructor and after each step. `ownIds` are, by step, the outputs that
 * made a renamed id, as they were before. Without them, any id of the same shape would pass, even a constant one.
 */
export function behaviourOf(evidence: Evidence, mask: Mask, ownIds: Map<number, string | undefined>): Behaviour {
  const kept = (text: string) => mask(literal(text));
  const factsOf = (entries: [string, Fact][]): Facts =>
    Object.fromEntries(entries.map(([name, fact]) => [name, Array.isArray(fact) ? fact.map(kept) : kept(fact)]));
  const { snapshots, steps, ending, reason = ending } = evidence;
  const phases = snapshots.map((snapshot, at) => {
    const result = at > 0 ? steps[at - 1] : undefined;
    const unrenamed = ownIds.get(at);
    return factsOf([
      ...(result ? stepFacts(result) : []),
      ...(unrenamed === undefined ? [] : [[UNRENAMED, normalizeOutput(unrenamed)] as [string, Fact]]),
      ...stateFacts(tablesOf(snapshots[at - 1]), tablesOf(snapshot)),
    ]);
  });
  const gap = missingAnswer(evidence);
  if (gap) {
    const requests = steps[gap.after - 1]?.requests ?? [];
    const known = requests.slice(0, requests.findIndex(({ unanswered }) => unanswered) + 1);
    return { phases: phases.slice(0, gap.after), unfinished: gap.reason, lastRequests: factsOf(requestFacts(known)) };
  }
  return ending === "complete"
    ? { phases, end: factsOf(verdictFacts(evidence.verdict)) }
    : { phases, unfinished: reason };
}

function widenedFacts(patterns: Facts, facts: Facts): Facts {
  const entries = keysOfBoth(patterns, facts).map((name) => {
    const [pattern, fact] = [own(patterns, name), own(facts, name)];
    if (Array.isArray(pattern) && Array.isArray(fact)) return [name, widenedLines(pattern, fact)];
    return [name, typeof pattern === "string" && typeof fact === "string" ? widened(pattern, fact) : ANYTHING];
  });
  return Object.fromEntries(entries);
}

/** What two replays of the same code agree on. */
export function commonBehaviour(one: Behaviour, other: Behaviour): Behaviour {
  const reached = one.phases.slice(0, other.phases.length);
  const phases = reached.map((facts, at) => widenedFacts(facts, other.phases[at] ?? {}));
  if (one.end && other.end) return { phases, end: widenedFacts(one.end, other.end) };
  return { phases, unfinished: one.unfinished ?? other.unfinished };
}

/** Stands for more rows than anyone would read in a baseline. */
export function digestOf(lines: string[]): string {
  return `‹${lines.length} rows, sha256:${sha256(lines.toSorted().join("\n")).slice(0, 32)}›`;
}

/** With its lines sorted, and long lists of them as digests. */
export function condensed({ phases, end, unfinished }: Behaviour): Behaviour {
  const condense = (facts: Facts) =>
    mapValues(facts, (fact) => {
      if (!Array.isArray(fact)) return fact;
      const isLong = fact.reduce((length, line) => length + line.length, 0) > MOST_CHARACTERS_OF_ROWS;
      return isLong && !fact.some(hasGap) ? digestOf(fact) : fact.toSorted();
    });
  return { phases: phases.map(condense), end: end && condense(end), unfinished };
}

/** Each fact with the number of steps that had run. Those of the run's end have none. */
export function* factsIn({ phases, end = {} }: Behaviour): Generator<{ step?: number; name: string; fact: Fact }> {
  for (const [step, facts] of phases.entries()) {
    for (const [name, fact] of Object.entries(facts)) yield { step, name, fact };
  }
  for (const [name, fact] of Object.entries(end)) yield { name, fact };
}
