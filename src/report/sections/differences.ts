import { type Cause, groupCauses } from "../../analyses/explain/findings.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, list, paragraph, type Span, styled, table } from "../document/document.js";
import { type CaseSummary, firstDifference } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { type Difference, placeOf, witnessSides } from "../model/witness.js";
import { caseSpan, filterLink, leftOut } from "./common.js";

export interface DifferenceGroup {
  name: string;
  /** By control. */
  runs: Map<string, number>;
  total: number;
  example: { id: string; difference: Difference };
}

/** The name by which differences are grouped: the check, and the tool or the table. */
export function nameOf({ check, tool, path }: Difference): string {
  if (check === "repeatable") return `${tool ?? path?.split("/")[0] ?? "output"} between repetitions`;
  if (tool) return `${check} of ${tool}`;
  if (check === "verdict") return `verdict: ${path}`;
  if (check === "output") return "output of a cell";
  return path && check !== "requests" && check !== "decode" ? `${check} in ${path.split("/")[0]}` : check;
}

/** Each run counts once for each control, where it first differs. Largest first. */
export function differenceGroups({ cases }: Report): DifferenceGroup[] {
  const groups = new Map<string, DifferenceGroup>();
  for (const { id, controls } of cases) {
    for (const [control, summary] of Object.entries(controls)) {
      const difference = firstDifference(summary);
      if (!difference) continue;
      const name = nameOf(difference);
      const group = groups.get(name) ?? { name, runs: new Map(), total: 0, example: { id, difference } };
      groups.set(name, group);
      group.runs.set(control, (group.runs.get(control) ?? 0) + 1);
      group.total++;
    }
  }
  return [...groups.values()].sort((left, right) => right.total - left.total);
}

export function differencesTable({ controls }: Report, groups: DifferenceGroup[], most: number, rest: string): Block[] {
  if (groups.length === 0) return [];
  const rows = groups.slice(0, most).map(({ name, runs, example }) => {
    return [
      { text: name, link: filterLink({ search: name }) },
      ...controls.map((control) => String(runs.get(control) ?? 0)),
      caseSpan(example.id),
    ];
  });
  const others = groups.slice(most);
  if (others.length > 0) {
    const sums = controls.map((control) => others.reduce((sum, { runs }) => sum + (runs.get(control) ?? 0), 0));
    rows.push([styled("dim", plural(others.length, "other")), ...sums.map(String), styled("dim", rest)]);
  }
  return [table(["first difference", ...controls, "for example"], rows, `l${"r".repeat(controls.length)}l`)];
}

export function witnessBlocks(id: string, difference: Difference, controls: string[] = []): Block[] {
  const under = controls.length > 0 ? ` under ${listed(controls)}` : "";
  const sentence: Span[] = [caseSpan(id), `${under}: ${difference.check} differs ${placeOf(difference)}`.trimEnd()];
  return [paragraph(...sentence), witnessSides(difference)];
}

function firstWitness({ id, controls }: CaseSummary): Block[] {
  const firsts = Object.entries(controls).map(([name, summary]) => ({ name, difference: firstDifference(summary) }));
  const shown = firsts.find(({ difference }) => difference)?.difference;
  if (!shown) return [];
  const others = firsts.flatMap(({ name, difference }) => (difference ? [{ name, difference }] : []));
  const isHere = ({ difference }: { difference: Difference }) =>
    difference.check === shown.check && placeOf(difference) === placeOf(shown);
  return [
    ...witnessBlocks(
      id,
      shown,
      others.filter(isHere).map(({ name }) => name),
    ),
    ...others.filter((each) => !isHere(each)).flatMap(({ name, difference }) => witnessBlocks(id, difference, [name])),
  ];
}

/** Differing cases, each with its first witness. */
export function differingCases({ cases }: Report, most: number): Block[] {
  const differing = cases.filter(({ controls }) => Object.values(controls).some(firstDifference));
  return [
    ...differing.slice(0, most).flatMap(firstWitness),
    ...leftOut(differing.length, most, "are in report.html, and in the CSV report"),
  ];
}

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
