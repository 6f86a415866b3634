/** What two observations of the same actions have in common. Pure. */
import { differencesBetween, differingTables } from "../../core/contract/compare-observations.js";
import { observeActions } from "../../core/contract/observation.js";
import { canonicalJson } from "../../core/trace/canonical.js";
import { normalizeOutput, sameOutput } from "../../core/trace/output.js";
import { parseJson } from "../../core/trace/parse-json.js";
import type { Action } from "../../core/trace/trace.js";
import { changedDifferently, tableChanges } from "./changes.js";
import type { Observation, Observations } from "./observe.js";
import { ASPECTS, type Aspect, type Aspects, type Equality, type Pair, type SideRecord } from "./result.js";

export function aspectsFrom(equalityOf: (aspect: Aspect) => Equality): Aspects {
  return Object.fromEntries(ASPECTS.map((aspect) => [aspect, equalityOf(aspect)])) as Aspects;
}

/** Undefined stands for something that a side did not show. */
function equality(both: Observations, view: (side: Observation) => unknown): Equality {
  const [left, right] = both.map((side) => JSON.stringify(view(side)));
  return left === undefined || right === undefined ? "unknown" : left === right ? "equal" : "different";
}

function statusesOf({ results }: Observation): number[] | undefined {
  const statuses = results.flatMap(({ requests }) => requests?.map(({ status }) => status) ?? [undefined]);
  return statuses.every((status) => status !== undefined) ? statuses : undefined;
}

/** A call's arguments are what the probe wrote. A cell's are known only from the requests that it made. */
function argumentsOf({ results }: Observation, actions: Action[]): string[][] | undefined {
  const made = results.map(
    ({ requests }, index) =>
      requests?.map(({ request }) => canonicalJson(parseJson(request))) ??
      (actions[index]?.kind === "call" ? [] : undefined),
  );
  return made.every((each) => each !== undefined) ? made : undefined;
}

/** The part of a pair that covers one of its actions. */
export function atAction(both: Observations, index: number): Observations {
  return both.map(({ branch, snapshots, results }) => ({
    branch,
    snapshots: snapshots.slice(index, index + 2),
    results: results.slice(index, index + 1),
  })) as Observations;
}

/** Whether an action raised the same error on both sides, which shows nothing about either. */
export function failedAlike([left, right]: Observations, index: number): boolean {
  const [one, other] = [left.results[index], right.results[index]];
  return Boolean(one?.failed && other?.failed && sameOutput(one.output, other.output));
}

const passage = ({ snapshots }: Observation) => [snapshots[0]?.tables, snapshots.at(-1)?.tables] as const;

function outputsDiffer([left, right]: Observations): boolean {
  return !differencesBetween(observeActions(left.results), observeActions(right.results), ["output"]).next().done;
}

export function diverges(both: Observations): boolean {
  return (
    outputsDiffer(both) ||
    equality(both, statusesOf) === "different" ||
    changedDifferently(passage(both[0]), passage(both[1]))
  );
}

export function compareSides(both: Observations, actions: Action[]): Required<Omit<Pair, "repetition" | "missing">> {
  const [left, right] = both.map((side) => passage(side)[1]);
  const record = (side: Observation): SideRecord => ({
    outputs: side.results.map(({ output }) => normalizeOutput(output)),
    statuses: statusesOf(side),
    changes: tableChanges(...passage(side)),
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
