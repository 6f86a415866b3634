import type { Ending } from "../../core/environment/protocol.js";
import type { Limits } from "../../core/environment/spec.js";
import type { Plan } from "../../core/store/plan.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import type { Veil } from "../text/veil.js";
import { excerpt } from "../text/word-diff.js";
import { LONGEST_REASON } from "./case-summary.js";
import { Tally } from "./tally.js";

export const ENDINGS: Ending[] = ["complete", "stopped", "resource", "infrastructure"];

/** What an audit's attempts came to, whatever they showed about the archive. */
export class AttemptTotals {
  /** By control. */
  readonly endings = new Map<string, Record<Ending, number>>();
  /** `ending: reason`, by attempt. */
  readonly censored = new Tally();
  readonly deviations = new Tally();
  /** Every set of caps that was in force. */
  readonly limits = new Map<string, Limits>();
  /** Planned repetitions that have no attempt. */
  missing = 0;
  stoppedEarly = false;
  /** Undefined until a seeded attempt has been seen into. */
  drewFromGenerators?: boolean;

  constructor(private readonly plan: Plan) {
    for (const { name } of plan.controls) {
      this.endings.set(name, { complete: 0, stopped: 0, resource: 0, infrastructure: 0 });
    }
  }

  add({ trace, attempts }: StoredCase, veil: Veil): void {
    const made = new Set(attempts.map(({ control, repetition }) => `${control} ${repetition}`));
    this.missing += this.plan.controls.length * this.plan.repeat - made.size;
    for (const { control, limits, stopEarly, evidence } of attempts) {
      const { ending, reason = "", start, steps, conditions } = evidence;
      const endings = this.endings.get(control);
      if (endings) endings[ending]++;
      if (ending !== "complete")
        this.censored.add(excerpt(`${ending}: ${veil.quote(reason)}`, LONGEST_REASON), trace.id);
      for (const deviation of new Set(evidence.deviations))
        this.deviations.add(veiledDeviation(deviation, veil), trace.id);
      if (limits) this.limits.set(JSON.stringify(limits), limits);
      this.stoppedEarly ||= stopEarly === true;
      if (start?.rng === undefined || conditions.seed === null) continue;
      this.drewFromGenerators ||= [start, ...steps].some((usage) =>
        usage?.reads?.some(({ source }) => source === "rng"),
      );
    }
  }
}

/** Up to its colon, a deviation is in our words. What follows may be the environment's. */
export function veiledDeviation(deviation: string, veil: Veil): string {
  return excerpt(
    deviation.replace(/(?<=: ).+/s, (detail) => veil.quote(detail)),
    LONGEST_REASON,
  );
}
