/** A study records its runs as traces, and takes every figure from reading them back. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { noCasesError, noProblems } from "../../audit/read-archives.js";
import type { Trace } from "../../core/trace/trace.js";
import { type Batch, recordAll } from "../../record/batch.js";
import { neverBegan, outputFiles, runsIn } from "../../record/output.js";
import { Recorder, type RunDeclaration, type StudyRecorderOptions } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import { eachTrace } from "./each-trace.js";

export interface StudyRecording<Run extends RunDeclaration> extends Batch<Run> {
  /** The study's folder. Traces go into its `traces`. */
  out: string;
  /** The name of a shipped environment that is as `DeterministicSessions` needs. */
  environment: string;
  /** Runs whose ids give the same key share a file. */
  fileKey(id: string): string;
}

/** Scripted runs of the same study cost nothing to make again. Anything else, such as a model's, is never removed. */
async function clearScripted(folder: string, environment: string): Promise<void> {
  const replaceable = (trace: Trace) => trace.environment === environment && (trace.synthetic || neverBegan(trace));
  const files = outputFiles(folder);
  for (const path of files) {
    const runs = await runsIn(path);
    if (runs && !runs.problem && runs.traces.every(replaceable)) continue;
    throw new InputError(
      `${path} holds other runs than this study's scripts made; add --resume, or choose another --out`,
    );
  }
  for (const path of files) rmSync(path);
}

/** Gives the folder of the traces. */
export async function recordStudy<Run extends RunDeclaration>(study: StudyRecording<Run>): Promise<string> {
  const { environment, fileKey, resume } = study;
  const out = join(study.out, "traces");
  if (!resume) await clearScripted(out, environment);
  const options: StudyRecorderOptions = { out, environment, fileKey, resume, deterministic: true };
  const recorder = await Recorder.open(options);
  try {
    const [failure] = (await recordAll(recorder, study)).unstarted;
    if (failure) throw new Error(`the run ${failure.id} could not start: ${failure.reason}`);
  } finally {
    await recorder.close();
  }
  return out;
}

/** Reduces each trace in the archives with `keep`. `notes` tell of whatever could not be read. */
export async function readStudy<Kept>(
  archives: readonly string[],
  keep: (trace: Trace) => Kept,
): Promise<{ runs: Kept[]; notes: string[] }> {
  const problems = noProblems();
  const runs: Kept[] = [];
  for await (const run of eachTrace(archives, problems, keep)) runs.push(run);
  if (runs.length === 0) throw noCasesError(archives, problems);
  const { unreadable } = problems;
  const notes = unreadable.slice(0, 10).map(({ source, message }) => `Unreadable, and left out: ${source}: ${message}`);
  if (unreadable.length > notes.length)
    notes.push(`And ${plural(unreadable.length - notes.length, "other")} likewise.`);
  return { runs, notes };
}
