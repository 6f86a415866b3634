/** The values in which a case differs from its archive, or between repetitions, as text that experiments can watch. */
import { own } from "../../../core/contract/compare.js";
import { differencesBetween, type Mismatch, OBSERVED_CHANNELS } from "../../../core/contract/compare-observations.js";
import {
  type Observation,
  type ObservedChannel,
  observeArchive,
  observeAttempt,
  observeRepetition,
  verdictParts,
} from "../../../core/contract/observation.js";
import type { Evidence } from "../../../core/environment/evidence.js";
import { canonicalJson } from "../../../core/trace/canonical.js";
import type { Json } from "../../../core/trace/json.js";
import { errorFlagsDiffer, normalizeOutput } from "../../../core/trace/output.js";
import { parseJson } from "../../../core/trace/parse-json.js";
import { fingerprintOf, type Table } from "../../../core/trace/state.js";
import type { Trace, Verdict } from "../../../core/trace/trace.js";
import { compareText } from "../../../support/text.js";
import type { Site } from "../findings.js";

/** One value that an attempt should show, such as the output of a step, a table or the verdict. */
export interface Expectation {
  site: Site;
  /** How many steps had run when it was observed. */
  after: number;
  /** The archive's text; for `repeatable`, the first repetition's. */
  expected: string;
  /** Only a hash is known, so that nothing says which part differs. */
  opaque?: boolean;
  /** It takes the oracle or the decoder to observe it. */
  graded?: boolean;
  /** Undefined if the attempt did not get there. */
  observe(evidence: Evidence): string | undefined;
}

const canonical = (json: string) => canonicalJson(parseJson(json), "legible");
const snapshotAt = (evidence: Evidence, after: number) => evidence.snapshots.find((each) => each.after === after);

export function expectedOutput(step: number, expected: string, isError?: boolean): Expectation {
  const observe = ({ steps }: Evidence) => {
    const result = steps[step - 1];
    if (!result) return undefined;
    // Experiments follow text, so an error flag that differs is shown as a line of it.
    const flag = errorFlagsDiffer({ isError }, result) ? `isError=${result.isError}\n` : "";
    return flag + normalizeOutput(result.output);
  };
  return { site: { check: "output", step }, after: step, expected: normalizeOutput(expected), observe };
}

/** The order of rows does not count, so a row that both sides have goes on its expected line, and others in between. */
function alignedRows(expected: string[], rows: string[]): string[] {
  const spare = new Map<string, number>();
  for (const row of rows) spare.set(row, (spare.get(row) ?? 0) + 1);
  const take = (row: string) => Boolean(spare.get(row)) && Boolean(spare.set(row, (spare.get(row) ?? 0) - 1));
  const twins = expected.map((row) => (take(row) ? row : undefined));
  const others = rows.filter(take).reverse();
  return [...twins.flatMap((row) => row ?? others.pop() ?? []), ...others.reverse()];
}

function expectedTable(after: number, name: string, table: Table | undefined): Expectation {
  const opaque = table !== undefined && table.json === undefined;
  const linesOf = ({ form, json = "null" }: Table) => {
    const content: Json = parseJson(json);
    return (form === "rows" && Array.isArray(content) ? content : [content]).map((row) =>
      canonicalJson(row, "legible"),
    );
  };
  const lines = !table ? [] : opaque ? [fingerprintOf(table)] : linesOf(table);
  const texts = new Map<string, string>();
  const observe = (evidence: Evidence) => {
    const tables = snapshotAt(evidence, after)?.tables;
    const seen = tables && own(tables, name);
    if (!seen) return tables && "";
    if (seen.json === undefined) return fingerprintOf(seen);
    const text = texts.get(seen.json) ?? (opaque ? fingerprintOf(seen) : alignedRows(lines, linesOf(seen)).join("\n"));
    texts.set(seen.json, text);
    return text;
  };
  return { site: { check: "state", step: after, path: name }, after, expected: lines.join("\n"), opaque, observe };
}

function expectedDelta(after: number, name: string, expected = ""): Expectation {
  const observe = (evidence: Evidence) => {
    const deltas = snapshotAt(evidence, after)?.deltas;
    return deltas && (own(deltas, name) ?? "");
  };
  return { site: { check: "delta", step: after, path: name }, after, expected, observe };
}

