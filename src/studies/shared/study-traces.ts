/** A study records its runs as traces, and takes every figure from reading them back. */

import { rmSync } from "node:fs";
import { join } from "node:path";
import { noCasesError, noProblems, type Problems, type ReadOptions, readArchives } from "../../audit/read-archives.js";
import type { Trace } from "../../core/trace/trace.js";
import { type Batch, recordAll } from "../../record/batch.js";
import { neverBegan, outputFiles, runsIn } from "../../record/output.js";
import { Recorder, type RunDeclaration, type StudyRecorderOptions } from "../../record/recorder.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { StudyReport } from "./study-report.js";

export interface StudyRecording<Run extends RunDeclaration> extends Batch<Run> {
  /** The study's folder. Traces go into its `traces`. */
  out: string;
  /** The name of a shipped environment that is as `DeterministicSessions` needs. */
  environment: string;
}

/** Removes earlier scripted runs, which cost nothing to make again. It refuses a folder with other runs, such as a model's. */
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

/** An agent's name is part of each of its runs' ids. */
export function requireDistinctNames(agents: readonly { name: string }[]): void {
  if (new Set(agents.map(({ name }) => name)).size < agents.length) throw new InputError("two agents have one name");
}

/** Gives the folder of the traces. */
export async function recordStudy<Run extends RunDeclaration>(study: StudyRecording<Run>): Promise<string> {
  const { environment, resume } = study;
  const out = join(study.out, "traces");
  if (!resume) await clearScripted(out, environment);
  // An id is STUDY/ARM…/TASK/VARIANT, and the runs of one arm share a file.
  const fileKey = (id: string) => id.split("/").slice(1, -2).join("-");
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

export function unreadableNotes({ unreadable }: Pick<Problems, "unreadable">): string[] {
  const notes = unreadable.slice(0, 10).map(({ source, message }) => `Unreadable, and left out: ${source}: ${message}`);
  const others = unreadable.length - notes.length;
  return others > 0 ? [...notes, `And ${plural(others, "other")} likewise.`] : notes;
}

/** Reduces each trace in the archives with `keep`. `notes` tell of whatever could not be read. */
export async function readStudy<Kept>(
  archives: readonly string[],
  keep: (trace: Trace) => Kept,
  plugins?: string[],
): Promise<{ runs: Kept[]; notes: string[] }> {
  const problems = noProblems();
  const runs: Kept[] = [];
  for await (const run of eachTrace(archives, { problems, plugins }, keep)) runs.push(run);
  if (runs.length === 0) throw noCasesError(archives, { problems, plugins });
  return { runs, notes: unreadableNotes(problems) };
}

/** What `read` makes of each run in the archives. A run that it refuses is listed as unreadable, and costs only itself. */
export async function* eachTrace<Result>(
  archives: readonly string[],
  options: ReadOptions,
  read: (trace: Trace) => Result,
): AsyncGenerator<Result> {
  for await (const trace of readArchives(archives, options)) {
    try {
      yield read(trace);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      options.problems.unreadable.push({ source: trace.source, message: `run ${trace.id}: ${error.message}` });
    }
  }
}

export interface Incomplete {
  /** Why the run cannot be scored. */
  incomplete: string;
}

/** How a study scores the traces of its own testbed. */
export interface Scoring<Scored> {
  /** What made those traces, such as "the testbed". */
  origin: string;
  /** What to do about runs from anywhere else. */
  remedy: string;
  /** Gives undefined for a trace that the study did not make. */
  score(trace: Trace): Scored | Incomplete | undefined;
  report(scored: Scored[], incomplete: string[]): StudyReport;
}

export async function scoreTraces<Scored extends object>(
  archives: readonly string[],
  { origin, remedy, score, report }: Scoring<Scored>,
  plugins?: string[],
): Promise<StudyReport> {
  const { runs, notes } = await readStudy(archives, score, plugins);
  const ours = runs.filter((run) => run !== undefined);
  if (ours.length === 0) throw new InputError(`these runs are not from ${origin}. ${remedy}`);
  if (ours.length < runs.length)
    notes.push(`Left out, as not from ${origin}: ${plural(runs.length - ours.length, "run")}.`);
  const result = report(
    ours.filter((run): run is Scored => !("incomplete" in run)),
    ours.flatMap((run) => ("incomplete" in run ? [run.incomplete] : [])),
  );
  return { ...result, notes: [...result.notes, ...notes] };
}
