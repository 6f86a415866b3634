import { CHECK_NAMES, type CheckName } from "../../core/contract/checks/index.js";
import { type Block, heading, table } from "../document/document.js";
import { ENDINGS } from "../model/attempts.js";
import type { Unknown } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { caseSpan, leftOut } from "./common.js";

interface Reason {
  runs: number;
  checks: Set<CheckName>;
  example: string;
  lastCase?: string;
}

export function unknownsSection({ cases }: Report, most: number): Block[] {
  // Equal results are one object.
  const reasons = new Map<Unknown, Reason>();
  for (const { id, controls } of cases) {
    for (const { checks } of Object.values(controls)) {
      for (const check of CHECK_NAMES) {
        const result = checks[check];
        if (result.outcome !== "unknown") continue;
        const reason = reasons.get(result) ?? { runs: 0, checks: new Set(), example: id };
        reasons.set(result, reason);
        reason.checks.add(check);
        if (reason.lastCase !== id) reason.runs++;
        reason.lastCase = id;
      }
    }
  }
  if (reasons.size === 0) return [];
  const rows = [...reasons]
    .sort(([, left], [, right]) => right.runs - left.runs)
    .slice(0, most)
    .map(([{ kind, reason }, { runs, checks, example }]) => {
      return [String(runs), `${kind}: ${reason}`, [...checks].join(", "), caseSpan(example)];
    });
  return [
    heading("Unknowns"),
    table(["runs", "reason", "checks", "for example"], rows, "rl"),
    ...leftOut(reasons.size, most, "reasons are in the CSV report"),
  ];
}

export function attemptsSection({ attempts }: Report, most: number): Block[] {
  const endings = [...attempts.endings].map(([control, counts]) => [
    control,
    ...ENDINGS.map((end) => `${counts[end]}`),
  ]);
  const censored = attempts.censored.list();
  const rows = censored.slice(0, most).map(({ text, count, example }) => [String(count), text, caseSpan(example)]);
  return [
    heading("Attempts"),
    { ...table(["control", ...ENDINGS], endings, "lr"), caption: "Attempts by how they ended" },
    ...(rows.length > 0 ? [table(["attempts", "censored by", "for example"], rows, "rl")] : []),
    ...leftOut(censored.length, most, "reasons are in the CSV report"),
  ];
}
