import { type Contract, type Judgement, judge } from "../core/contract/judge.js";
import type { Evidence } from "../core/environment/evidence.js";
import { NOTHING_RECOVERED } from "../core/environment/tape.js";
import type { Plan } from "../core/store/plan.js";
import type { StoredAttempt, StoredAudit, StoredCase } from "../core/store/stored-audit.js";
import { InputError } from "../support/errors.js";
import { caseMatcher } from "./select.js";

export interface JudgedCase extends StoredCase {
  /** By control. */
  controls: Record<string, Judgement>;
}

/** The attempts at each planned repetition of one control. */
export function repetitionsOf(attempts: readonly StoredAttempt[], control: string, repeat: number): Evidence[][] {
  const repetitions = Array.from({ length: repeat }, (): Evidence[] => []);
  for (const attempt of attempts) {
    if (attempt.control === control) repetitions[attempt.repetition - 1]?.push(attempt.evidence);
  }
  return repetitions;
}

export function judgeCase(
  stored: StoredCase,
  plan: Pick<Plan, "controls" | "repeat">,
  contracts: readonly Contract[],
): JudgedCase {
  const known = new Map<string, Judgement>();
  const judgements = plan.controls.map(({ name, recovers }) => {
    // Derived attempts show what their originals show.
    const source = stored.attempts.find(({ control }) => control === name)?.derivedFrom ?? name;
    const judgement =
      known.get(source) ?? judge(stored.trace, repetitionsOf(stored.attempts, name, plan.repeat), contracts);
    known.set(source, judgement);
    return [name, recovers ? { recovered: NOTHING_RECOVERED, ...judgement } : judgement];
  });
  return { ...stored, controls: Object.fromEntries(judgements) };
}

/** Applies contracts to stored evidence, one case at a time. Nothing is replayed. */
export function* judgeAudit(audit: StoredAudit, contracts: readonly Contract[]): Generator<JudgedCase> {
  for (const stored of audit.cases()) yield judgeCase(stored, audit.plan, contracts);
}

/** The case with this id, or else the only one that it matches as `--case` would. */
export function findCase(audit: StoredAudit, idOrGlob: string): StoredCase {
  const exact = audit.case(idOrGlob);
  if (exact) return exact;
  const matching = audit.caseIds().filter(caseMatcher([idOrGlob]));
  const only = matching.length === 1 ? audit.case(matching[0] ?? "") : undefined;
  if (only) return only;
  throw unclearCase(audit, idOrGlob, matching);
}

/** The error for a name that several cases match, or none. It offers the ids that come nearest. */
export function unclearCase(audit: StoredAudit, name: string, matching: string[] = []): InputError {
  const ids = audit.caseIds();
  const nearest = [matching, ids.filter((id) => id.includes(name))].find(({ length }) => length > 0) ?? ids;
  const problem = matching.length > 0 ? `matches ${matching.length} runs` : "matches no run";
  const examples = nearest.slice(0, 5).join("\n  ");
  return new InputError(`"${name}" ${problem} in ${audit.folder}. Name one by its id, such as:\n  ${examples}`);
}

/** The name of a control that the audit ran, given in any letter case. */
export function findControl(audit: StoredAudit, name: string): string {
  const names = audit.plan.controls.map((control) => control.name);
  const found = names.find((each) => each === name) ?? names.find((each) => each.toLowerCase() === name.toLowerCase());
  if (found) return found;
  // No run needed a search, so each has its result under R already.
  if (audit.plan.goesOnToR && name.toUpperCase() === "R") return audit.includeR();
  throw new InputError(`${audit.folder} was audited under ${names.join(", ")}, not ${name}. Choose with --control.`);
}
