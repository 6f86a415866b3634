/** Restores both sides of a pair, intervenes, and runs the same actions on each. */

import { differingTables } from "../../core/contract/compare-observations.js";
import type { Control } from "../../core/control.js";
import type { Snapshot } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import type { Action } from "../../core/trace/trace.js";
import { intervene } from "./interventions.js";
import type { Intervention, Side } from "./schema.js";
import { type Miss, missOf, requireFaithful, type Subject, Unfit, whenRestored } from "./subject.js";

export interface Trial {
  repetition: number;
  /** The arm's interventions. */
  arm: Intervention[];
  actions: Action[];
}

export interface Observation {
  /** Once the side is restored, for the qualification. */
  branch: Snapshot;
  /** Before each action, and after the last. */
  snapshots: Snapshot[];
  results: StepResult[];
}

export type Observations = [Observation, Observation];

export function sideNames({ program: { sides }, controls }: Subject): [string, string] {
  const [left = "", right = ""] = sides.map((side, index) => side.name ?? controls[index]?.name);
  return left === right ? [`${left} (first)`, `${right} (second)`] : [left, right];
}

function observeSide(subject: Subject, side: Side, index: number, trial: Trial): Promise<Observation> {
  const { trace, program, controls } = subject;
  const repetition = trial.repetition + side.repetitionOffset;
  return whenRestored(subject, controls[index] as Control, repetition, async (session, evidence) => {
    // A control says how the run is rebuilt. From here on, only the probe touches the generator.
    await session.set({ reseedEachStep: false });
    await intervene(session, side.do, trace);
    const branch = await session.snapshot();
    evidence.snapshots.splice(-1, 1, { after: evidence.steps.length, ...branch });
    requireFaithful(subject, evidence, sideNames(subject)[index] ?? "");
    await intervene(session, [...program.setup, ...trial.arm], trace);
    const snapshots = [session.snapshot()];
    const results = trial.actions.map((action) => {
      const result = session.step(action);
      snapshots.push(session.snapshot());
      return result;
    });
    return { branch, results: await Promise.all(results), snapshots: await Promise.all(snapshots) };
  });
}

function requireEqualRows([left, right]: Observations): void {
  if (!left.branch.tables || !right.branch.tables) {
    throw new Unfit("the probe asks for equal rows, and the environment shows no state");
  }
  const [table] = differingTables(left.branch.tables, right.branch.tables);
  if (table !== undefined) throw new Unfit(`the sides' rows already differ, in ${table}`);
}

export async function observePair(subject: Subject, trial: Trial): Promise<Observations | Miss> {
  const sides = subject.program.sides.map((side, index) => observeSide(subject, side, index, trial));
  await Promise.allSettled(sides);
  try {
    const both = (await Promise.all(sides)) as Observations;
    if (subject.program.qualify.equalRows) requireEqualRows(both);
    const timedOut = both.some(({ results }) => results.some((result) => result.timedOut));
    return timedOut ? { missing: "the environment's own timeout fired", unfit: false } : both;
  } catch (error) {
    return missOf(error);
  }
}
