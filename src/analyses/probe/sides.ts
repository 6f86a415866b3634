/** Runs the same actions on both sides of a pair, and says in what the sides differ. */
import { differencesBetween, differingTables } from "../../core/contract/compare-observations.js";
import { observeActions } from "../../core/contract/observation.js";
import type { Control } from "../../core/control.js";
import type { Snapshot } from "../../core/environment/evidence.js";
import type { StepResult } from "../../core/environment/protocol.js";
import { canonicalJson } from "../../core/trace/canonical.js";
import { normalizeOutput, sameOutput } from "../../core/trace/output.js";
import { parseJson } from "../../core/trace/parse-json.js";
import type { Action } from "../../core/trace/trace.js";
import { changedDifferently, tableChanges } from "./changes.js";
import { ASPECTS, type Aspect, type Aspects, type Equality, type Pair, type SideRecord } from "./result.js";
import type { Intervention, Side } from "./schema.js";
import { intervene, type Miss, missOf, requireFaithful, type Subject, Unfit, whenRestored } from "./subject.js";

interface PairPlan {
  repetition: number;
  /** The arm's interventions. */
  arm: Intervention[];
  actions: Action[];
}

interface SideRun {
  /** Taken once the side is restored, to check that both sides start from equal rows. */
  branch: Snapshot;
  /** Before each action, and after the last. */
  snapshots: Snapshot[];
  results: StepResult[];
}

export type PairRun = [SideRun, SideRun];

export function sideNames({ program: { sides }, controls }: Subject): [string, string] {
  const [left = "", right = ""] = sides.map((side, index) => side.name ?? controls[index]?.name);
  return left === right ? [`${left} (first)`, `${right} (second)`] : [left, right];
}

function observeSide(subject: Subject, side: Side, index: number, plan: PairPlan): Promise<SideRun> {
  const { trace, program, controls } = subject;
  const repetition = plan.repetition + side.repetitionOffset;
  return whenRestored(subject, controls[index] as Control, repetition, async (session, evidence) => {
    // The control only governs the restoration. From here on, only the probe's interventions may reseed.
    await session.set({ reseedEachStep: false });
    await intervene(session, side.do, trace);
    const branch = await session.snapshot();
    evidence.snapshots.splice(-1, 1, { after: evidence.steps.length, ...branch });
    requireFaithful(subject, evidence, sideNames(subject)[index] ?? "");
    await intervene(session, [...program.setup, ...plan.arm], trace);
    const snapshots = [session.snapshot()];
    const results = plan.actions.map((action) => {
      const result = session.step(action);
      snapshots.push(session.snapshot());
      return result;
    });
    return { branch, results: await Promise.all(results), snapshots: await Promise.all(snapshots) };
  });
}

function requireEqualRows([left, right]: PairRun): void {
  if (!left.branch.tables || !right.branch.tables) {
    throw new Unfit("the probe asks for equal rows, and the environment shows no state");
  }
  const [table] = differingTables(left.branch.tables, right.branch.tables);
  if (table !== undefined) throw new Unfit(`the sides' rows already differ, in ${table}`);
}

export async function observePair(subject: Subject, plan: PairPlan): Promise<PairRun | Miss> {
  const sides = subject.program.sides.map((side, index) => observeSide(subject, side, index, plan));
  await Promise.allSettled(sides);
  try {
    const both = (await Promise.all(sides)) as PairRun;
    if (subject.program.qualify.equalRows) requireEqualRows(both);
    const timedOut = both.some(({ results }) => results.some((result) => result.timedOut));
    return timedOut ? { missing: "the environment's own timeout fired", unfit: false } : both;
  } catch (error) {
    return missOf(error);
  }
}

export function aspectsFrom(equalityOf: (aspect: Aspect) => Equality): Aspects {
  return Object.fromEntries(ASPECTS.map((aspect) => [aspect, equalityOf(aspect)])) as Aspects;
}

/** Undefined stands for something that a side did not show. */
function equality(both: PairRun, view: (side: SideRun) => unknown): Equality {
  const [left, right] = both.map((side) => JSON.stringify(view(side)));
  return left === undefined || right === undefined ? "unknown" : left === right ? "equal" : "different";
}

function statusesOf({ results }: SideRun): number[] | undefined {
  const statuses = results.flatMap(({ requests }) => requests?.map(({ status }) => status) ?? [undefined]);
  return statuses.every((status) => status !== undefined) ? statuses : undefined;
}

/** A call's arguments are what the probe wrote. A cell's are known only from the requests that it made. */
function argumentsOf({ results }: SideRun, actions: Action[]): string[][] | undefined {
  const made = results.map(
    ({ requests }, index) =>
      requests?.map(({ request }) => canonicalJson(parseJson(request))) ??
      (actions[index]?.kind === "call" ? [] : undefined),
  );
  return made.every((each) => each !== undefined) ? made : undefined;
}

/** The part of a pair that covers one of its actions. */
export function atAction(both: PairRun, index: number): PairRun {
  return both.map(({ branch, snapshots, results }) => ({
    branch,
    snapshots: snapshots.slice(index, index + 2),
    results: results.slice(index, index + 1),
  })) as PairRun;
}

/** Whether an action raised the same error on both sides, which shows nothing about either. */
export function failedAlike([left, right]: PairRun, index: number): boolean {
  const [one, other] = [left.results[index], right.results[index]];
  return Boolean(one?.failed && other?.failed && sameOutput(one.output, other.output));
}

const beforeAndAfter = ({ snapshots }: SideRun) => [snapshots[0]?.tables, snapshots.at(-1)?.tables] as const;

function outputsDiffer([left, right]: PairRun): boolean {
  return !differencesBetween(observeActions(left.results), observeActions(right.results), ["output"]).next().done;
}

export function diverges(both: PairRun): boolean {
  return (
    outputsDiffer(both) ||
    equality(both, statusesOf) === "different" ||
    changedDifferently(beforeAndAfter(both[0]), beforeAndAfter(both[1]))
  );
}

export function compareSides(both: PairRun, actions: Action[]): Required<Omit<Pair, "repetition" | "missing">> {
  const [left, right] = both.map((side) => beforeAndAfter(side)[1]);
  const record = (side: SideRun): SideRecord => ({
    outputs: side.results.map(({ output }) => normalizeOutput(output)),
    statuses: statusesOf(side),
    changes: tableChanges(...beforeAndAfter(side)),
  });
  return {
    aspects: {
      arguments: equality(both, (side) => argumentsOf(side, actions)),
      rng: equality(both, (side) => side.snapshots[0]?.rng),
      statuses: equality(both, statusesOf),
      output: outputsDiffer(both) ? "different" : "equal",
      rows: !left || !right ? "unknown" : differingTables(left, right).length > 0 ? "different" : "equal",
    },
    diverges: diverges(both),
    sides: [record(both[0]), record(both[1])],
    rowDiff: tableChanges(left, right),
  };
}
