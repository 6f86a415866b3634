/** Every place at which a case differs, from its archive or between repetitions, and the text that stands there. */
import { own } from "../../../core/contract/compare.js";
import type { Evidence } from "../../../core/environment/evidence.js";
import { canonicalJson } from "../../../core/trace/canonical.js";
import type { Json } from "../../../core/trace/json.js";
import { normalizeOutput } from "../../../core/trace/output.js";
import { parseJson } from "../../../core/trace/parse-json.js";
import { fingerprintOf, type Table } from "../../../core/trace/state.js";
import type { Trace, Verdict } from "../../../core/trace/trace.js";
import { compareText } from "../../../support/text.js";
import type { Site } from "../findings.js";

export interface Place {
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

const canonical = (json: string) => canonicalJson(parseJson(json));
const snapshotAt = (evidence: Evidence, after: number) => evidence.snapshots.find((each) => each.after === after);

export function outputPlace(step: number, expected: string): Place {
  const observe = ({ steps }: Evidence) => {
    const result = steps[step - 1];
    return result ? normalizeOutput(result.output) : undefined;
  };
  return { site: { check: "output", step }, after: step, expected: normalizeOutput(expected), observe };
}

/** The order of rows does not count, so each takes the line of its twin, and the others fill the gaps. */
function alignedRows(expected: string[], rows: string[]): string[] {
  const spare = new Map<string, number>();
  for (const row of rows) spare.set(row, (spare.get(row) ?? 0) + 1);
  const take = (row: string) => Boolean(spare.get(row)) && Boolean(spare.set(row, (spare.get(row) ?? 0) - 1));
  const twins = expected.map((row) => (take(row) ? row : undefined));
  const others = rows.filter(take).reverse();
  return [...twins.flatMap((row) => row ?? others.pop() ?? []), ...others.reverse()];
}

function tablePlace(after: number, name: string, table: Table | undefined): Place {
  const opaque = table !== undefined && table.json === undefined;
  const linesOf = ({ form, json = "null" }: Table) => {
    const content: Json = parseJson(json);
    return (form === "rows" && Array.isArray(content) ? content : [content]).map((row) => canonicalJson(row));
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

function deltaPlace(after: number, name: string, expected = ""): Place {
  const observe = (evidence: Evidence) => {
    const deltas = snapshotAt(evidence, after)?.deltas;
    return deltas && (own(deltas, name) ?? "");
  };
  return { site: { check: "delta", step: after, path: name }, after, expected, observe };
}

function* gradedPlaces(after: number, expected: Verdict): Generator<Place> {
  const flags = ({ success, passed, failed, total, parts }: Verdict) => ({ success, passed, failed, total, ...parts });
  const held = Object.entries(flags(expected)).flatMap(([name, value]) => (value === undefined ? [] : [name]));
  const texts = {
    verdict: (verdict: Verdict) => held.map((name) => `${name}=${own(flags(verdict), name)}`),
    tests: ({ tests = [], diagnostics = "null" }: Verdict) => [
      ...(expected.tests ? tests.map(({ name, passed }) => `${name}=${passed}`).sort(compareText) : []),
      ...(expected.diagnostics === undefined ? [] : [canonical(diagnostics)]),
    ],
  };
  // The tests come first, since they say more about why.
  for (const check of ["tests", "verdict"] as const) {
    const observe = ({ verdict }: Evidence) => verdict && texts[check](verdict).join("\n");
    yield { site: { check }, after, expected: texts[check](expected).join("\n"), graded: true, observe };
  }
}

/** The tables or streams that the attempts do not all have as `expected` does, byte for byte. */
function namesInDoubt<Part>(expected: Record<string, Part>, seen: (Record<string, Part> | undefined)[], whole = true) {
  const names = new Set([expected, ...(whole ? seen : [])].flatMap((parts) => Object.keys(parts ?? {})));
  const text = (parts: Record<string, Part>, name: string) => JSON.stringify(own(parts, name));
  return [...names].filter((name) => seen.some((parts) => parts && text(parts, name) !== text(expected, name)));
}

function* placesOf({ steps, archived }: Pick<Trace, "steps" | "archived">, attempts: Evidence[]): Generator<Place> {
  const { states = [], deltas, requests, decoded, verdict } = archived;
  const end = steps.length;
  for (const [index, { output, skip }] of steps.entries()) {
    if (skip === undefined && "text" in output) yield outputPlace(index + 1, output.text);
  }
  for (const { after, tables, whole = false } of states) {
    const seen = attempts.map((evidence) => snapshotAt(evidence, after)?.tables);
    for (const name of namesInDoubt(tables, seen, whole)) yield tablePlace(after, name, own(tables, name));
  }
  const streams = attempts.map((evidence) => snapshotAt(evidence, end)?.deltas);
  for (const name of deltas ? namesInDoubt(deltas, streams) : []) yield deltaPlace(end, name, own(deltas ?? {}, name));
  if (requests) {
    const observe = (evidence: Evidence) =>
      evidence.steps.flatMap((step) => (step?.requests ?? []).map(({ request }) => canonical(request))).join("\n");
    yield { site: { check: "requests" }, after: end, expected: requests.map(canonical).join("\n"), observe };
  }
  if (decoded !== undefined) {
    const observe = (evidence: Evidence) => evidence.decoded && canonical(evidence.decoded);
    yield { site: { check: "decode" }, after: end, expected: canonical(decoded), graded: true, observe };
  }
  if (verdict) yield* gradedPlaces(end, verdict);
}

function differing(places: Iterable<Place>, attempts: Evidence[]): Place[] {
  const differs = (place: Place) => attempts.some((each) => (place.observe(each) ?? place.expected) !== place.expected);
  return [...places].filter(differs).sort((left, right) => left.after - right.after);
}

/** In the order in which they were observed. `checks` are those that the audit found to differ. */
export function placesAgainstArchive(trace: Trace, attempts: Evidence[], checks: ReadonlySet<string>): Place[] {
  const places = [...placesOf(trace, attempts)].filter(({ site }) => checks.has(site.check));
  return differing(places, attempts);
}

/** Takes the first complete attempt for the archive. */
export function placesBetweenAttempts(trace: Trace, attempts: Evidence[]): Place[] {
  const [first, ...others] = attempts.filter(({ ending }) => ending === "complete");
  if (!first) return [];
  const steps = trace.steps.map((step, index) => ({ ...step, output: { text: first.steps[index]?.output ?? "" } }));
  const archived = {
    states: first.snapshots.map(({ after, tables = {} }) => ({ after, tables, whole: true })),
    deltas: first.snapshots.at(-1)?.deltas,
    verdict: first.verdict && { ...first.verdict, diagnostics: undefined },
  };
  return differing(placesOf({ steps, archived }, others), others);
}
