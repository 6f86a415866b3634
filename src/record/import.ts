import { existsSync, realpathSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { declarationsOf } from "../audit/declared-runs.js";
import { noCasesError, noProblems, type Problems, readArchives } from "../audit/read-archives.js";
import { selectTraces } from "../audit/select.js";
import type { Selection } from "../core/store/plan.js";
import type { Trace } from "../core/trace/trace.js";
import { isTraceFileName, TraceFile, traceFileName } from "../core/trace-format/trace-file.js";
import { InputError, messageOf } from "../support/errors.js";
import { isInside } from "../support/paths.js";

type Counts = Record<string, number>;

export interface ImportSummary extends Problems {
  out: string;
  /** How many files had each format. */
  files: Counts;
  runs: number;
  calls: number;
  results: number;
  verdicts: number;
  unselected: number;
  /** This field and the next two count how often each reason occurred. */
  unknownResults: Counts;
  notReplayable: Counts;
  stepsUnknown: Counts;
}

const noCounts = (): Counts => Object.create(null);

function count(counts: Counts, key: string | undefined): void {
  if (key !== undefined) counts[key] = (counts[key] ?? 0) + 1;
}

function tally(summary: ImportSummary, { steps, stepsUnknown, archived }: Trace): void {
  summary.runs++;
  summary.calls += steps.length;
  if (archived.verdict) summary.verdicts++;
  count(summary.stepsUnknown, stepsUnknown);
  for (const { output, skip } of steps) {
    if ("text" in output) summary.results++;
    else count(summary.unknownResults, output.unknown);
    count(summary.notReplayable, skip);
  }
}

/** Writing among the inputs could overwrite one, and the next import would read the output too. */
function refuseOverlap(archives: readonly string[], out: string): void {
  const real = (path: string): string =>
    existsSync(path) ? realpathSync(path) : join(real(dirname(resolve(path))), basename(path));
  const [target, inputs] = [real(out), archives.map(real)];
  const clash = inputs.findIndex((input) => isInside(target, input) || dirname(input) === target);
  if (clash >= 0) throw new InputError(`--out ${out} overlaps the archive ${archives[clash]}; choose a place apart.`);
}

async function writeFolder(traces: AsyncIterable<Trace>, folder: string): Promise<void> {
  for await (const trace of traces) {
    const file = new TraceFile(join(folder, traceFileName(trace.id)), "replace");
    file.write(trace);
    file.close();
  }
}

/** An earlier file of that name stays until the new one is whole. */
async function writeFile(traces: AsyncIterable<Trace>, path: string): Promise<void> {
  const partial = join(dirname(path), `.${basename(path)}.${process.pid}`);
  let file: TraceFile | undefined;
  try {
    for await (const trace of traces) {
      file ??= new TraceFile(partial, "replace");
      file.write(trace);
    }
    if (file) moveInto(partial, path);
  } finally {
    file?.close();
    if (file) rmSync(partial, { force: true });
  }
}

function moveInto(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    throw new InputError(`cannot write ${to}: ${messageOf(error)}`);
  }
}

/** Writes the selected runs in our trace format: into the .jsonl file `out`, or one a file into that folder. */
export async function convertArchives(selection: Selection, out: string, plugins?: string[]): Promise<ImportSummary> {
  refuseOverlap(selection.archives, out);
  const summary: ImportSummary = {
    ...{ out, files: noCounts(), runs: 0, calls: 0, results: 0, verdicts: 0, unselected: 0 },
    ...{ unknownResults: noCounts(), notReplayable: noCounts(), stepsUnknown: noCounts(), ...noProblems() },
  };
  const declared = await declarationsOf(selection);
  let found = 0;
  const onFile = (_: unknown, { name }: { name: string }) => count(summary.files, name);
  const options = { inputFormat: selection.inputFormat, plugins, problems: summary, onFile };
  async function* counted(): AsyncGenerator<Trace> {
    for await (const trace of readArchives(selection.archives, options)) {
      found++;
      yield declared(trace);
    }
  }
  async function* tallied(): AsyncGenerator<Trace> {
    for await (const trace of selectTraces(counted(), selection)) {
      tally(summary, trace);
      yield trace;
    }
  }
  await (isTraceFileName(out) ? writeFile : writeFolder)(tallied(), out);
  if (summary.runs === 0) throw noCasesError(selection.archives, options, found);
  return { ...summary, unselected: found - summary.runs };
}
