import { compareText } from "../../../support/text.js";
import type { Evidence } from "../../environment/evidence.js";
import { unmatched } from "../../trace/row-diff.js";
import type { Trace, Verdict } from "../../trace/trace.js";
import { compareJson } from "../compare.js";
import { all, type CheckResult, difference, MATCH, unknown } from "../outcome.js";
import { type Check, endUnknown, notArchived, notSeen } from "./check.js";

function partsOf({ success, passed, failed, total, parts = {} }: Verdict): Map<string, boolean | number | string> {
  const standard = { success, passed, failed, total };
  // A further part that is named like the flag or a count must not hide it.
  const pathOf = (name: string) =>
    Object.hasOwn(standard, name) || name.startsWith("parts/") ? `parts/${name}` : name;
  const further = Object.entries(parts).map(([name, value]) => [pathOf(name), value] as const);
  const named = [...Object.entries(standard), ...further];
  return new Map(named.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

/** Compares exactly the parts that `archived` holds. */
export function compareVerdicts(archived: Verdict, replayed: Verdict): CheckResult {
  const seen = partsOf(replayed);
  const results = [...partsOf(archived)].map(([path, value]) => {
    if (!seen.has(path)) return unknown("not observed", `the environment's verdict has no "${path}"`);
    const twin = seen.get(path);
    return twin === value ? MATCH : difference({ path, archived: String(value), replayed: String(twin) });
  });
  return all(results);
}

/** Each test's name and result. Their order does not count; a repeated name does. */
export function compareTests(archived: Verdict["tests"] = [], replayed: Verdict["tests"] = []): CheckResult {
  const [missing, extra] = unmatched(archived, replayed, ({ name, passed }) => `${passed} ${name}`);
  const [path] = [...missing, ...extra].map(({ name }) => name).sort(compareText);
  if (path === undefined) return MATCH;
  const resultIn = (tests: typeof missing) => {
    const test = tests.find(({ name }) => name === path);
    return test && (test.passed ? "passed" : "failed");
  };
  return difference({ path, archived: resultIn(missing), replayed: resultIn(extra) });
}

const noVerdict = (evidence: Evidence) => notSeen(evidence, evidence.unavailable?.verdict ?? "no verdict was given");

const ungraded = (trace: Trace, evidence: Evidence) => (evidence.oracleApart ? undefined : endUnknown(trace));

export const verdict: Check = (trace, evidence) => {
  const archived = trace.archived.verdict;
  if (!archived || partsOf(archived).size === 0) return notArchived(trace, "verdict", "verdict");
  if (!evidence.verdict) return noVerdict(evidence);
  return ungraded(trace, evidence) ?? compareVerdicts(archived, evidence.verdict);
};

export const tests: Check = (trace, evidence, masking) => {
  const { tests: named, diagnostics } = trace.archived.verdict ?? {};
  if (!named && diagnostics === undefined) {
    return trace.archived.verdict
      ? unknown("not archived", "the archive names no tests")
      : notArchived(trace, "verdict", "test results");
  }
  const replayed = evidence.verdict;
  if (!replayed) return noVerdict(evidence);
  const unended = ungraded(trace, evidence);
  if (unended) return unended;
  const lacks = (what: string) => unknown("not observed", `the environment's verdict has no ${what}`);
  const results = [];
  if (named) results.push(replayed.tests ? compareTests(named, replayed.tests) : lacks("tests"));
  if (diagnostics !== undefined) {
    const said = replayed.diagnostics;
    results.push(said === undefined ? lacks("diagnostics") : compareJson(diagnostics, said, masking, ["diagnostics"]));
  }
  return all(results);
};
