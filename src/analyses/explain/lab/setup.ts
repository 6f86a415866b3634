import type { Evidence } from "../../../core/environment/evidence.js";
import type { Conditions, Read } from "../../../core/environment/protocol.js";
import type { Json } from "../../../core/trace/json.js";

export type Source = Read["source"];

/** The `read`th use of a source (from 0) in a step (from 1). */
export interface Moment {
  step: number;
  read: number;
}

/** From that moment on, the clock shows this time, or the generator or entropy has this seed. */
export interface Mark extends Moment {
  source: Source;
  value: number;
}

/** Something to ask of the host's own process, before a step; 0 is before any, even in a run that has none. */
export interface Inspection {
  step: number;
  name: string;
  arguments?: Json;
}

/** Everything that an experiment holds fixed or varies. Plain data, so that it is its own key and can be stored. */
export interface Setup {
  conditions: Conditions;
  marks?: Mark[];
  inspections?: Inspection[];
  /** The steps' indexes, in the order in which they are to run. */
  order?: number[];
  /** The ids of the cases that run first, in the same process. */
  after?: string[];
  /** Archived values, such as ids, that later calls are to be given as the replay has them. */
  renames?: [archived: string, replayed: string][];
  /** The label of another version of the environment. */
  version?: string;
  /** Tells repeats of one setup apart. The first repeat gets another host. */
  repeat?: number;
}

/** An experiment that was made. Its evidence has the steps in the archive's order, however they ran. */
export interface Trial {
  setup: Setup;
  evidence: Evidence;
  /** What each inspection answered, by name. */
  answers: Record<string, string | undefined>;
}

export const compareMoments = (one: Moment, other: Moment) => one.step - other.step || one.read - other.read;

export function withConditions(setup: Setup, changes: Partial<Conditions>): Setup {
  return { ...setup, conditions: { ...setup.conditions, ...changes } };
}

/** Adds a mark, in place of any that its source has at that moment. */
export function withMark(setup: Setup, mark: Mark): Setup {
  const others = (setup.marks ?? []).filter((each) => each.source !== mark.source || compareMoments(each, mark) !== 0);
  return { ...setup, marks: [...others, mark].sort(compareMoments) };
}

export function withInspection(setup: Setup, inspection: Inspection): Setup {
  return { ...setup, inspections: [...(setup.inspections ?? []), inspection] };
}

/** What the clock shows at a moment. */
export function timeAt({ conditions, marks = [] }: Setup, moment: Moment): number {
  const mark = marks.findLast((each) => each.source === "clock" && compareMoments(each, moment) <= 0);
  return mark?.value ?? conditions.clock ?? Date.now() * 1000;
}
