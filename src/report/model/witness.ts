import type { CheckName } from "../../core/contract/checks.js";
import type { Witness } from "../../core/contract/outcome.js";
import type { Trace } from "../../core/trace/trace.js";
import type { Block } from "../document/document.js";
import { briefDiff, type Look } from "../text/brief-diff.js";
import type { Redactor } from "../text/redactor.js";
import { excerpt, wordDiff } from "../text/word-diff.js";

const LONGEST_NAME = 80;

/** A check's witness, redacted. */
export interface Difference extends Witness {
  outcome: "difference";
  check: CheckName;
  /** The tool of the step, where the difference is in what a step did. */
  tool?: string;
  /** What the first change looks like. Only a difference in brief has it. */
  look?: Look;
}

export function redactedDifference(check: CheckName, witness: Witness, trace: Trace, redactor: Redactor): Difference {
  const { step, path, repetition } = witness;
  const key = path?.slice(path.lastIndexOf("/") + 1);
  const [archived, replayed] = [witness.archived, witness.replayed].map((text) => text && redactor.value(text, key));
  const isState = check === "state" || (check === "repeatable" && path !== undefined);
  const tool = isState ? undefined : trace.steps[(step ?? 0) - 1]?.action.tool;
  return {
    outcome: "difference",
    check,
    step,
    tool: tool && excerpt(redactor.label(tool), LONGEST_NAME),
    path: path && excerpt(redactor.quote(path), LONGEST_NAME),
    archived,
    replayed,
    repetition,
  };
}

/** Cuts both values down to the text around their first change. */
export function inBrief(difference: Difference, compare = briefDiff): Difference {
  const { archived, replayed } = difference;
  const { left, right, look } = compare(archived ?? "", replayed ?? "");
  return { ...difference, archived: archived && left, replayed: replayed && right, look };
}

/** Such as `at step 3 (pay), in orders/2/total`. */
export function placeOf({ step, tool, path, check }: Difference): string {
  const when = step === 0 ? "before the first step" : `${check === "state" ? "after" : "at"} step ${step}`;
  const parts = [step === undefined ? "" : when + (tool ? ` (${tool})` : ""), path ? `in ${path}` : ""];
  return parts.filter(Boolean).join(", ");
}

export function sidesOf(labels: [string, string], left?: string, right?: string, limit?: number): Block {
  const diff = wordDiff(left ?? "", right ?? "", limit);
  const sides = [left, right].map((text, side) => ({
    label: labels[side] ?? "",
    text: text ? (diff[side] ?? []) : { text: text === undefined ? "(absent)" : "(empty)", style: "dim" as const },
  }));
  return { kind: "sides", sides };
}

/** Both values, with the words that differ marked. */
export function witnessSides({ check, archived, replayed }: Difference, limit?: number): Block {
  return sidesOf(check === "repeatable" ? ["one replay", "another"] : ["archive", "replay"], archived, replayed, limit);
}
