import type { Explained } from "../../analyses/explain/explain.js";
import { type Cause, type Explanation, groupCauses, mainCauses } from "../../analyses/explain/findings.js";
import { mapValues } from "../../support/map-values.js";
import { toJson } from "../../support/text.js";
import type { CaseSummary, Result } from "../model/case-summary.js";
import type { CaseInFull, Report } from "../model/report.js";
import type { Leaderboard } from "../model/scores.js";
import { redactedDifference } from "../model/witness.js";
import { redactedReason } from "../text/redactor.js";

export const outcomesOf = <Key extends string>(results: Record<Key, Result>) =>
  mapValues(results, ({ outcome }) => outcome);

function caseJson({ id, source, family, model, steps, controls, archivedVerdict, incomplete, synthetic }: CaseSummary) {
  const judged = mapValues(
    controls,
    ({ checks, contracts, faithfulSteps, completeRepetitions, success, recovered, censored }) => {
      const verdict = success === undefined ? undefined : { success };
      return {
        checks: outcomesOf(checks),
        contracts: outcomesOf(contracts),
        faithfulSteps,
        completeRepetitions,
        verdict,
        recovered,
        censored,
      };
    },
  );
  return {
    id,
    source,
    family,
    model,
    steps,
    controls: judged,
    archivedVerdict: archivedVerdict ?? null,
    incomplete,
    synthetic,
  };
}

function scoresJson({ standings, pairs }: Leaderboard) {
  const scores = standings.map(({ model, control, runs, archived, replayed, unknown }) => {
    return { model, control, runs, archived, replayed, unknown };
  });
  const changes = standings.map(({ model, control, ungraded, gained, lost, rank }) => {
    return { model, control, ungraded, gained, lost, rank };
  });
  return { scores, leaderboard: { models: changes, pairs } };
}

/** What `audit --json` prints and the library returns. Every field here is promised for ever. */
function reportFields(report: Report) {
  const { cases, ladder, listing, assumptions, attempts, masks, census, headline, explanations, probes } = report;
  return {
    version: 1 as const,
    cases: cases.map(caseJson),
    ladder,
    ...scoresJson(report.leaderboard),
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
}

/** A deep copy without undefined members. The model shares equal parts between cases, and a caller may edit one. */
function plainCopy<Value>(value: Value): Value {
  if (Array.isArray(value)) return value.map(plainCopy) as Value;
  if (typeof value !== "object" || value === null) return value;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(members.map(([key, member]) => [key, plainCopy(member)])) as Value;
}

export const reportData = (report: Report) => plainCopy(reportFields(report));

/** A case a line. */
export function* jsonReport(report: Report): Generator<string> {
  const { version, cases, ...rest } = reportFields(report);
  yield `{"version":${version},"cases":[`;
  for (const [index, each] of cases.entries()) yield `${index > 0 ? "," : ""}\n${toJson(each)}`;
  yield `\n],${toJson(rest).slice(1)}\n`;
}

/** `show --json`: the case as in the report, and for each check that does not match, its whole witness or reason. */
export function fullCaseJson({ summary, controls, trace, redactor, explanations }: CaseInFull): string {
  const details = mapValues(controls, ({ checks }) =>
    mapValues(checks, (result, check) => {
      if (result.outcome === "difference") return redactedDifference(check, result.witness, trace, redactor);
      return result.outcome === "unknown" ? { ...result, reason: redactedReason(result, redactor) } : undefined;
    }),
  );
  return `${toJson({ version: 1, ...caseJson(summary), details, explanations: explanations.map(explanationJson) })}\n`;
}

/** A cause is the same in `explain`, `show` and the report. It quotes no output. */
function causeJson(found: Cause) {
  const { cause, grade, check, step, path, origin, where, detail, remedy, fitted, restoredBy, downstream } = found;
  const shows = { check, step, path };
  return { cause, grade, step: origin || step, where, shows, downstream, detail, remedy, fitted, restoredBy };
}

function explanationJson(explanation: Explanation) {
  const { id, source, control, causes } = explanation;
  const main = mainCauses(explanation);
  const besides = causes.filter((cause) => !main.includes(cause));
  return { id, source, control, causes: main.map(causeJson), alsoUnrepeatable: besides.map(causeJson) };
}

export function explainedJson({ explanations, experiments, skipped, warnings }: Explained) {
  const groups = groupCauses(explanations).map(({ control, cause, grade, where, remedy, restoredBy, cases }) => {
    return { control, cause, grade, where, remedy, restoredBy, cases };
  });
  return { cases: explanations.map(explanationJson), groups, experiments, skipped, warnings };
}
