/** A probe's result as captions, tables and sentences, for the terminal and for every report. Pure. */
import { plural } from "../../../support/text.js";
import type { ContinuationResult, ExportCase, ExportResult, ProbeResult, SearchResult } from "../result.js";
import { matrices, matrixOf, witnesses } from "./matrix.js";
import { alike, oneLine, type Section, someCases } from "./section.js";

export interface ProbeView {
  title: string;
  description: string;
  sections: Section[];
  /** The outcome, what it does and does not show, and which cases were left out. */
  sentences: string[];
}

type Body = Pick<ProbeView, "sections" | "sentences">;

/** It hides nothing, so give it a result whose secrets are masked. */
export function probeView(result: ProbeResult): ProbeView {
  const { sections, sentences } =
    result.kind === "continuation" ? continuation(result) : result.kind === "export" ? exports(result) : search(result);
  return {
    title: `Probe ${result.probe}`,
    description: result.description,
    sections,
    sentences: [...sentences, result.scope, ...leftOutLines(result.leftOut)],
  };
}

export function leftOutLines(leftOut: ProbeResult["leftOut"]): string[] {
  return alike(leftOut, ({ reason }) => reason).map((group) => `Left out, ${someCases(group)}: ${group[0].reason}.`);
}

function continuation({ cases }: ContinuationResult): Body {
  const arms = alike(
    cases.flatMap((each) => each.arms),
    (arm) => arm.name,
  );
  const sentences = arms.map((group) => {
    const observed = group.filter((arm) => arm.diverges !== undefined);
    const apart = observed.filter((arm) => arm.diverges).length;
    const unknown = group.length > observed.length ? `; ${group.length - observed.length} more unknown` : "";
    return `${group[0].name}: the sides behave differently in ${apart} of ${plural(observed.length, "case")}${unknown}.`;
  });
  return { sections: matrices(cases), sentences };
}

/** What all observed attempts of a case agree on, else each attempt's own. */
function exportRow({ attempts, observed, attempted, control }: ExportCase): string[] {
  const seen = observed > 0 ? attempts.filter((attempt) => !attempt.missing) : attempts;
  const columns = (["before", "naive", "retained", "rows", "trackers"] as const).map((column) =>
    [...new Set(seen.map((attempt) => attempt[column]))].join(", "),
  );
  return [control, `${observed}/${attempted}`, ...columns];
}

function exports({ cases }: ExportResult): Body {
  const groups = alike(cases, exportRow);
  const head = ["cases", "control", "attempts", "before the oracle", "naive", "retained", "rows", "trackers"];
  const databases = (each: ExportCase) => [...new Set(each.attempts.flatMap((attempt) => attempt.affected))];
  const affected = cases.filter((each) => databases(each).length > 0);
  const lines = [
    ...alike(affected, databases).map((group) => `${databases(group[0]).join(", ")} differs: ${someCases(group)}`),
    ...cases.flatMap(({ id, attempts }) => attempts.flatMap(({ missing }) => (missing ? [`${id}: ${missing}`] : []))),
  ];
  const mended = affected.filter(({ attempts }) => attempts.every((each) => each.missing || each.retained === "match"));
  const observed = cases.filter((each) => each.observed > 0);
  const rows = groups.map((group) => [String(group.length), ...exportRow(group[0])]);
  return {
    sections: [
      { caption: "Exports against the archive; rows and trackers across the oracle", table: { head, rows }, lines },
    ],
    sentences: [
      `The naive export differs in ${affected.length} of ${plural(observed.length, "observed case")}; ` +
        `the retained one matches in ${mended.length} of those.`,
    ],
  };
}

function search({ found, notFound, budget, pairs }: SearchResult): Body {
  const sections = found.map((each) => ({
    caption: `${each.tool} tells ${each.sides.join(" from ")}${each.rowsOnly ? ", in rows alone" : ""}`,
    table: matrixOf(each),
    lines: [
      ...each.continuation.map((action, index) => `action ${index + 1}: ${oneLine(action)}`),
      ...witnesses(each),
      `probe file: ${each.file}`,
    ],
  }));
  const tried = notFound.map(({ tool, tried }) => `${tool} (${tried})`).join(", ");
  return {
    sections,
    sentences: [
      `Spent ${budget.spent} of a budget of ${budget.actions} actions, with seed ${budget.seed}, ` +
        `on ${pairs.continued} of ${plural(pairs.admitted, "admitted pair")}.`,
      found.length > 0
        ? `Found a continuation that tells the sides apart for ${plural(found.length, "tool")}.`
        : "A continuation that tells the sides apart was not found within the budget.",
      ...(tried ? [`Not found within the budget, with the number of tries: ${tried}.`] : []),
    ],
  };
}
