import { bandOf, type CrossTable, type Group, noCounts, type Range } from "../../core/contract/census.js";
import { OUTCOMES, type Outcome } from "../../core/contract/outcome.js";
import { percent, plural } from "../../support/text.js";
import { type Block, code, heading, paragraph, type Span, type Table, type Text, table } from "../document/document.js";
import { type CaseSummary, measuresOf } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { countOf, filterLink, leftOut, listedBy, selection, triple } from "./common.js";
import { type Column, columnsOf } from "./ladder.js";

const points = (share: number) => `${share > 0 ? "+" : ""}${(100 * share).toFixed(1)}`;
const span = (range: Range, write: (share: number) => string) => range?.map(write).join(" to ");

const OUTCOME_WORDS: Record<Outcome, string> = { match: "match", difference: "differ", unknown: "are unknown" };

const outcomeUnder = ({ headline }: Report, control: string, each: CaseSummary) =>
  each.controls[control]?.contracts[headline.name]?.outcome ?? "unknown";

export function crossTableGrid(report: Report, { controls: [first, second], cells }: CrossTable): Table {
  const cell = (row: Outcome, column: Outcome) => {
    const has = (each: CaseSummary) =>
      outcomeUnder(report, first, each) === row && outcomeUnder(report, second, each) === column;
    const name = `that ${OUTCOME_WORDS[row]} under ${first} and ${OUTCOME_WORDS[column]} under ${second}`;
    return countOf(report, { count: cells[row][column], has }, name);
  };
  const rows = OUTCOMES.map((row) => [`${first}: ${row}`, ...OUTCOMES.map((column) => cell(row, column))]);
  const head = ["", ...OUTCOMES.map((outcome) => `${second}: ${outcome}`)];
  return {
    ...table(head, rows, "lr"),
    caption: `Runs under ${first} and under ${second}, by the contract ${report.headline.name}`,
  };
}

export function crossTableSentence(report: Report, crossTable: CrossTable): Span[] {
  const {
    controls: [first, second],
    both,
    onlyFirst,
    onlySecond,
    neither,
  } = crossTable;
  const part = (count: number, underFirst: boolean, underSecond: boolean, text: string): Span[] => {
    const matches = (control: string, each: CaseSummary) => outcomeUnder(report, control, each) === "match";
    const has = (each: CaseSummary) => matches(first, each) === underFirst && matches(second, each) === underSecond;
    return [countOf(report, { count, has }, `that match ${text} (of ${first} and ${second})`), ` ${text}`];
  };
  return [
    ...[`Runs that match under ${first} or ${second}: `, ...part(both, true, true, "under both")],
    ...[", ", ...part(onlySecond, false, true, `only under ${second}`)],
    ...[", ", ...part(onlyFirst, true, false, `only under ${first}`)],
    ...[", ", ...part(neither, false, false, "under neither"), "."],
  ];
}

function gapSentence({ controls: [first, second], gap, gapRange }: CrossTable): string {
  const without = gapRange?.some(Boolean) ? `, and by ${span(gapRange, points)} with any one family left out` : "";
  return ` From ${first} to ${second}, the share that matches changes by ${points(gap)} percentage points${without}.`;
}

const headlineColumns = (report: Report) =>
  columnsOf(report, ({ contracts }) => [contracts[report.headline.name]?.outcome]);

function families(report: Report, columns: Column[], most: number): Block[] {
  const { census, headline } = report;
  const rates = columns.flatMap(({ control, label }) =>
    census.admission
      .filter((each) => each.control === control)
      .map(({ rate, rateRange, macroAverage, admittedFamilies }) => [
        label,
        percent(rate),
        span(rateRange, percent) ?? "only one family",
        percent(macroAverage),
        `${admittedFamilies} of ${census.families.length}`,
      ]),
  );
  const admitted = ({ counts, cases }: Group) =>
    Object.values(counts).reduce((sum, { match }) => sum + match, 0) / cases;
  const worstFirst = census.families.toSorted((left, right) => admitted(left) - admitted(right));
  const rows = worstFirst.slice(0, most).map(({ name: family, cases, counts }) => [
    family,
    { text: String(cases), link: filterLink({ family }) },
    ...columns.map(({ control }) =>
      triple(counts[control] ?? noCounts(), (outcome) => ({
        link: filterLink({ contract: headline.name, control, outcome, family }),
      })),
    ),
  ]);
  const head = [
    "control",
    "runs that match",
    "with one family left out",
    "mean over families",
    "families with a match",
  ];
  return [
    table(head, rates, "lr"),
    {
      kind: "fold",
      summary: `${plural(worstFirst.length, "family", "families")}, fewest matches first: match / differ / unknown`,
      open: worstFirst.length <= 12,
      blocks: [
        table(["family", "runs", ...columns.map(({ label }) => label)], rows, "lr"),
        ...leftOut(worstFirst.length, most, listedBy(report, "csv")),
      ],
    },
  ];
}

function strata(report: Report, columns: Column[]): Block[] {
  const rows = report.census.strata.flatMap(({ name: stratum, groups }) =>
    groups.map(({ name: band, cases: count, counts }, index): Text[] => {
      const has = (each: CaseSummary) => bandOf(stratum, measuresOf(each)) === band;
      const name = `whose number of ${stratum} is ${band}`;
      const cells = columns.map(({ control, label }) =>
        triple(counts[control] ?? noCounts(), (outcome) => {
          const isOne = (each: CaseSummary) => outcomeUnder(report, control, each) === outcome && has(each);
          return { runs: selection(report, `${name}, and that ${OUTCOME_WORDS[outcome]} under ${label}`, isOne) };
        }),
      );
      return [index === 0 ? stratum : "", band, countOf(report, { count, has }, name), ...cells];
    }),
  );
  if (rows.length === 0) return [];
  return [
    heading("By size", 3),
    table(["runs by", "how many", "runs", ...columns.map(({ label }) => label)], rows, "llr"),
    paragraph("These groups overlap, so they show associations and not causes."),
  ];
}

export function censusSection(report: Report, mostFamilies: number): Block[] {
  const columns = headlineColumns(report);
  const differing = report.census.crossTables.filter(({ controls }) =>
    columns.some(({ control }) => control === controls[1]),
  );
  return [
    heading("Census"),
    paragraph(
      "Which runs match by the contract ",
      code(report.headline.name),
      ". A study that keeps only those has a biased sample, if they are of some kinds more than others.",
    ),
    ...differing.flatMap((each) => [
      paragraph(...crossTableSentence(report, each), gapSentence(each)),
      crossTableGrid(report, each),
    ]),
    heading("Families", 3),
    paragraph("A family is a group of related tasks. A range describes this archive; it is not a confidence interval."),
    ...families(report, columns, mostFamilies),
    ...strata(report, columns),
  ];
}
