/** The facts of a report's first screen. It holds counts and one example for each group, and nothing for each run. */
import type { CheckName } from "../../core/contract/checks.js";
import type { Control } from "../../core/control.js";
import { NOTHING_RECOVERED, type Recovered, totalRecovered } from "../../core/environment/tape.js";
import { type CaseSummary, firstDifference } from "./case-summary.js";
import type { Report } from "./report.js";
import { byStrength, type RunResult, runResultOf } from "./run-result.js";
import { describeDifference, describeUnknown } from "./wording.js";

export type RunTest = (each: CaseSummary) => boolean;

/** Some of a report's runs. */
export interface Runs {
  count: number;
  has: RunTest;
}

/** The runs that match under this control, and under no stronger one. */
export interface Matching extends Runs {
  control: Control;
  recovered: Recovered;
  /** Those of them that differ in a check which the contract leaves out. */
  otherwiseDifferent: Runs & { checks: CheckName[] };
}

/** Runs that differ in the same way, or are unknown for the same reason. */
export interface Group extends Runs {
  text: string;
  example: { id: string; result: RunResult };
}

export interface Overview {
  /** Strongest control first. Runs without calls are not among them. */
  matching: Matching[];
  /** They match, but had no output that could differ. */
  withoutCalls: Runs;
  differing: Runs;
  /** Those of the differing runs for which the search of control R gave up. */
  unrecovered: Runs;
  unknown: Runs;
  /** Largest first. */
  differences: Group[];
  reasons: Group[];
}

export const madeNoCall: RunTest = ({ steps, stepsKnown }) => steps === 0 && stepsKnown;

export function runsOf({ cases }: Pick<Report, "cases">, has: RunTest): Runs {
  return { count: cases.reduce((count, each) => count + Number(has(each)), 0), has };
}

export function overviewOf(report: Report): Overview {
  const { cases, headline, plan } = report;
  const controls = byStrength(plan.controls);
  const resultOf = (each: CaseSummary) => runResultOf(each, headline, controls);

  function matchingUnder(control: Control): Matching {
    const has: RunTest = (each) => {
      const { outcome, control: under } = resultOf(each);
      return outcome === "match" && under === control.name && !madeNoCall(each);
    };
    // What a mask or a looser comparison of outputs lets pass is no news.
    const differenceBeside = (each: CaseSummary) => {
      const summary = each.controls[control.name];
      return summary && firstDifference(summary, (check) => !headline.checks.some((own) => own.startsWith(check)));
    };
    const checks = new Set<CheckName>();
    let recovered = NOTHING_RECOVERED;
    for (const each of cases) {
      if (!has(each)) continue;
      recovered = totalRecovered([recovered, each.controls[control.name]?.recovered]);
      const check = differenceBeside(each)?.check;
      if (check) checks.add(check);
    }
    const others = runsOf(report, (each) => differenceBeside(each) !== undefined && has(each));
    return { ...runsOf(report, has), control, recovered, otherwiseDifferent: { ...others, checks: [...checks] } };
  }

  function groupsBy(textOf: (each: CaseSummary, result: RunResult) => string | undefined): Group[] {
    const groups = new Map<string, Group>();
    for (const each of cases) {
      const example = { id: each.id, result: resultOf(each) };
      const text = textOf(each, example.result);
      if (text === undefined) continue;
      const has: RunTest = (other) => textOf(other, resultOf(other)) === text;
      const group = groups.get(text) ?? { text, count: 0, has, example };
      groups.set(text, group);
      group.count++;
    }
    return [...groups.values()].sort((left, right) => right.count - left.count);
  }

  const stands = (outcome: RunResult["outcome"]) => (each: CaseSummary) => resultOf(each).outcome === outcome;
  const gaveUp: RunTest = (each) =>
    Object.values(each.controls).some(({ contracts: { [headline.name]: result } }) => {
      return result?.outcome === "unknown" && result.kind === "not recovered";
    });
  return {
    matching: controls.map(matchingUnder),
    withoutCalls: runsOf(report, (each) => madeNoCall(each) && stands("match")(each)),
    differing: runsOf(report, stands("difference")),
    unrecovered: runsOf(report, (each) => gaveUp(each) && stands("difference")(each)),
    unknown: runsOf(report, stands("unknown")),
    differences: groupsBy((each, found) =>
      found.outcome === "difference" ? describeDifference(found.difference, each.controls[found.control]) : undefined,
    ),
    reasons: groupsBy((_, found) => (found.outcome === "unknown" ? describeUnknown(found.unknown) : undefined)),
  };
}
