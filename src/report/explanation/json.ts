/** Causes as JSON: the same in `explain`, `show` and the report. It quotes no output. */
import type { Explained } from "../../analyses/explain/explain.js";
import { type Cause, type Explanation, groupCauses } from "../../analyses/explain/findings.js";

function causeJson(found: Cause) {
  const { cause, grade, check, step, path, origin, where, detail, remedy, fitted, restoredBy, downstream } = found;
  const shows = { check, step, path };
  return { cause, grade, step: origin || step, where, shows, downstream, detail, remedy, fitted, restoredBy };
}

export function explanationJson({ id, source, control, causes }: Explanation) {
  // A cause that only makes repetitions disagree does not explain a difference from the archive, so it is listed apart.
  const againstArchive = causes.filter(({ check }) => check !== "repeatable");
  const main = againstArchive.length > 0 ? againstArchive : causes;
  const besides = causes.filter((cause) => !main.includes(cause));
  return { id, source, control, causes: main.map(causeJson), alsoUnrepeatable: besides.map(causeJson) };
}

export function explainedJson({ explanations, experiments, skipped, warnings }: Explained) {
  const groups = groupCauses(explanations).map(({ control, cause, grade, where, remedy, restoredBy, cases }) => {
    return { control, cause, grade, where, remedy, restoredBy, cases };
  });
  return { cases: explanations.map(explanationJson), groups, experiments, skipped, warnings };
}
