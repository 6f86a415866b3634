/** Where each run stands by the contract that a report leads with. Every run stands in exactly one place. */
import type { Contract } from "../../core/contract/judge.js";
import type { Control } from "../../core/control.js";
import { type CaseSummary, type ControlSummary, firstDifference, type Unknown } from "./case-summary.js";
import type { Difference } from "./witness.js";

export type RunResult =
  | { outcome: "match"; control: string }
  | { outcome: "difference"; control: string; difference: Difference }
  | { outcome: "unknown"; control: string; unknown: Unknown };

/** A match proves most under N and least under R, so a run is credited to the first of these that admits it. */
export function byStrength(controls: readonly Control[]): Control[] {
  const weakness = ({ name, recovers }: Control) => (recovers ? 2 : name === "N" ? 0 : 1);
  return controls.toSorted((left, right) => weakness(left) - weakness(right));
}

/** The first difference that keeps a run from this contract. Under a mask, only the contract's own result says that. */
function differenceBy({ name, checks, masks }: Contract, summary: ControlSummary): Difference | undefined {
  const result = summary.contracts[name];
  if (result?.outcome !== "difference") return undefined;
  return (masks?.length ? undefined : firstDifference(summary, (check) => checks.includes(check))) ?? result;
}

const NEVER_RUN: Unknown = { outcome: "unknown", kind: "not run", reason: "no attempt was made" };

/** `controls` are by strength. */
export function runResultOf(each: CaseSummary, contract: Contract, controls: readonly Control[]): RunResult {
  const resultUnder = ({ name }: Control) => each.controls[name]?.contracts[contract.name];
  const admitting = controls.find((control) => resultUnder(control)?.outcome === "match");
  if (admitting) return { outcome: "match", control: admitting.name };

  // The replay that got furthest shows what still stands in the way. Under R, that is what no recovered value mends.
  const differing = controls.flatMap(({ name, recovers }) => {
    const summary = each.controls[name];
    const difference = summary && differenceBy(contract, summary);
    return difference ? { control: name, difference, reach: summary.faithfulSteps + (recovers ? 0.5 : 0) } : [];
  });
  const [furthest] = differing.toSorted((left, right) => right.reach - left.reach);
  // Where controls show the very same difference, the plainest is named.
  const named = differing.find(({ difference }) => difference === furthest?.difference);
  if (named) return { outcome: "difference", control: named.control, difference: named.difference };

  const [strongest] = controls;
  const result = strongest && resultUnder(strongest);
  const unknown = result?.outcome === "unknown" ? result : NEVER_RUN;
  return { outcome: "unknown", control: strongest?.name ?? "", unknown };
}
