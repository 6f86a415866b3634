/** The result of `explain --json`. It quotes no output. */
import type { Explained } from "../../explain/explain.js";
import { type Cause, groupCauses } from "../../explain/findings.js";

function causeJson({ cause, grade, check, step, path, origin, where, example: _, ...rest }: Cause) {
  return { cause, grade, step: origin || step, where, shows: { check, step, path }, ...rest };
}

export function explanationJson({ explanations, experiments, skipped, warnings }: Explained) {
  const cases = explanations.map(({ causes, ...identity }) => {
    // What only stirs state that the archive never kept is no reason why the case differs from its archive.
    const againstArchive = causes.filter(({ check }) => check !== "repeatable");
    const [main, besides] =
      againstArchive.length > 0 ? [againstArchive, causes.slice(againstArchive.length)] : [causes, []];
    return { ...identity, causes: main.map(causeJson), alsoUnrepeatable: besides.map(causeJson) };
  });
  const groups = groupCauses(explanations).map(({ control, cause, grade, where, remedy, restoredBy, cases: ids }) => {
    return { control, cause, grade, where, remedy, restoredBy, cases: ids };
  });
  return { version: 1, cases, groups, experiments, skipped, warnings };
}
