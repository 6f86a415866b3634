import type { z } from "zod";
import { Censored } from "../core/environment/session.js";
import { InputError } from "../support/errors.js";
import type { scriptedRun } from "./inputs.js";
import type { Recorder, RunDeclaration } from "./recorder.js";
import type { FinishOptions, Recording } from "./recording.js";

export interface Batch<Run extends RunDeclaration> {
  runs: readonly Run[];
  /** Takes the actions of one run. The batch finishes the recording afterwards. */
  play(recording: Recording, run: Run): Promise<FinishOptions | undefined>;
  /** How many runs are recorded at once. */
  jobs?: number;
  /** Passes over the runs that the output has, which are otherwise an error. */
  resume?: boolean;
  /** Told how many runs there are to record, and then of each one that ends. */
  progress?(total: number): { advance(): void; stop(): void };
}

export interface BatchResult {
  /** How many runs were written, including the incomplete ones. */
  recorded: number;
  skipped: number;
  incomplete: { id: string; reason: string }[];
  /** Runs whose environment could not be constructed, of which nothing was written. */
  unstarted: { id: string; reason: string }[];
}

export async function playScript(recording: Recording, { calls }: z.output<typeof scriptedRun>): Promise<undefined> {
  for (const { action, turn } of calls) await recording.step(action, turn);
}

/** Records many runs. A cap, a crash or a bad task ends only that run. After any other error, no new run starts. */
export async function recordAll<Run extends RunDeclaration>(
  recorder: Recorder,
  batch: Batch<Run>,
): Promise<BatchResult> {
  const pending = batch.runs.filter(({ id }) => !(batch.resume && recorder.has(id)));
  for (const run of pending) recorder.check(run);
  const result: BatchResult = {
    recorded: 0,
    skipped: batch.runs.length - pending.length,
    incomplete: [],
    unstarted: [],
  };

  const progress = batch.progress?.(pending.length);
  const record = async (run: Run) => {
    let recording: Recording | undefined;
    let ending: FinishOptions | undefined;
    try {
      recording = await recorder.start(run);
      ending = await batch.play(recording, run);
    } catch (error) {
      if (!(error instanceof Censored)) throw error;
      if (!recording) result.unstarted.push({ id: run.id, reason: error.message });
    }
    if (!recording) return;
    const trace = await recording.finish(ending);
    if (trace.incomplete !== undefined) result.incomplete.push({ id: run.id, reason: trace.incomplete });
    result.recorded++;
    progress?.advance();
  };

  const queue = pending.values();
  const failures: unknown[] = [];
  const work = async () => {
    for (const run of queue) {
      await record(run).catch((error) => failures.push(error));
      if (failures.length > 0) return;
    }
  };
  await Promise.all(Array.from({ length: Math.min(batch.jobs ?? 1, pending.length) }, work));
  progress?.stop();
  if (failures.length > 0) throw failures[0];
  const [first] = result.unstarted;
  if (first && result.recorded === 0) throw new InputError(first.reason);
  return result;
}
