import type { Ending } from "../../core/environment/protocol.js";
import type { Limits } from "../../core/environment/spec.js";
import type { Plan } from "../../core/store/plan.js";
import type { StoredCase } from "../../core/store/stored-audit.js";
import { compareText } from "../../support/text.js";
import type { Redactor } from "../text/redactor.js";
import { excerpt } from "../text/word-diff.js";
import { LONGEST_REASON } from "./case-summary.js";

export interface Tallied {
  text: string;
  count: number;
  /** The id of the first case that had it. */
  example: string;
}

/** Counts texts. */
export class Tally {
  private readonly entries = new Map<string, Tallied>();

  add(text: string, id: string): void {
    const entry = this.entries.get(text) ?? { text, count: 0, example: id };
    entry.count++;
    this.entries.set(text, entry);
  }

  /** Commonest first. */
  list(): Tallied[] {
    return [...this.entries.values()].sort((a, b) => b.count - a.count || compareText(a.text, b.text));
  }
}

export const ENDINGS: Ending[] = ["complete", "stopped", "resource", "infrastructure"];

/** How an audit's attempts ended and what they ran under, apart from any comparison with the archive. */
export class AttemptTotals {
  /** By control. */
  readonly endings = new Map<string, Record<Ending, number>>();
  /** Such as `C from N`, by run: a control that only adds reseeding, which could change nothing there. */
  readonly derived = new Tally();
  /** `ending: reason`, by attempt. */
  readonly censored = new Tally();
  readonly deviations = new Tally();
  /** Every set of caps that was in force. */
  readonly limits = new Map<string, Limits>();
  /** Planned repetitions that have no attempt. */
  missing = 0;
  stoppedEarly = false;
  /** Undefined if no seeded attempt reported its draws, as an MCP server cannot. */
  drewFromGenerators?: boolean;

  constructor(private readonly plan: Plan) {
    for (const { name } of plan.controls) {
      this.endings.set(name, { complete: 0, stopped: 0, resource: 0, infrastructure: 0 });
    }
  }

  add({ trace, attempts }: StoredCase, redactor: Redactor): void {
    const made = new Set(attempts.map(({ control, repetition }) => `${control} ${repetition}`));
    this.missing += this.plan.controls.length * this.plan.repeat - made.size;
    for (const { name } of this.plan.controls.filter(({ recovers }) => !recovers)) {
      const from = attempts.find(({ control }) => control === name)?.derivedFrom;
      if (from) this.derived.add(`${name} from ${from}`, trace.id);
    }
    for (const { control, limits, stopEarly, evidence } of attempts.filter(({ derivedFrom }) => !derivedFrom)) {
      const { ending, reason = "", start, steps, conditions } = evidence;
      const endings = this.endings.get(control);
      if (endings) endings[ending]++;
      if (ending !== "complete")
        this.censored.add(excerpt(`${ending}: ${redactor.quote(reason)}`, LONGEST_REASON), trace.id);
      for (const deviation of new Set(evidence.deviations))
        this.deviations.add(redactedDeviation(deviation, redactor), trace.id);
      if (limits) this.limits.set(JSON.stringify(limits), limits);
      this.stoppedEarly ||= stopEarly === true;
      if (start?.rng === undefined || conditions.seed === null) continue;
      this.drewFromGenerators ||= [start, ...steps].some((usage) =>
        usage?.reads?.some(({ source }) => source === "rng"),
      );
    }
  }
}

/** Only the part of a deviation after its colon can quote the environment, so only that part is redacted. */
export function redactedDeviation(deviation: string, redactor: Redactor): string {
  return excerpt(
    deviation.replace(/(?<=: ).+/s, (detail) => redactor.quote(detail)),
    LONGEST_REASON,
  );
}
