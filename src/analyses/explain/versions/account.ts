/** What a search of versions says of a cause. */
import type { Leftover } from "../diagnosis.js";
import type { Cause } from "../findings.js";
import { BudgetSpent } from "../lab/inquiry.js";
import type { Boundary } from "./bisect.js";
import type { History } from "./history.js";

export function accountOf({ cause, versions, ofChanges }: History, { good, bad, farGood, restoring }: Boundary) {
  const label = (index: number) => versions[index]?.label ?? "";
  const [first, last] = [Math.min(good, farGood), Math.max(good, farGood)];
  const [earlier, later] = [Math.min(good, bad), Math.max(good, bad)];
  const tried = restoring.filter((index) => index >= first && index <= last).length;
  const untried = last - first + 1 - tried;
  const stretch =
    first === last
      ? label(good)
      : `${label(first)} to ${label(last)}${untried > 0 ? ` (${tried} of these ${tried + untried} were tried)` : ""}`;
  const gap = later - earlier > 1 ? ` The ${later - earlier - 1} between them could not be run.` : "";
  return {
    cause,
    grade: "restores",
    where: ofChanges ? label(later) : `${label(earlier)} -> ${label(later)}`,
    fitted: label(good),
    detail: `The archived value comes back under ${stretch}, and not under ${label(bad)}.${gap}`,
    remedy: versions[good]?.remedy ?? "",
    restoredBy: restoring.map(label),
  } satisfies Partial<Cause>;
}

export function giveUp(cause: Cause, why: string): void {
  cause.detail += ` ${why}`;
  if (cause.cause !== "unexplained") return;
  cause.remedy =
    "Compare the two values with samerun show. The run may have had other settings, or code that was never published.";
}

/** Gives whether the leftover is done with, as it also is once its budget is spent. */
export async function withinBudget({ cause, inquiry }: Leftover, search: () => Promise<boolean>): Promise<boolean> {
  try {
    return await search();
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    cause.detail += ` The budget of ${inquiry.budget} experiments was spent on the search of versions.`;
    cause.remedy = "Raise --budget.";
    return true;
  }
}
