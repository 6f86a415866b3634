import type { Counts } from "../../core/contract/census.js";
import { OUTCOMES, type Outcome } from "../../core/contract/outcome.js";
import type { Plan } from "../../core/store/plan.js";
import { shellCommand } from "../../support/text.js";
import { type Block, paragraph, type Span, type Styled, styled } from "../document/document.js";

/** So that an outcome never shows by colour alone. */
export const SIGNS: Record<Outcome, string> = { match: "=", difference: "≠", unknown: "?" };

export const outcomeSpan = (outcome: Outcome) => styled(outcome, outcome);

export const linkTo = (id: string, step?: number) =>
  new URLSearchParams({ case: id, ...(step ? { step: String(step) } : {}) }).toString();

/** Leads to the list of cases, with these filters. */
export const filterLink = (filters: Record<string, string>) => new URLSearchParams(filters).toString();

export const caseSpan = (id: string): Styled => ({ text: id, style: "code", link: linkTo(id) });

/** `match / difference / unknown`, padded so that a column of them lines up. */
export function triple(counts: Counts, total = 0): Span[] {
  return OUTCOMES.flatMap((outcome, index) => [
    ...(index > 0 ? [styled("dim", " / ")] : []),
    styled(counts[outcome] > 0 ? outcome : "dim", String(counts[outcome]).padStart(index && String(total).length)),
  ]);
}

/** A line that counts the items cut from a list, if any were. */
export function leftOut(total: number, shown: number, where: string): Block[] {
  return total > shown ? [paragraph(styled("dim", `${total - shown} more ${where}.`))] : [];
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

/** Replays one case, into a folder of its own so that this audit stays the latest in its folder. */
export function repeatCase(plan: Plan, id: string): string {
  const command = commandWithout(plan, ["--case", "--sample", "--sample-tasks", "--shard", "--out"]);
  return samerun(...command, ...(id.startsWith("-") ? [`--case=${id}`] : ["--case", id]), "--out", "audit-case");
}

export function showCase(folder: string, id: string, ...options: string[]): string {
  return samerun("show", ...options, folder, ...(id.startsWith("-") ? ["--"] : []), id);
}
