import type { Counts } from "../../core/contract/census.js";
import { OUTCOMES, type Outcome } from "../../core/contract/outcome.js";
import type { Plan } from "../../core/store/plan.js";
import { plural, shellCommand } from "../../support/text.js";
import {
  type Block,
  paragraph,
  type Selection,
  type Span,
  type Style,
  type Styled,
  styled,
} from "../document/document.js";
import type { Runs, RunTest } from "../model/overview.js";
import type { Report } from "../model/report.js";

/** So that an outcome never shows by colour alone. */
export const SIGNS: Record<Outcome, string> = { match: "=", difference: "≠", unknown: "?" };

export const outcomeSpan = (outcome: Outcome) => styled(outcome, outcome);

export const linkTo = (id: string, step?: number) =>
  new URLSearchParams({ case: id, ...(step ? { step: String(step) } : {}) }).toString();

/** Leads to the list of cases, with these filters. */
export const filterLink = (filters: Record<string, string>) => new URLSearchParams(filters).toString();

export const caseSpan = (id: string): Styled => ({ text: id, style: "code", link: linkTo(id) });

/** `name` goes after "runs", as in "runs that differ". */
export function selection({ cases }: Report, name: string, has: RunTest): Selection {
  return { name, has: (index) => cases[index] !== undefined && has(cases[index]) };
}

/** A figure that, on the page, leads to the runs which it counts. */
export function countOf(report: Report, { count, has }: Runs, name: string, style?: Style): Styled {
  return count > 0 ? { text: String(count), style, runs: selection(report, name, has) } : styled("dim", "0");
}

/** Such as `3 runs`, which leads to them. */
export function runsSpan(report: Report, runs: Runs, name: string): Styled {
  return { ...countOf(report, runs, name), text: plural(runs.count, "run") };
}

/** `match / difference / unknown`, padded to the width of `total` so that a column of them lines up. */
export function triple(counts: Counts, leadOf: (outcome: Outcome) => Pick<Styled, "link" | "runs">, total = 0): Span[] {
  return OUTCOMES.flatMap((outcome, index) => {
    const text = String(counts[outcome]).padStart(index && String(total).length);
    const figure = counts[outcome] > 0 ? { ...styled(outcome, text), ...leadOf(outcome) } : styled("dim", text);
    return index > 0 ? [styled("dim", " / "), figure] : [figure];
  });
}

/** A line that counts the items cut from a list, if any were. `where` is in the plural, as `rows are in X`. */
export function leftOut(total: number, shown: number, where: string): Block[] {
  const rest =
    total - shown === 1 ? where.replace(/^(?:(\w+)s )?are\b/, (_, noun) => (noun ? `${noun} is` : "is")) : where;
  return total > shown ? [paragraph(styled("dim", `${total - shown} more ${rest}.`))] : [];
}

/** The plan's arguments without these options, each of which takes a value, and without `--json`. */
export function commandWithout({ command }: Plan, options: string[]): string[] {
  return command.filter((word, index) => {
    return (
      word !== "--json" && !options.includes(word.split("=")[0] ?? "") && !options.includes(command[index - 1] ?? "")
    );
  });
}

export const samerun = (...words: string[]) => shellCommand(["samerun", ...words]);

/** Where the rest of a list is, to follow "12 more". */
export const listedBy = ({ folder }: Report, format: string) =>
  `are in the output of "${samerun("report", folder, "--format", format)}"`;

/** Replays one case, into a folder of its own so that this audit stays the latest in its folder. */
export function repeatCase(plan: Plan, id: string): string {
  const command = commandWithout(plan, ["--case", "--sample", "--sample-tasks", "--shard", "--out"]);
  return samerun(...command, ...(id.startsWith("-") ? [`--case=${id}`] : ["--case", id]), "--out", "audit-case");
}

export function showCase(folder: string, id: string, ...options: string[]): string {
  return samerun("show", ...options, folder, ...(id.startsWith("-") ? ["--"] : []), id);
}
