/** The inputs that both sides of a check get: the pinned conditions, and the value of every draw and clock read. */
import type { Conditions } from "../../core/environment/protocol.js";
import type { Draw, Primitive, RenamedId, Tape } from "../../core/environment/tape.js";
import { groupBy } from "../../support/group-by.js";
import { mapValues } from "../../support/map-values.js";

export interface SitedDraw extends Pick<Draw, "primitive" | "value"> {
  phase: string;
  /** A short hash of the text of the line that drew, so that it is the same wherever the line moves. */
  site: string;
}

export interface Inputs {
  conditions: Omit<Conditions, "tape">;
  draws: SitedDraw[];
  renaming: RenamedId[];
}

/** The draws of one primitive in one phase, which a host serves in order. */
export function lanesOf<Drawn extends SitedDraw>(draws: Drawn[]): Map<string, [Drawn, ...Drawn[]]> {
  return groupBy(draws, ({ phase, primitive }) => `${phase} ${primitive}`);
}

/** A null value is left to the host, which pins it. */
export function tapeOf(draws: { phase: string; primitive: Primitive; value: string | null }[]): Tape {
  const phases: Tape["phases"] = {};
  for (const { phase, primitive, value } of draws) {
    phases[phase] ??= {};
    phases[phase][primitive] ??= [];
    phases[phase][primitive].push(value);
  }
  return { version: 1, phases };
}

/** Whether each lane has as many draws on both sides. */
export function drawAlike(one: SitedDraw[], other: SitedDraw[]): boolean {
  const lanes = lanesOf(other);
  return (
    one.length === other.length && [...lanesOf(one)].every(([key, { length }]) => lanes.get(key)?.length === length)
  );
}

/** `conditions`, with the clock, the zone and the times of `inputs` in place of its own. */
export function withTimes(conditions: Conditions, { conditions: { clock, timezone }, draws }: Inputs): Conditions {
  const phases = mapValues(conditions.tape?.phases ?? {}, ({ time: _, ...others }) => others);
  for (const [phase, times] of Object.entries(tapeOf(draws.filter(({ primitive }) => primitive === "time")).phases)) {
    phases[phase] = { ...phases[phase], ...times };
  }
  return { ...conditions, clock, timezone, tape: { version: 1, phases } };
}
