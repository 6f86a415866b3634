import { mapValues } from "../../support/map-values.js";
import { toJson } from "../document/json.js";
import { explanationJson } from "../explanation/json.js";
import type { CaseSummary, Result } from "../model/case-summary.js";
import { redactedReason } from "../model/case-veil.js";
import type { CaseInFull, Report } from "../model/report.js";
import { veiledDifference } from "../model/witness.js";

export const outcomesOf = <Key extends string>(results: Record<Key, Result>) =>
  mapValues(results, ({ outcome }) => outcome);

function caseJson({ id, source, family, steps, controls, archivedVerdict, incomplete, synthetic }: CaseSummary) {
  const judged = mapValues(controls, ({ checks, contracts, faithfulSteps, completeRepetitions }) => {
    return { checks: outcomesOf(checks), contracts: outcomesOf(contracts), faithfulSteps, completeRepetitions };
  });
  return {
    id,
    source,
    family,
    steps,
    controls: judged,
    archivedVerdict: archivedVerdict ?? null,
    incomplete,
    synthetic,
  };
}

/** `audit --json` and `report --format json`, a case a line. Every field here is promised for ever. */
export function* jsonReport(report: Report): Generator<string> {
  const { cases, ladder, listing, assumptions, attempts, masks, census, headline, explanations, probes } = report;
  yield '{"version":1,"cases":[';
  for (const [index, each] of cases.entries()) yield `${index > 0 ? "," : ""}\n${toJson(caseJson(each))}`;
  const rest = {
    ladder,
    unreadable: listing.unreadable,
    warnings: listing.warnings,
    hints: listing.hints,
    assumptions: assumptions.map(({ text, count }) => ({ message: text, cases: count })),
    deviations: attempts.deviations.list().map(({ text }) => text),
    masks,
    census: { contract: headline.name, ...census },
    explanations: explanations.map(explanationJson),
    probes,
  };
  yield `\n],${toJson(rest).slice(1)}\n`;
}

/** `show --json`: the case as in the report, and for each check that does not match, its whole witness or reason. */
export function fullCaseJson({ summary, controls, trace, redactor, explanations }: CaseInFull): string {
  const details = mapValues(controls, ({ checks }) =>
    mapValues(checks, (result, check) => {
      if (result.outcome === "difference") return veiledDifference(check, result.witness, trace, redactor);
      return result.outcome === "unknown" ? { ...result, reason: redactedReason(result, redactor) } : undefined;
    }),
  );
  return `${toJson({ version: 1, ...caseJson(summary), details, explanations: explanations.map(explanationJson) })}\n`;
}
