/** The one comparison of two runs. In a witness, the expected side is called `archived` and the other `replayed`. */
import { compareText } from "../../support/text.js";
import type { Snapshot } from "../environment/evidence.js";
import { MASK } from "../http/credentials.js";
import { differingFields } from "../http/request.js";
import type { Gap } from "../trace/gap.js";
import type { JsonText } from "../trace/json.js";
import { parseJson } from "../trace/parse-json.js";
import { unmatched } from "../trace/row-diff.js";
import type { Tables } from "../trace/state.js";
import type { Verdict } from "../trace/trace.js";
import {
  compareJson,
  compareOutputs,
  compareStream,
  compareTable,
  keysOfBoth,
  located,
  type OutputRule,
  own,
} from "./compare.js";
import { compareExitCodes, comparePatches, unlessHindered } from "./compare-commands.js";
import { Masking } from "./masks.js";
import {
  NO_STATE,
  NO_STREAMS,
  type Observation,
  type ObservedChannel,
  type ObservedStep,
  observeActions,
  verdictParts,
} from "./observation.js";
import { type CheckResult, difference, unknown } from "./outcome.js";

/** An output, table, change stream, request, test or part of a verdict that differs or cannot be compared. */
export interface Mismatch {
  channel: ObservedChannel;
  /** How many steps had run. Absent for what concerns the run's end, or the run as a whole. */
  step?: number;
  /** The name of the table or change stream. */
  name?: string;
  /** A difference's witness has the first path inside it that differs. */
  result: CheckResult;
}

export interface CompareOptions {
  masking?: Masking;
  outputs?: OutputRule;
}

const MOST_FIELDS = 8;

type Results = Generator<Omit<Mismatch, "channel">>;
type ChannelComparison = (expected: Observation, actual: Observation, options: Required<CompareOptions>) => Results;

/** Why two outputs may differ through the replay of HTTP, and not through the tool. */
function doubtAbout(left: ObservedStep, right: ObservedStep, expected: Observation, actual: Observation) {
  if (left.unanswered) return expected.gap?.reason;
  if (right.unanswered) return actual.gap?.reason;
  // Two replays get the same stand-ins. Only an archive has the real thing.
  if (!expected.recordedRequests) return undefined;
  if (right.reworded) return "a recorded failure of the network cannot be replayed in its own words";
  if (right.text.includes(MASK)) return "the output shows a credential, which the HAR file masks";
  // One draw cannot give both the id that the log shows and the one that was sent when HTTP was recorded.
  const requests = actual.isFitted ? expected.recordedRequests.join() : "";
  const isRecordings = (word: string) => /\d/.test(word) && !left.text.includes(word) && requests.includes(word);
  const showsOne = requests && right.text.match(/[\w:.-]{7,}\w/g)?.some(isRecordings);
  return showsOne
    ? "the output shows an id or a time of which the log and the HAR file each have their own"
    : undefined;
}

const output: ChannelComparison = function* (expected, actual, { masking, outputs }) {
  for (const [index, left] of expected.steps.entries()) {
    const right = actual.steps[index] ?? actual.unseen("the step was not run");
    const step = index + 1;
    if ("outcome" in left) yield { step, result: left };
    else if ("outcome" in right) yield { step, result: right };
    else {
      const result = unlessHindered(compareOutputs(left, right, outputs, masking), expected, actual, index);
      const doubt = result.outcome === "difference" && doubtAbout(left, right, expected, actual);
      yield { step, result: doubt ? unknown("not observed", doubt) : located(result, { step }) };
    }
  }
};

const state: ChannelComparison = function* (expected, actual, { masking }) {
  const seen = new Map(actual.states.map(({ after, tables }) => [after, tables]));
  for (const { after: step, tables, whole } of expected.states) {
    const twins = seen.get(step);
    if (!twins) {
      yield { step, result: actual.unseen(NO_STATE) };
      continue;
    }
    for (const name of whole ? keysOfBoth(tables, twins) : Object.keys(tables)) {
      const result = compareTable(name, own(tables, name), own(twins, name), masking);
      yield { step, name, result: located(result, { step }) };
    }
  }
};

const delta: ChannelComparison = function* (expected, actual, { masking }) {
  const seen = new Map(actual.deltas.map((each) => [each.after, each]));
  for (const { after: step, streams } of expected.deltas) {
    const twin = seen.get(step);
    if (!twin) {
      yield { step, result: actual.unseen(NO_STREAMS) };
      continue;
    }
    for (const exported of twin.secondExport ? [twin.streams, twin.secondExport] : [twin.streams]) {
      // A stream that only the actual side has differs, unless it is empty or the expected side lost some of its own.
      const counts = (name: string) => Object.hasOwn(streams, name) || (exported[name] && !expected.partial.delta);
      for (const name of keysOfBoth(streams, exported).filter(counts)) {
        yield { step, name, result: compareStream(name, own(streams, name), own(exported, name), masking) };
      }
    }
  }
};

