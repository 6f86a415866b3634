/** Where nothing used the global generators, reseeding them changes nothing, and C's attempts need not be made. */
import { isDeepStrictEqual } from "node:util";
import type { Control } from "../core/control.js";
import type { Plan } from "../core/store/plan.js";
import type { Derivation, StoredAttempt } from "../core/store/stored-audit.js";

/** The control that differs from this one only in that it does not reseed, as N does from C. */
export function plainTwinOf(control: Control, controls: Control[]): Control | undefined {
  if (!control.reseedEachStep) return undefined;
  return controls.find((other) => isDeepStrictEqual(other, { ...control, name: other.name, reseedEachStep: false }));
}

/** Says that the attempts under `plain` stand for those under `reseeding`, if the host vouched for every one. */
export function standInForReseeding(
  reseeding: Control,
  plain: Control,
  attempts: StoredAttempt[],
  { repeat }: Pick<Plan, "repeat">,
): Derivation | undefined {
  const made = attempts.filter(({ control }) => control === plain.name);
  const isSound =
    attempts.every(({ control }) => control !== reseeding.name) &&
    new Set(made.map(({ repetition }) => repetition)).size === repeat &&
    made.every(({ evidence }) => evidence.ending === "complete" && evidence.generatorsUntouched === true);
  const why = "nothing used the global generators, so reseeding them changes nothing";
  return isSound ? { control: reseeding.name, from: plain.name, why } : undefined;
}
