import {
  CAUSE_IN_WORDS,
  type Cause,
  type CauseGroup,
  GRADE_IN_WORDS,
  groupAcrossControls,
} from "../../analyses/explain/findings.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, paragraph, type Span, styled, table } from "../document/document.js";
import { type CaseSummary, type ControlSummary, firstDifference } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { type Difference, placeOf, witnessSides } from "../model/witness.js";
import { describeDifference } from "../model/wording.js";
import { caseSpan, countOf, leftOut } from "./common.js";
import { columnsOf } from "./ladder.js";

interface DifferenceGroup {
  name: string;
  /** By control. */
  runs: Map<string, number>;
  total: number;
  example: string;
}

/** Where a run first differs under one control, in the words by which differences are grouped. */
export function firstDifferenceText(summary: ControlSummary | undefined): string | undefined {
  const difference = summary && firstDifference(summary);
  return difference && describeDifference(difference, summary);
}

/** Each run counts once for each control, where it first differs. Largest first. */
function differenceGroups({ cases }: Report, controls: string[]): DifferenceGroup[] {
  const groups = new Map<string, DifferenceGroup>();
  for (const each of cases) {
    for (const control of controls) {
      const name = firstDifferenceText(each.controls[control]);
      if (name === undefined) continue;
      const group = groups.get(name) ?? { name, runs: new Map(), total: 0, example: each.id };
      groups.set(name, group);
      group.runs.set(control, (group.runs.get(control) ?? 0) + 1);
      group.total++;
    }
  }
  return [...groups.values()].sort((left, right) => right.total - left.total);
}

export function differencesTable(report: Report, most: number): Block[] {
  const columns = columnsOf(report, (summary) => [firstDifferenceText(summary)]);
  const groups = differenceGroups(
    report,
    columns.map(({ control }) => control),
  );
  if (groups.length === 0) return [];
  function cells(name: string, some: DifferenceGroup[]): Span[] {
    const names = new Set<string | undefined>(some.map((group) => group.name));
    return columns.map(({ control, label }) => {
      const count = some.reduce((sum, { runs }) => sum + (runs.get(control) ?? 0), 0);
      const has = (each: CaseSummary) => names.has(firstDifferenceText(each.controls[control]));
      return countOf(report, { count, has }, `that first differ under ${label} in ${name}`);
    });
  }
  const rows = groups
    .slice(0, most)
    .map((group) => [group.name, ...cells(group.name, [group]), caseSpan(group.example)]);
  const others = groups.slice(most);
  const rest = plural(others.length, "other way");
  if (others.length > 0) rows.push([styled("dim", rest), ...cells(rest, others), ""]);
  const head = ["first difference", ...columns.map(({ label }) => label), "for example"];
  const caption = "Runs by where they first differ under each control, in any check";
  return [{ ...table(head, rows, `l${"r".repeat(columns.length)}l`), caption }];
}

function witnessBlocks(id: string, difference: Difference, controls: string[]): Block[] {
  const under = ` under ${listed(controls)}`;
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
  const differing = cases.filter(({ controls }) => Object.values(controls).some((summary) => firstDifference(summary)));
  return [...differing.slice(0, most).flatMap(firstWitness), ...leftOut(differing.length, most, "are in report.html")];
}

/** Such as `a value comes from the clock (clock, confirmed) at file.py:88`. */
export function causeName({ cause, grade, fitted, where }: Cause): Span[] {
  const terms = cause === "unexplained" ? cause : `${cause}, ${GRADE_IN_WORDS[grade]}`;
  return [
    styled("strong", CAUSE_IN_WORDS[cause]),
    ` (${terms}${fitted ? `; fitted to the log: ${fitted}` : ""})`,
    ...(where ? [" at ", code(where)] : []),
  ];
}

const COMMONEST_CAUSES = 4;

function causeRows(report: Report, groups: CauseGroup[], from: number): Block {
  const rows = groups.map((group, index) => {
    const ids = new Set(group.cases);
    const name = `with cause ${from + index + 1}, ${group.cause}, under ${group.control}`;
    return {
      count: countOf(report, { count: ids.size, has: ({ id }) => ids.has(id) }, name),
      text: [
        ...causeName(group),
        `, under ${group.control}, as in `,
        caseSpan(group.cases[0] ?? ""),
        `. ${group.detail} `,
        styled("dim", group.remedy),
      ],
    };
  });
  return { kind: "counts", rows };
}

/** For the first screen. `rest` says where the others are. */
export function commonestCauses(report: Report, rest: string): Block[] {
  const groups = groupAcrossControls(report.explanations);
  if (groups.length === 0) return [];
  const shown = groups.slice(0, COMMONEST_CAUSES);
  return [heading("Causes"), causeRows(report, shown, 0), ...leftOut(groups.length, shown.length, rest)];
}

export function furtherCauses(report: Report, most: number): Block[] {
  const groups = groupAcrossControls(report.explanations).slice(COMMONEST_CAUSES);
  if (groups.length === 0) return [];
  return [
    heading("More causes", 3),
    causeRows(report, groups.slice(0, most), COMMONEST_CAUSES),
    ...leftOut(groups.length, most, "are shown by samerun explain"),
  ];
}
