import type { Evidence, Snapshot } from "../core/environment/evidence.js";
import type { Censor, StepResult } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import { sameOutput } from "../core/trace/output.js";
import { sameTable } from "../core/trace/state.js";
import type { Step, Trace } from "../core/trace/trace.js";
import { limitOf, theLimit } from "../support/input-limits.js";

export interface ReplayOptions {
  /** Stops at the first output that differs from the archive's. */
  stopEarly?: boolean;
  /** Runs only this many steps. */
  upTo?: number;
  /** Takes a snapshot after every step, not only where the archive has one. */
  snapshotEachStep?: boolean;
  /** For experiments: may issue calls on the session, which then run before that step (counted from 0). */
  beforeStep?: (session: Session, index: number) => void;
  /** Why an output looks like the work of our isolation, if it does. */
  blame?: (output: string) => string | undefined;
}

/** Sends a request, and gives a function that waits for its reply and writes that down. */
export type Task = () => () => Promise<void>;

function task<Result>(send: () => Promise<Result>, keep: (result: Result) => void): Task {
  return () => {
    const reply = send();
    return async () => keep(await reply);
  };
}

/** Throws Censored at the first task that did not finish. Unless `oneByOne`, all are sent at once. */
export async function runTasks(tasks: Task[], { oneByOne = false, onceSent = () => {} } = {}): Promise<void> {
  if (oneByOne) {
    for (const send of tasks) await send()();
    return;
  }
  const replies = tasks.map((send) => send());
  onceSent();
  for (const reply of replies) await reply();
}

function agrees({ output }: Step, result: StepResult): boolean {
  return "text" in output && sameOutput(output.text, result.output);
}

/** Why a result is no observation of the environment, if it is not. */
function censorOf(step: Step, result: StepResult, options: ReplayOptions): Censor | undefined {
  if (result.output.length > limitOf("output"))
    return { ending: "resource", reason: `an output was over ${theLimit("output")}` };
  if (Boolean(step.timedOut) !== Boolean(result.timedOut)) {
    const side = result.timedOut ? "replay" : "archive";
    return { ending: "resource", reason: `the environment's own timeout fired in the ${side} only` };
  }
  const blame = options.blame && !agrees(step, result) ? options.blame(result.output) : undefined;
  return blame ? { ending: "infrastructure", reason: blame } : undefined;
}

/** The constructor, the steps and the snapshots, written into `evidence`. Only actions are sent, never outputs. */
export function stepTasks(session: Session, trace: Trace, evidence: Evidence, options: ReplayOptions = {}): Task[] {
  const steps = trace.steps.slice(0, options.upTo);
  const checkpoints = new Set([steps.length, ...(trace.archived.states ?? []).map(({ after }) => after)]);
  const tasks = [
    task(
      () => session.started,
      ({ reads, rng, deviations = [] }) => {
        evidence.start = { reads, rng };
        evidence.deviations.push(...deviations);
      },
    ),
  ];
  const snapshotIfDue = (after: number) => {
    if (!options.snapshotEachStep && !checkpoints.has(after)) return;
    const keep = (snapshot: Snapshot) => evidence.snapshots.push({ after, ...snapshot });
    tasks.push(task(() => session.snapshot(), keep));
  };
  snapshotIfDue(0);
  for (const [index, step] of steps.entries()) {
    const send = () => {
      options.beforeStep?.(session, index);
      return step.skip === undefined ? session.step(step.action) : Promise.resolve(null);
    };
    const keep = (result: StepResult | null) => {
      const censor = result && censorOf(step, result, options);
      if (censor) throw new Censored(censor);
      evidence.steps.push(result);
      if (options.stopEarly && result && "text" in step.output && !agrees(step, result)) {
        throw new Censored({ ending: "stopped", reason: "stopped at the first difference (--stop-early)" });
      }
    };
    tasks.push(task(send, keep));
    snapshotIfDue(index + 1);
  }
  return tasks;
}

/**
 * What the oracle runs on: a copy of the instance, which is then checked for changes; the instance itself, once nothing
 * more is wanted of it; or an instance in which no step has run.
 */
type OracleSubject = "copy" | "spent" | "apart";

/** The decoder and the oracle. */
export function oracleTasks(session: Session, trace: Trace, evidence: Evidence, subject: OracleSubject): Task[] {
  const inPlace = subject !== "copy";
  const unavailable = (what: "decode" | "verdict", reason: string | undefined) => {
    if (reason !== undefined) evidence.unavailable = { ...evidence.unavailable, [what]: reason };
  };
  const decode = task(
    () => session.decode(),
    ({ decoded, unknown }) => {
      evidence.decoded = decoded;
      unavailable("decode", unknown);
    },
  );
  const grade = task(
    () => session.verdict({ inPlace }),
    ({ verdict, unknown }) => {
      evidence.verdict = verdict;
      if (subject === "apart") evidence.oracleApart = true;
      unavailable("verdict", unknown);
    },
  );
  const verify = task(
    () => session.snapshot(),
    (after) => {
      evidence.oracleChanged = changes(evidence.snapshots.at(-1) ?? {}, after);
    },
  );
  return [
    ...(trace.archived.decoded === undefined ? [] : [decode]),
    grade,
    ...(inPlace || !session.methods.includes("verdict") ? [] : [verify]),
  ];
}

function sameRecords<Value>(
  before: Record<string, Value> = {},
  after: Record<string, Value> = {},
  same: (left: Value, right: Value) => boolean,
): boolean {
  const entries = Object.entries(before);
  return (
    entries.length === Object.keys(after).length &&
    entries.every(([name, value]) => Object.hasOwn(after, name) && same(value, after[name] as Value))
  );
}

function changes(before: Snapshot, after: Snapshot): string[] {
  const same = {
    state: sameRecords(before.tables, after.tables, sameTable),
    deltas: sameRecords(before.deltas, after.deltas, Object.is),
    RNG: before.rng === after.rng,
  };
  return Object.entries(same).flatMap(([name, unchanged]) => (unchanged ? [] : [name]));
}
