import type { Counts } from "../../core/contract/census.js";
import { noCounts } from "../../core/contract/census.js";
import { CHECK_NAMES, type CheckName, CODING_CHECKS } from "../../core/contract/checks.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, paragraph, type Span, styled, type Table, table } from "../document/document.js";
import type { Report } from "../model/report.js";
import { Tally } from "../model/totals.js";
import { triple } from "./common.js";

export function rungOf({ ladder }: Report, contract: string, control: string): Counts {
  const { match, difference, unknown } =
    ladder.find((rung) => rung.contract === contract && rung.control === control) ?? noCounts();
  return { match, difference, unknown };
}

/** The report's opening sentence: how many runs match under each control. */
export function headlineSentence(report: Report): Block {
  const { cases, controls, headline } = report;
  const runs = plural(
    cases.length,
    cases.length > 0 && cases.every((each) => each.synthetic) ? "synthetic run" : "run",
  );
  const counts = controls.map((control) => rungOf(report, headline.name, control));
  const alike = counts.every((each) => JSON.stringify(each) === JSON.stringify(counts[0]));
  const clauses = (alike ? counts.slice(0, 1) : counts).map(({ match, difference, unknown }, index): Span[] => {
    const rest = [
      ...(difference > 0 ? [plural(difference, "differs", "differ")] : []),
      ...(unknown > 0 ? [plural(unknown, "is unknown", "are unknown")] : []),
    ];
    const under = ` under ${alike ? listed(controls) : controls[index]}${rest.length > 0 ? ` (${rest.join(", ")})` : ""}`;
    if (index > 0) return [index === counts.length - 1 ? " and " : ", ", styled("strong", String(match)), under];
    return [styled("strong", `${match} of ${runs}`), match === 1 ? " matches" : " match", under];
  });
  return paragraph("By the contract ", code(headline.name), ", ", ...clauses.flat(), ".");
}

export function ladderTable(report: Report, { padded = false } = {}): Table {
  const { shown, controls, cases, plan } = report;
  const rows = shown.map(({ name, checks, masks = [] }) => [
    name === report.headline.name ? styled("strong", name) : name,
    ...controls.map((control) => triple(rungOf(report, name, control), padded ? cases.length : 0)),
    styled(
      "dim",
      name === "repeatable"
        ? plural(plan.repeat, "repetition")
        : checks.join(", ") + (masks.length > 0 ? "; masked" : ""),
    ),
  ]);
  return {
    ...table(["contract", ...controls, "checks"], rows, `l${"r".repeat(controls.length)}l`),
    caption: "Runs that match / differ / are unknown, strictest contract first",
  };
}

export function ladderChart(report: Report): Block {
  const bars = report.shown.flatMap(({ name }) =>
    report.controls.map((control) => ({ group: name, label: control, ...rungOf(report, name, control) })),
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

/** One line that names the contracts for which the archive lacks the data, and why. */
export function unsupported(report: Report): Block[] {
  const named = checksOf(report);
  const hidden = report.contracts.filter(
    (contract) => !report.shown.includes(contract) && contract.checks.every((check) => named.includes(check)),
  );
  const lacking = report.undecided.filter((check) => hidden.some(({ checks }) => checks.includes(check)));
  if (lacking.length === 0) return [];
  const kinds = lacking.map((check) => commonestKind(report, check) ?? "not run");
  const reasons = [...new Set(kinds)].map(
    (kind) => `${lacking.filter((_, at) => kinds[at] === kind).join(", ")} ${kind}`,
  );
  return [
    paragraph(`This archive cannot support ${hidden.map(({ name }) => name).join(", ")} (${reasons.join("; ")}).`),
  ];
}

export function checksTable(report: Report): Table {
  const { cases, controls } = report;
  const rows = checksOf(report).map((check) => {
    const cells = controls.map((control) => {
      const counts = noCounts();
      for (const each of cases) counts[each.controls[control]?.checks[check].outcome ?? "unknown"]++;
      return triple(counts);
    });
    return [check, ...cells];
  });
  return { ...table(["check", ...controls], rows, "lr"), caption: "Each check alone: match / difference / unknown" };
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
