/** The files that recorded runs are written to. */

import { appendFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ArchiveFile } from "../core/archive/archive-file.js";
import type { Trace } from "../core/trace/trace.js";
import { encodeTrace } from "../core/trace-format/encode.js";
import { samerunFormat } from "../core/trace-format/reader.js";
import { isTraceFileName, TraceFile, traceFileName } from "../core/trace-format/trace-file.js";
import { codeOf, InputError, messageOf } from "../support/errors.js";
import type { LineSink } from "./recording.js";

const busy = new Set<SharedFile>();
process.on("exit", () => {
  for (const file of busy) file.abandon();
});

/** Lets runs that overlap in time share a file: the oldest is written as it goes, and the others wait their turn. */
class SharedFile {
  private readonly queue: { waiting: string; ended: boolean }[] = [];
  private file?: TraceFile;

  constructor(private readonly path: string) {}

  join(): LineSink {
    this.file ??= new TraceFile(this.path);
    busy.add(this);
    const run = { waiting: "", ended: false };
    this.queue.push(run);
    return {
      path: this.path,
      append: (lines) => {
        run.waiting += lines;
        this.flush();
      },
      end: () => {
        run.ended = true;
        this.flush();
      },
    };
  }

  /** Writes whatever is still waiting, as when the process is interrupted. */
  abandon(): void {
    for (const run of this.queue) run.ended = true;
    this.flush();
  }

  private flush(): void {
    for (let first = this.queue[0]; first; first = this.queue[0]) {
      if (first.waiting) this.file?.append(first.waiting);
      first.waiting = "";
      if (!first.ended) return;
      this.queue.shift();
    }
    this.file?.close();
    this.file = undefined;
    busy.delete(this);
  }
}

export interface OutputOptions {
  /** A `.jsonl` file, which runs are appended to, or a folder, which gets a file for each. */
  out: string;
  /** Sets aside the incomplete runs that are there, so that they can be recorded again. */
  resume?: boolean;
  /** Groups the runs of a folder: those with the same key share a file. By default the key is the id. */
  fileKey?: (id: string) => string;
}

/** The files with something in them that new runs might be added to. */
export function outputFiles(out: string): string[] {
  try {
    const paths = isTraceFileName(out)
      ? [out]
      : readdirSync(out).flatMap((name) => (isTraceFileName(name) && !name.startsWith(".") ? [join(out, name)] : []));
    return paths.filter((path) => statSync(path).size > 0).sort();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return [];
    throw new InputError(`--out ${out}: ${messageOf(error)}. Name a .jsonl file or a folder.`);
  }
}

/** The runs of a file of ours, or undefined if it is another kind of file. */
export async function runsIn(path: string): Promise<{ traces: Trace[]; problem?: string } | undefined> {
  const file = new ArchiveFile(path);
  if (!(await samerunFormat.detect(file))) return undefined;
  const traces: Trace[] = [];
  let problem: string | undefined;
  for await (const item of samerunFormat.read(file)) {
    if ("trace" in item) traces.push(item.trace);
    else if ("unreadable" in item) problem ??= item.unreadable;
  }
  return { traces, problem };
}

const foreignFileError = (path: string) => new InputError(`${path} is not a samerun trace file; choose another --out`);

/** Throws if `out` names a file that holds something other than traces. */
export async function refuseForeignFile(out: string): Promise<void> {
  const [path] = isTraceFileName(out) ? outputFiles(out) : [];
  if (path && !(await samerunFormat.detect(new ArchiveFile(path)))) throw foreignFileError(path);
}

export const CLOSED_EARLY = "the recorder was closed before the run was finished";

/** A wrong address or key leaves such an empty run behind. Its id must not block the corrected command. */
export const neverBegan = ({ incomplete, steps }: Trace) => incomplete === CLOSED_EARLY && steps.length === 0;

const isIncomplete = ({ incomplete }: Trace) => incomplete !== undefined;

/** Moves some of a file's runs to a dotfile beside it, which audits pass over, and gives the others. */
function setAside(path: string, traces: Trace[], unwanted: (trace: Trace) => boolean): Trace[] {
  const kept = traces.filter((trace) => !unwanted(trace));
  if (kept.length === traces.length) return kept;
  const hidden = join(dirname(path), `.${basename(path)}`);
  appendFileSync(`${hidden}.incomplete`, traces.filter(unwanted).map(encodeTrace).join(""));
  if (kept.length === 0) {
    rmSync(path);
  } else {
    writeFileSync(`${hidden}.new`, kept.map(encodeTrace).join(""));
    renameSync(`${hidden}.new`, path);
  }
  return kept;
}

/** Where recorded runs go. It never overwrites a run, and never gives two the same id. */
export class TraceOutput {
  private readonly ids = new Set<string>();
  private readonly foreign = new Set<string>();
  private readonly files = new Map<string, SharedFile>();

  private constructor(private readonly options: OutputOptions) {}

  static async open(options: OutputOptions): Promise<TraceOutput> {
    const output = new TraceOutput(options);
    for (const path of outputFiles(options.out)) {
      const runs = await runsIn(path);
      if (!runs) {
        output.foreign.add(path);
        continue;
      }
      const { traces, problem } = runs;
      if (problem && options.resume) throw new InputError(`${path}: ${problem}. Mend it, then resume.`);
      // Rewriting a damaged file would lose what could not be read.
      const kept = problem ? traces : setAside(path, traces, options.resume ? isIncomplete : neverBegan);
      for (const { id } of kept) output.ids.add(id);
    }
    return output;
  }

  has(id: string): boolean {
    return this.ids.has(id);
  }

  /** Throws unless a run with this id may be added. */
  admit(id: string): void {
    const path = this.pathOf(id);
    if (this.foreign.has(path)) throw foreignFileError(path);
    if (!this.has(id)) return;
    const remedy = "Give this one another id, choose another --out, or skip what is there with --resume.";
    throw new InputError(`${this.options.out} already has a run ${JSON.stringify(id)}. ${remedy}`);
  }

  add(id: string): LineSink {
    this.admit(id);
    const path = this.pathOf(id);
    const file = this.files.get(path) ?? new SharedFile(path);
    this.files.set(path, file);
    const sink = file.join();
    this.ids.add(id);
    return sink;
  }

  private pathOf(id: string): string {
    const { out, fileKey } = this.options;
    return isTraceFileName(out) ? out : join(out, traceFileName(fileKey?.(id) ?? id));
  }
}
