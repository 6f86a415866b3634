/** The second stage of an audit: finding and installing each case's environment, and freezing the list of cases. */
import { CONTROLS, conditionsFor } from "../core/control.js";
import { Censored } from "../core/environment/session.js";
import type { EnvironmentOptions } from "../core/environment/spec.js";
import type { Plan } from "../core/store/plan.js";
import { StoredAudit } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import { Runner } from "../replay/runner.js";
import { InputError } from "../support/errors.js";
import { Environments } from "./environments.js";
import { noProblems, type Problems } from "./read-archives.js";
import { type Reading, readCases } from "./read-cases.js";
import { inShard } from "./select.js";

/** Cases wait in memory until one of them can run, so that a mistyped command leaves no folder behind. */
const MOST_HELD_BACK = 200;

/** All that it takes to replay a trace on this machine. */
export interface Replayer {
  runner: Runner;
  environments: Environments;
}

/** A runner and environments like those of a stored audit, for more attempts at its cases. Close the runner. */
export function replayerFor(
  { environment, execution }: Pick<Plan, "environment" | "execution">,
  options: { jobs?: number; progress?: EnvironmentOptions["progress"] } = {},
): Replayer {
  const allowNetwork = execution.allowNetwork && environment.http === undefined;
  return {
    runner: new Runner({ ...execution, allowNetwork, jobs: options.jobs }),
    environments: new Environments({ ...environment, progress: options.progress }),
  };
}

/** Lets a provider work out archived values in an instance of its own. If it cannot, they stay unknown. */
async function completed(trace: Trace, { runner, environments }: Replayer, problems: Problems): Promise<Trace> {
  const complete = environments.providerFor(trace)?.completeTrace;
  if (!complete) return trace;
  const { task, settings } = trace;
  const invoke = async (name: string, argumentsJson: string) => {
    const conditions = conditionsFor(CONTROLS.N, settings, 1);
    const spec = await environments.specFor(trace);
    const session = await runner.session({ spec, task, settings, conditions, repetition: 1 });
    const { value, unknown } = await session.invoke(name, argumentsJson).finally(() => session.end());
    if (value === undefined) throw new InputError(unknown);
    return value;
  };
  try {
    return await runner.schedule(() => complete(trace, invoke));
  } catch (error) {
    if (!(error instanceof InputError || error instanceof Censored)) throw error;
    problems.warnings.push({ source: trace.source, message: `some archived values stay unknown: ${error.message}` });
    return trace;
  }
}

/**
 * Gives the cases of the plan's shard, in order, once their environments are installed. Only a few are in memory at a
 * time. If no case's environment can be had, it throws an InputError.
 */
async function* prepareCases(
  traces: AsyncIterable<Trace>,
  { selection }: Plan,
  replayer: Replayer,
  problems: Problems,
) {
  const waiting: Promise<Trace>[] = [];
  let firstFailure: unknown;
  let runnable = false;
  for await (const trace of traces) {
    const spec = await replayer.environments.specFor(trace).catch((error) => {
      if (!(error instanceof InputError)) throw error;
      firstFailure ??= error;
    });
    if (spec) replayer.runner.permit(spec);
    runnable ||= spec !== undefined;
    if (!inShard(trace.id, selection.shard)) continue;
    waiting.push(spec ? completed(trace, replayer, problems) : Promise.resolve(trace));
    while (waiting.length > (runnable ? replayer.runner.jobs : MOST_HELD_BACK)) yield waiting.shift() as Promise<Trace>;
  }
  if (!runnable) throw firstFailure;
  yield* waiting;
}

/** Reads and prepares the cases, and stores them as a new audit in `folder`, whose list of cases is then frozen. */
export async function createAudit(plan: Plan, folder: string, replayer: Replayer): Promise<StoredAudit> {
  const { environments } = replayer;
  const reading: Reading = { problems: noProblems(), found: 0, inputs: new Map() };
  const hints = new Map<string, number>();
  let audit: StoredAudit | undefined;
  let cases = 0;
  try {
    for await (const trace of prepareCases(readCases(plan, environments, reading), plan, replayer, reading.problems)) {
      audit ??= StoredAudit.create(folder, plan);
      audit.addCase(trace);
      cases++;
      for (const hint of environments.providerFor(trace)?.hints?.(trace) ?? [])
        hints.set(hint, (hints.get(hint) ?? 0) + 1);
    }
    // A shard may have no case at all.
    audit ??= StoredAudit.create(folder, plan);
    for (const input of reading.inputs.values()) audit.addInput(input);
    const hinted = [...hints].map(([message, count]) => ({ message, cases: count }));
    audit.freeze({ cases, unselected: reading.found - cases, ...reading.problems, hints: hinted });
    return audit;
  } catch (error) {
    audit?.close();
    throw error;
  }
}
