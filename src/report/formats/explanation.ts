/** The result of `explain`, for people. */

import type { Explained } from "../../analyses/explain/explain.js";
import {
  type Cause,
  type CauseGroup,
  type Explanation,
  groupCauses,
  type Site,
} from "../../analyses/explain/findings.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural } from "../../support/text.js";
import { type Block, heading, inOneLine, list, paragraph, type Span, styled } from "../document/document.js";
import { Redactor, redactorFor } from "../text/redactor.js";

const MOST_DOWNSTREAM = 6;

function siteText({ check, step, path }: Site): string {
  const what = check === "repeatable" ? `${path} between repetitions` : `${check}${path ? ` ${path}` : ""}`;
  if (step === undefined) return what;
  return step === 0
    ? `${what} at the start`
    : `${what} ${check === "output" || path === "output" ? "at" : "after"} step ${step}`;
}

function title({ cause, grade, where }: Cause): Span[] {
  return [styled("strong", cause), cause === "unexplained" ? "" : ` (${grade})`, where ? ` at ${where}` : ""];
}

function causeBlocks(audit: StoredAudit, id: string, cause: Cause, lead: string): Block[] {
  const { check, detail, example, fitted, downstream, remedy, restoredBy = [] } = cause;
  const stored = audit.case(id);
  const redactor = stored ? redactorFor(stored, {}) : new Redactor();
  const labels = check === "repeatable" ? ["one replay", "another"] : ["archive", "replay"];
  const texts = example ? [example.archived, example.replayed] : [];
  const sides = texts.map((text, at) => ({ label: labels[at] ?? "", text: inOneLine(redactor.text(text)) }));
  const more = downstream.length > MOST_DOWNSTREAM ? `, and ${downstream.length - MOST_DOWNSTREAM} more` : "";
  const later = downstream.slice(0, MOST_DOWNSTREAM).map(siteText).join(", ") + more;
  return [
    paragraph(`${lead}${siteText(cause)}. ${redactor.label(detail)}`),
    ...(sides.length > 0 ? [{ kind: "sides", sides } as const] : []),
    ...(restoredBy.length > 1 ? [paragraph(`Tried, and restored by: ${restoredBy.join(", ")}.`)] : []),
    ...(fitted ? [paragraph(`Fitted, so it admits nothing: ${fitted}.`)] : []),
    ...(later ? [paragraph(`Downstream: ${later}.`)] : []),
    paragraph(styled("strong", "Remedy: "), remedy),
  ];
}

/** Controls that give the same result are shown once. */
function acrossControls<Item extends { control: string }>(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  const groups = [...groupBy(items, (item) => JSON.stringify(keyOf(item))).values()];
  return groups.map((alike) => ({ ...alike[0], control: alike.map(({ control }) => control).join(", ") }));
}

function groupBlocks(audit: StoredAudit, explanations: Explanation[]): Block[] {
  const keyOf = ({ cause, grade, where, remedy, cases }: CauseGroup) => [cause, grade, where, remedy, cases];
  return acrossControls(groupCauses(explanations), keyOf).flatMap((group): Block[] => {
    const [id = ""] = group.cases;
    const summary = [`${plural(group.cases.length, "run")} under ${group.control}: `, ...title(group)];
    return [paragraph(""), { kind: "fold", summary, blocks: causeBlocks(audit, id, group, `Such as ${id}, `) }];
  });
}

function caseBlocks(audit: StoredAudit, explanations: Explanation[]): Block[] {
  const keyOf = ({ id, causes }: Explanation) => [id, causes.map((cause) => ({ ...cause, example: undefined }))];
  return acrossControls(explanations, keyOf).flatMap(({ id, control, causes }) => [
    heading(`${id} under ${control}`),
    ...causes.map(
      (cause): Block => ({ kind: "fold", summary: title(cause), blocks: causeBlocks(audit, id, cause, "In the ") }),
    ),
  ]);
}

export function explanationDocument(
  audit: StoredAudit,
  explained: Explained,
  { byCase, controls }: { byCase: boolean; controls?: string[] },
): Block[] {
  const { explanations, experiments, skipped, warnings } = explained;
  if (explanations.length === 0) {
    const scope = `${byCase ? "these cases" : "this audit"}${controls ? ` under ${listed(controls)}` : ""}`;
    return [paragraph(`Nothing to explain: no check of ${scope} found a difference.`)];
  }
  const count = (some: Explanation[]) => new Set(some.map(({ id }) => id)).size;
  const proven = explanations.filter(({ causes }) => causes.some(({ grade }) => grade !== "resembles"));
  const summary = `${plural(count(explanations), "run differs", "runs differ")}; ${plural(experiments, "experiment")} found a cause for ${count(proven)}.`;
  return [
    paragraph(summary),
    ...(byCase ? caseBlocks : groupBlocks)(audit, explanations),
    ...(skipped.length > 0
      ? [heading("Skipped versions"), list(skipped.map(({ version, reason }) => `${version}: ${reason}`))]
      : []),
    ...(warnings.length > 0 ? [heading("Notes"), list(warnings)] : []),
  ];
}