function compareRequest(index: number, archived: JsonText | undefined, replayed: JsonText, masking: Masking) {
  if (archived === undefined) return difference({ path: `requests/${index}`, replayed });
  return compareJson(archived, replayed, masking, ["requests", String(index)]);
}

/** Both HTTP requests whole, and every field in which they differ. */
function sideBySide(index: number, archived: JsonText, replayed: JsonText): CheckResult {
  const fields = [...differingFields(parseJson(archived), parseJson(replayed))];
  const named = fields.length > MOST_FIELDS ? [...fields.slice(0, MOST_FIELDS), "and more"] : fields;
  return difference({ path: `requests/${index}/${named.join(", ")}`, archived, replayed });
}

/** Wherever both sides have steps, so that one request more or fewer does not shift those of all later steps. */
const requestsByStep: ChannelComparison = function* (expected, actual, { masking }) {
  for (const [at, left] of expected.steps.entries()) {
    const [right, step] = [actual.steps[at], at + 1];
    const wanted = expected.recordedRequests?.[at] ?? ("outcome" in left ? undefined : (left.requests ?? []));
    if (!wanted || !right || "outcome" in right) continue;
    const made = right.requests ?? [];
    for (const [index, request] of made.entries()) {
      const [twin, result] = [wanted[index], compareRequest(index, wanted[index], request, masking)];
      const showsBoth = right.unanswered && twin !== undefined && result.outcome === "difference";
      yield { step, result: located(showsBoth ? sideBySide(index, twin, request) : result, { step }) };
    }
    const archived = wanted[made.length];
    if (archived !== undefined) yield { step, result: difference({ step, path: `requests/${made.length}`, archived }) };
  }
};

const requests: ChannelComparison = function* (expected, actual, options) {
  const wanted = expected.requests;
  if (!wanted || expected.recordedRequests) return yield* requestsByStep(expected, actual, options);
  let count = 0;
  for (const [at, seen] of actual.steps.entries()) {
    const step = at + 1;
    for (const request of "outcome" in seen ? [] : (seen.requests ?? [])) {
      // A log that lost steps may have lost the end of its list of requests too.
      if (count >= wanted.length && expected.gap?.lostSteps) return;
      yield { step, result: located(compareRequest(count, wanted[count], request, options.masking), { step }) };
      count++;
    }
  }
  const archived = wanted[count];
  if (archived !== undefined && !actual.partial.requests) {
    yield { result: difference({ path: `requests/${count}`, archived }) };
  }
};

const decode: ChannelComparison = function* ({ decoded = "null" }, actual, { masking }) {
  yield { result: compareJson(decoded, actual.decoded ?? "null", masking, ["decoded"]) };
};

const notInVerdict = (what: string) => unknown("not observed", `the environment's verdict has no ${what}`);

/** Compares exactly the parts that the expected side holds. */
const verdict: ChannelComparison = function* (expected, actual) {
  const seen = verdictParts(actual.verdict);
  for (const [path, value] of verdictParts(expected.verdict)) {
    const twin = seen.get(path);
    if (twin === undefined) yield { result: notInVerdict(`"${path}"`) };
    else if (twin !== value) yield { result: difference({ path, archived: String(value), replayed: String(twin) }) };
  }
};

type Tests = NonNullable<Verdict["tests"]>;

/** The order of tests does not count; a repeated name does. */
function* differingTests(expected: Tests, actual: Tests): Results {
  const byName = (some: Tests) =>
    new Map(some.toReversed().map((test) => [test.name, test.passed ? "passed" : "failed"]));
  const sides = unmatched(expected, actual, ({ name, passed }) => `${passed} ${name}`);
  const [missing, extra] = [byName(sides[0]), byName(sides[1])];
  for (const path of [...new Set([...missing.keys(), ...extra.keys()])].sort(compareText)) {
    yield { result: difference({ path, archived: missing.get(path), replayed: extra.get(path) }) };
  }
}

const tests: ChannelComparison = function* ({ verdict: wanted = {} }, { verdict: given = {} }, { masking }) {
  if (wanted.tests && given.tests) yield* differingTests(wanted.tests, given.tests);
  else if (wanted.tests) yield { result: notInVerdict("tests") };
  if (wanted.diagnostics === undefined) return;
  if (given.diagnostics === undefined) yield { result: notInVerdict("diagnostics") };
  else yield { result: compareJson(wanted.diagnostics, given.diagnostics, masking, ["diagnostics"]) };
};

