import type { Counts } from "../../core/contract/census.js";
import { noCounts } from "../../core/contract/census.js";
import { CHECK_NAMES, type CheckName, CODING_CHECKS } from "../../core/contract/checks.js";
import type { Outcome } from "../../core/contract/outcome.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, paragraph, styled, type Table, table } from "../document/document.js";
import type { CaseSummary, ControlSummary } from "../model/case-summary.js";
import type { Report } from "../model/report.js";
import { Tally } from "../model/totals.js";
import { COMPARED, meaningOf } from "../model/wording.js";
import { filterLink, selection, triple } from "./common.js";
import { controlsKey } from "./provenance.js";

export function rungOf({ ladder }: Report, contract: string, control: string): Counts {
  const { match, difference, unknown } =
    ladder.find((rung) => rung.contract === contract && rung.control === control) ?? noCounts();
  return { match, difference, unknown };
}

/** Controls under which every run has the same outcomes. The first speaks for all. */
export interface Column {
  control: string;
  label: string;
}

export function columnsOf({ cases, controls }: Report, outcomesOf: (summary: ControlSummary) => unknown[]): Column[] {
  const textOf = (summary?: ControlSummary) => summary && outcomesOf(summary).join();
  const agree = (left: string, right: string) =>
    left === right || cases.every((each) => textOf(each.controls[left]) === textOf(each.controls[right]));
  const groups = groupBy(controls, (control) => controls.find((first) => agree(first, control)));
  return [...groups.values()].map((group) => ({ control: group[0], label: listed(group) }));
}

const ladderColumns = (report: Report) =>
  columnsOf(report, ({ contracts }) => report.shown.map(({ name }) => contracts[name]?.outcome));

function ladderTable(report: Report, padded: boolean): Table {
  const { shown, cases, headline } = report;
  const columns = ladderColumns(report);
  const rows = shown.map((contract) => [
    contract === headline ? styled("strong", contract.name) : contract.name,
    ...columns.map(({ control }) => {
      const leadOf = (outcome: Outcome) => ({ link: filterLink({ contract: contract.name, control, outcome }) });
      return triple(rungOf(report, contract.name, control), leadOf, padded ? cases.length : 0);
    }),
    meaningOf(contract) + (contract.checks.includes("repeatable") ? ` (${report.plan.repeat} of each run)` : ""),
  ]);
  const head = ["contract", ...columns.map(({ label }) => label), "a match means"];
  return { ...table(head, rows, `l${"r".repeat(columns.length)}l`), wraps: true };
}

/** With `padded`, the figures line up in a fixed-width font. */
export function ladderSection(report: Report, { padded = false } = {}): Block[] {
  return [
    heading("Ladder"),
    paragraph(
      "Runs that match / differ / are unknown, by contract (what must be the same) and control (how they were run).",
    ),
    paragraph(
      "The strictest contract comes first. The counts above use the contract ",
      code(report.headline.name),
      ".",
    ),
    ladderTable(report, padded),
    controlsKey(report),
    ...unsupported(report),
  ];
}

export function ladderChart(report: Report): Block {
  const columns = ladderColumns(report);
  const bars = report.shown.flatMap(({ name }) =>
    columns.map(({ control, label }) => ({ group: name, label, ...rungOf(report, name, control) })),
  );
  return { kind: "chart", chart: { type: "outcomes", title: "Runs by contract and control", bars } };
}

function commonestKind({ cases }: Report, check: CheckName): string | undefined {
  const kinds = new Tally();
  for (const { id, controls } of cases) {
    for (const { checks } of Object.values(controls)) {
      const result = checks[check];
      if (result.outcome === "unknown") kinds.add(result.kind, id);
    }
  }
  return kinds.list()[0]?.text;
}

/** The checks worth naming: those of coding runs only if some run has a result, or a reason, of its own for them. */
export function checksOf({ cases }: Report): CheckName[] {
  const concerns = (check: CheckName) =>
    cases.some(({ controls }) =>
      Object.values(controls).some(({ checks: { [check]: result } }) => {
        return result.outcome !== "unknown" || (result.kind !== "not archived" && result.kind !== "not run");
      }),
    );
  return CODING_CHECKS.some(concerns) ? CHECK_NAMES : CHECK_NAMES.filter((check) => !CODING_CHECKS.includes(check));
}

/** One line on the contracts that are left out, and what each lacks. */
function unsupported(report: Report): Block[] {
  const named = checksOf(report);
  const hidden = report.contracts.filter(
    (contract) => !report.shown.includes(contract) && contract.checks.every((check) => named.includes(check)),
  );
  const lacking = report.undecided.filter((check) => hidden.some(({ checks }) => checks.includes(check)));
  if (lacking.length === 0) return [];
  const reasonFor = (check: CheckName) => {
    if (check === "repeatable" && report.plan.repeat < 2) return "repeat";
    return commonestKind(report, check) === "not archived" ? "archive" : "replay";
  };
  // Outputs that are lacking are lacking in every form.
  const distinct = lacking.filter((check) => !check.startsWith("output-") || !lacking.includes("output"));
  const reasons = [...groupBy(distinct, reasonFor)].map(([reason, checks]) => {
    const what = listed(
      checks.map((check) => COMPARED[check]),
      "or",
    );
    if (reason === "repeat") return "each run was replayed only once";
    return reason === "archive" ? `the archive holds no ${what}` : `no replay could be compared in ${what}`;
  });
  return [paragraph(`${plural(hidden.length, "contract is", "contracts are")} left out: ${reasons.join("; ")}.`)];
}

export function checksTable(report: Report): Table {
  const checks = checksOf(report).filter((check) => !report.undecided.includes(check));
  const columns = columnsOf(report, (summary) => checks.map((check) => summary.checks[check].outcome));
  const rows = checks.map((check) => {
    const cells = columns.map(({ control, label }) => {
      const outcomeOf = (each: CaseSummary) => each.controls[control]?.checks[check].outcome ?? "unknown";
      const counts = noCounts();
      for (const each of report.cases) counts[outcomeOf(each)]++;
      return triple(counts, (outcome) => {
        const name = `whose check ${check} under ${label} is: ${outcome}`;
        return { runs: selection(report, name, (each) => outcomeOf(each) === outcome) };
      });
    });
    return [check, ...cells, COMPARED[check]];
  });
  const head = ["check", ...columns.map(({ label }) => label), "compares"];
  const caption = "Runs that match / differ / are unknown by each check alone";
  return { ...table(head, rows, `l${"r".repeat(columns.length)}l`), caption };
}

/** For each number of steps, the runs with no differing or unknown output up to there. Shorter runs stay counted. */
export function faithfulChart({ cases, controls }: Report): Block[] {
  const longest = cases.reduce((most, { steps }) => Math.max(most, steps), 0);
  const series = controls.map((label) => {
    const lost = new Map([[0, 0]]);
    for (const { steps, stepsKnown, controls: byControl } of cases) {
      const faithful = byControl[label]?.faithfulSteps ?? 0;
      if (faithful < steps || !stepsKnown) lost.set(faithful + 1, (lost.get(faithful + 1) ?? 0) + 1);
    }
    let left = cases.length;
    const points = [...new Set([...lost.keys(), longest])]
      .sort((a, b) => a - b)
      .map((x) => {
        left -= lost.get(x) ?? 0;
        return { x, y: left };
      });
    return { label, points };
  });
  const title = "Runs whose every output so far is known to match";
  return longest === 0
    ? []
    : [{ kind: "chart", chart: { type: "lines", title, x: "step", y: "runs", stepped: true, series } }];
}
