import { type CrossTable, type Group, noCounts, type Range } from "../../core/contract/census.js";
import { OUTCOMES } from "../../core/contract/outcome.js";
import { percent, plural } from "../../support/text.js";
import { type Block, heading, paragraph, styled, type Table, type Text, table } from "../document/document.js";
import type { Report } from "../model/report.js";
import { filterLink, leftOut, triple } from "./common.js";

const points = (share: number) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
const span = (range: Range, write: (share: number) => string) => range?.map(write).join(" to ");

export function crossTableGrid({ controls: [first, second], cells }: CrossTable, contract: string): Table {
  const rows = OUTCOMES.map((row) => [
    `${first}: ${row}`,
    ...OUTCOMES.map((column): Text => (cells[row][column] > 0 ? String(cells[row][column]) : styled("dim", "0"))),
  ]);
  const head = ["", ...OUTCOMES.map((outcome) => `${second}: ${outcome}`)];
  return {
    ...table(head, rows, "lr"),
    caption: `Runs under ${first} and under ${second}, by the contract ${contract}`,
  };
}

export function crossTableSentence({ controls: [first, second], both, onlyFirst, onlySecond, neither }: CrossTable) {
  return `Admitted: ${both} under both ${first} and ${second}, ${onlySecond} only under ${second}, ${onlyFirst} only under ${first}, ${neither} under neither.`;
}

function gapSentence({ controls: [first, second], gap, gapRange }: CrossTable): string {
  const without = gapRange?.some(Boolean) ? `, and ${span(gapRange, points)} with any one family left out` : "";
  return `${second} less ${first} is ${points(gap)} percentage points${without}.`;
}

function groupRow({ name, cases, counts }: Group, controls: string[], link?: string): Text[] {
  return [{ text: name, link }, String(cases), ...controls.map((control) => triple(counts[control] ?? noCounts()))];
}

function families({ census, controls }: Report, most: number): Block[] {
  const rates = census.admission.map(({ control, rate, rateRange, macroAverage, admittedFamilies }) => [
    control,
    percent(rate),
    span(rateRange, percent) ?? "only one family",
    percent(macroAverage),
    `${admittedFamilies} of ${census.families.length}`,
  ]);
  const admitted = ({ counts, cases }: Group) =>
    Object.values(counts).reduce((sum, { match }) => sum + match, 0) / cases;
  const worstFirst = census.families.toSorted((left, right) => admitted(left) - admitted(right));
  const rows = worstFirst
    .slice(0, most)
    .map((family) => groupRow(family, controls, filterLink({ family: family.name })));
  return [
    table(["control", "admitted", "leaving out one family", "macro average", "families with a match"], rates, "lr"),
    {
      kind: "fold",
      summary: `${plural(worstFirst.length, "family", "families")}, least admitted first: match / difference / unknown`,
      open: worstFirst.length <= 12,
      blocks: [
        table(["family", "runs", ...controls], rows, "lr"),
        ...leftOut(worstFirst.length, most, "are in the JSON report"),
      ],
    },
  ];
}

function strata({ census, controls }: Report): Block[] {
  const rows = census.strata.flatMap(({ name, groups }) =>
    groups.map((group, index) => [index === 0 ? name : "", ...groupRow(group, controls)]),
  );
  if (rows.length === 0) return [];
  return [
    heading("Strata", 3),
    table(["runs by", "band", "runs", ...controls], rows, "llr"),
    paragraph("Strata overlap, so they show associations and not causes."),
  ];
}

export function censusSection(report: Report, mostFamilies: number): Block[] {
  return [
    heading("Census"),
    ...report.census.crossTables.flatMap((each) => [
      paragraph(`${crossTableSentence(each)} ${gapSentence(each)}`),
      crossTableGrid(each, report.headline.name),
    ]),
    heading("Families", 3),
    paragraph(
      `By the contract ${report.headline.name}. A range describes this archive; it is not a confidence interval.`,
    ),
    ...families(report, mostFamilies),
    ...strata(report),
  ];
}