const patch: ChannelComparison = (expected, actual, { masking }) => comparePatches(expected, actual, masking);

const COMPARISONS = { output, "exit-codes": compareExitCodes, requests, state, delta, patch, decode, tests, verdict };

export const OBSERVED_CHANNELS = Object.keys(COMPARISONS) as ObservedChannel[];

/** The earlier gap of the two sides, if the channel depends on which calls ran. */
function gapFor(channel: ObservedChannel, expected: Observation, actual: Observation): Gap | undefined {
  const graded = channel === "verdict" || channel === "tests";
  if (channel === "decode" || (graded && actual.oracleApart)) return undefined;
  return actual.gap && (!expected.gap || actual.gap.after < expected.gap.after) ? actual.gap : expected.gap;
}

function isPast(gap: Gap, channel: ObservedChannel, step = Number.POSITIVE_INFINITY): boolean {
  // Where calls were lost right after a step, a snapshot with that step's number may have been taken after them.
  const isSnapshot = channel === "state" || channel === "delta";
  return step > gap.after || (step === gap.after && gap.lostSteps && isSnapshot);
}

/** Why a difference does not count: it lies after a gap, or after the place at which control R's search gave up. */
function whyInDoubt(channel: ObservedChannel, step: number | undefined, gap: Gap | undefined, { gaveUp }: Observation) {
  if (gap && isPast(gap, channel, step)) return unknown("not archived", gap.reason);
  if (!gaveUp || channel === "decode") return undefined;
  const isSure = channel === "output" && (step ?? 0) < (gaveUp.step ?? Number.POSITIVE_INFINITY);
  return isSure ? undefined : unknown("not recovered", gaveUp.reason);
}

function* inChannel(channel: ObservedChannel, expected: Observation, actual: Observation, options: CompareOptions) {
  const { masking = new Masking(), outputs = "text" } = options;
  const gap = gapFor(channel, expected, actual);
  for (const found of COMPARISONS[channel](expected, actual, { masking, outputs })) {
    if (found.result.outcome === "match") continue;
    const doubt = found.result.outcome === "difference" ? whyInDoubt(channel, found.step, gap, actual) : undefined;
    yield { channel, ...found, result: doubt ?? found.result };
  }
  const result = expected.partial[channel] ?? actual.partial[channel];
  if (result) yield { channel, result };
}

/** Merges lists that are each in order of their steps, and reads none of them further than it must. */
function* inOrderOfSteps(lists: Iterator<Mismatch, void>[]): Generator<Mismatch> {
  const heads = lists.map((list) => ({ list, next: list.next().value }));
  const stepOf = ({ next }: (typeof heads)[number]) =>
    next ? (next.step ?? Number.MAX_VALUE) : Number.POSITIVE_INFINITY;
  while (heads.some(({ next }) => next)) {
    const first = heads.reduce((least, head) => (stepOf(head) < stepOf(least) ? head : least));
    if (first.next) yield first.next;
    first.next = first.list.next().value;
  }
}

/**
 * Everything in `channels` that does not match, lazily. First comes what rules out a match of a whole channel: a side
 * that lacks it, or a gap. The rest follows in the order of the steps, and within a step in the order of `channels`.
 */
export function* compareObservations(
  expected: Observation,
  actual: Observation,
  channels: readonly ObservedChannel[] = OBSERVED_CHANNELS,
  options: CompareOptions = {},
): Generator<Mismatch> {
  const lists: Iterator<Mismatch, void>[] = [];
  for (const channel of channels) {
    const absent = expected.absent[channel] ?? actual.absent[channel];
    const gap = gapFor(channel, expected, actual);
    // A step that cannot be replayed gives its own reason, in its place among the outputs.
    const gapRulesOut = gap && (gap.lostSteps || channel !== "output");
    if (absent) yield { channel, result: absent };
    else if (gapRulesOut) yield { channel, result: unknown("not archived", gap.reason) };
    if (!absent) lists.push(inChannel(channel, expected, actual, options));
  }
  yield* inOrderOfSteps(lists);
}

/** As `compareObservations`, without what is unknown. */
export function* differencesBetween(...sides: Parameters<typeof compareObservations>): Generator<Mismatch> {
  for (const mismatch of compareObservations(...sides)) if (mismatch.result.outcome === "difference") yield mismatch;
}

/** The names of the tables or change streams that are not the same in two snapshots, sorted. */
export function differingNames(channel: "state" | "delta", left: Snapshot = {}, right: Snapshot = {}): string[] {
  const differences = differencesBetween(observeActions([], left), observeActions([], right), [channel]);
  return [...differences].flatMap(({ name }) => name ?? []).sort();
}

export const differingTables = (left?: Tables, right?: Tables) =>
  differingNames("state", { tables: left }, { tables: right });
