import { CHECK_NAMES } from "../../core/contract/checks.js";
import { type CsvValue, csvLine } from "../document/csv.js";
import type { Result } from "../model/case-summary.js";
import type { Report } from "../model/report.js";

const HEAD = [
  ...["id", "source", "family", "steps", "control", "check", "outcome", "faithful_steps"],
  ...["archived_success", "archived_passed", "archived_failed", "archived_total", "archived_parts", "causes"],
  ...["step", "path", "archived", "replayed", "unknown_kind", "reason"],
  ...["model", "replayed_success", "values_recovered", "ids_renamed"],
];

function details(result: Result): CsvValue[] {
  const { step, path, archived, replayed } =
    result.outcome === "difference" ? result : ({} as Record<string, undefined>);
  return [step, path, archived, replayed, ...(result.outcome === "unknown" ? [result.kind, result.reason] : ["", ""])];
}

/** A row for each case, control and check. */
export function* csvReport({ cases, explanations }: Report): Generator<string> {
  const causes = new Map(explanations.map(({ id, control, causes }) => [`${control} ${id}`, causes]));
  yield csvLine(HEAD);
  for (const { id, source, family, model, steps, controls, archivedVerdict = {} } of cases) {
    const { success, passed, failed, total, parts } = archivedVerdict;
    const verdict = [success, passed, failed, total, parts && JSON.stringify(parts)];
    for (const [control, { checks, faithfulSteps, success: replayed, recovered }] of Object.entries(controls)) {
      const lines = CHECK_NAMES.map((check) => {
        const named = (causes.get(`${control} ${id}`) ?? [])
          .filter((cause) => [cause, ...cause.downstream].some((site) => site.check === check))
          .map(({ cause, fitted }) => (fitted ? `${cause} (fitted)` : cause));
        const judged = [control, check, checks[check].outcome, faithfulSteps];
        return csvLine([
          id,
          source,
          family,
          steps,
          ...judged,
          ...verdict,
          [...new Set(named)].join(", "),
          ...details(checks[check]),
          model,
          replayed,
          recovered?.values,
          recovered?.renamed,
        ]);
      });
      yield lines.join("");
    }
  }
}