function expectedGrade(check: "verdict" | "tests", after: number, expected: Verdict = {}): Expectation {
  function linesOf(verdict: Verdict): string[] {
    const { tests = [], diagnostics = "null" } = verdict;
    const parts = verdictParts(verdict);
    if (check === "verdict") return [...verdictParts(expected).keys()].map((name) => `${name}=${parts.get(name)}`);
    return [
      ...(expected.tests ? tests.map(({ name, passed }) => `${name}=${passed}`).sort(compareText) : []),
      ...(expected.diagnostics === undefined ? [] : [canonical(diagnostics)]),
    ];
  }
  const observe = ({ verdict }: Evidence) => verdict && linesOf(verdict).join("\n");
  return { site: { check }, after, expected: linesOf(expected).join("\n"), graded: true, observe };
}

/** The whole output, table or list in which a difference lies. Change streams are followed only at the run's end. */
function expectationOf(expected: Observation, { channel, step = 0, name = "" }: Mismatch): Expectation | undefined {
  const end = expected.steps.length;
  switch (channel) {
    case "output": {
      const output = expected.steps[step - 1];
      return output && "text" in output ? expectedOutput(step, output.text, output.isError) : undefined;
    }
    case "state": {
      const tables = expected.states.filter(({ after }) => after === step).map((each) => own(each.tables, name));
      return expectedTable(step, name, tables.find(Boolean));
    }
    case "delta":
      return step === end ? expectedDelta(end, name, own(expected.deltas.at(-1)?.streams ?? {}, name)) : undefined;
    case "requests": {
      const observe = (evidence: Evidence) =>
        evidence.steps.flatMap((each) => (each?.requests ?? []).map(({ request }) => canonical(request))).join("\n");
      const lines = (expected.requests ?? []).map(canonical);
      return { site: { check: channel }, after: end, expected: lines.join("\n"), observe };
    }
    case "decode": {
      const observe = (evidence: Evidence) => evidence.decoded && canonical(evidence.decoded);
      const text = canonical(expected.decoded ?? "null");
      return { site: { check: channel }, after: end, expected: text, graded: true, observe };
    }
    case "exit-codes": {
      const observe = ({ steps }: Evidence) => steps[step - 1]?.command?.exitCode.toString();
      const text = String(expected.commands?.[step - 1]?.exitCode);
      return { site: { check: channel, step }, after: step, expected: text, observe };
    }
    case "patch": {
      // The length of a blob's id does not count, and the rest of a patch decides the id.
      const withoutIds = (patch?: string) => patch?.replace(/^index [\da-f]+\.\.[\da-f]+/gm, "index");
      const observe = ({ steps }: Evidence) =>
        steps[end - 1] ? withoutIds(steps[end - 1]?.command?.submitted ?? "") : undefined;
      return { site: { check: channel }, after: end, expected: withoutIds(expected.patch) ?? "", observe };
    }
    default:
      return expectedGrade(channel, end, expected.verdict);
  }
}

/** Within a step, values are explained in this order. The tests precede the verdict, since they say more about why. */
const ORDER: string[] = ["output", "exit-codes", "state", "delta", "requests", "patch", "decode", "tests", "verdict"];

function unmetExpectations(
  expected: Observation,
  attempts: Evidence[],
  observe: typeof observeAttempt,
  channels: ObservedChannel[],
): Expectation[] {
  const expectations = new Map<string, Expectation | undefined>();
  for (const attempt of attempts) {
    for (const found of differencesBetween(expected, observe(attempt, expected.steps.length), channels)) {
      const isWhole = found.channel === "requests" || found.channel === "patch";
      const key = isWhole ? found.channel : JSON.stringify([found.channel, found.step, found.name]);
      if (!expectations.has(key)) expectations.set(key, expectationOf(expected, found));
    }
  }
  // Some differences leave no text to follow, such as an empty table that only one side has.
  const hasText = (expectation: Expectation) =>
    attempts.some((each) => (expectation.observe(each) ?? expectation.expected) !== expectation.expected);
  return [...expectations.values()]
    .filter((expectation): expectation is Expectation => expectation !== undefined && hasText(expectation))
    .sort(
      (left, right) => left.after - right.after || ORDER.indexOf(left.site.check) - ORDER.indexOf(right.site.check),
    );
}

/** In the order in which they were observed. `checks` are those that the audit found to differ. */
export function unmetByReplay(trace: Trace, attempts: Evidence[], checks: ReadonlySet<string>): Expectation[] {
  const channels = OBSERVED_CHANNELS.filter((channel) => checks.has(channel));
  return unmetExpectations(observeArchive(trace), attempts, observeAttempt, channels);
}

/** The first complete attempt stands in for the archive. */
export function unmetByRepetitions(trace: Trace, attempts: Evidence[]): Expectation[] {
  const [first, ...others] = attempts.filter(({ ending }) => ending === "complete");
  if (!first) return [];
  const expected = observeRepetition(first, trace.steps.length);
  return unmetExpectations(expected, others, observeRepetition, ["output", "state", "delta", "tests", "verdict"]);
}
