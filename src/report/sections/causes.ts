import { type Cause, groupCauses } from "../../analyses/explain/findings.js";
import { plural } from "../../support/text.js";
import { type Block, code, heading, list, type Span, styled } from "../document/document.js";
import type { Report } from "../model/report.js";
import { caseSpan, leftOut } from "./common.js";

/** Such as `rng (restores, fitted) at file.py:88`. */
export function causeName({ cause, grade, fitted, where }: Cause): Span[] {
  const labels = [...(cause === "unexplained" ? [] : [grade]), ...(fitted ? [`fitted: ${fitted}`] : [])];
  return [
    styled("strong", cause),
    labels.length > 0 ? ` (${labels.join("; ")})` : "",
    ...(where ? [" at ", code(where)] : []),
  ];
}

export function causesSection({ explanations }: Report, most: number): Block[] {
  const groups = groupCauses(explanations);
  if (groups.length === 0) return [];
  const items = groups
    .slice(0, most)
    .map((group) => [
      ...causeName(group),
      `: ${plural(group.cases.length, "run")} under ${group.control}, such as `,
      caseSpan(group.cases[0] ?? ""),
      `. ${group.detail} `,
      styled("dim", group.remedy),
    ]);
  return [heading("Causes"), list(items), ...leftOut(groups.length, most, "are in the JSON report")];
}
