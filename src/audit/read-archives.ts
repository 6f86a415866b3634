import { ArchiveFile, type Format, type ReadItem } from "../core/archive/archive-file.js";
import type { Listing } from "../core/store/stored-audit.js";
import type { Trace } from "../core/trace/trace.js";
import { InputError, messageOf } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { limitOf, theLimit } from "../support/input-limits.js";
import { formatsOf, isInputError } from "./plugins.js";
import { walk } from "./walk.js";

const ARCHIVE_NAME = /\.(jsonl|ndjson|eval|traj)$/;

export type Problems = Pick<Listing, "skippedFiles" | "unreadable" | "warnings">;

export interface ReadOptions {
  inputFormat?: string;
  /** The specs of plug-ins that have been loaded. */
  plugins?: readonly string[];
  /** Filled in as the files are read. */
  problems: Problems;
  /** Told of each file that a format has read, once it is done with it. */
  onFile?: (file: ArchiveFile, format: Format) => void | Promise<void>;
}

export const noProblems = (): Problems => ({ skippedFiles: 0, unreadable: [], warnings: [] });

const formatNames = (formats = formatsOf()) => formats.map(({ name }) => name).join(", ");

function formatNamed(name: string, formats: Format[]): Format {
  const format = formats.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (format) return format;
  throw new InputError(`there is no input format "${name}". Use one of ${formatNames(formats)}.`);
}

/** Why a file that no format knows is not even JSON, if it is not. */
async function whyBroken(file: ArchiveFile): Promise<string | undefined> {
  if ((await file.first()) !== undefined) return undefined;
  for await (const record of file.records()) return "error" in record ? record.error : undefined;
  return "line 1: the file is empty";
}

async function formatOf(
  file: ArchiveFile,
  named: boolean,
  formats: Format[],
  forced?: Format,
): Promise<Format | undefined> {
  const looksLikeOne = named || ARCHIVE_NAME.test(file.name);
  const mayBeJson = looksLikeOne || file.name.endsWith(".json");
  for (const format of forced ? [forced] : formats) {
    const kind = await format.detect(file);
    if (kind === "archive") return format;
    if (kind !== "companion") continue;
    if (named) throw new InputError(`it only accompanies ${format.description}; name those, or their folder`);
    return undefined;
  }
  if (!mayBeJson) return undefined;
  if (forced) return forced;
  const broken = await whyBroken(file);
  if (!broken && !looksLikeOne) return undefined;
  const remedy = `The formats are ${formatNames(formats)}; force one with --input-format NAME, or add one with --plugin`;
  throw new InputError(broken ? `${broken}. ${remedy}` : `its format was not recognised. ${remedy}`);
}

async function* readFile(source: string, named: boolean, options: ReadOptions): AsyncGenerator<ReadItem> {
  const file = new ArchiveFile(source);
  const formats = formatsOf(options.plugins);
  const forced = options.inputFormat === undefined ? undefined : formatNamed(options.inputFormat, formats);
  let format: Format | undefined;
  try {
    format = await formatOf(file, named, formats, forced);
    if (format) yield* format.read(file);
    else options.problems.skippedFiles++;
  } catch (error) {
    // Even a reader's own fault costs only this file.
    const message = isInputError(error) ? error.message : `samerun failed on it: ${messageOf(error)}`;
    yield { unreadable: message.startsWith(`${source}: `) ? message.slice(source.length + 2) : message };
  }
  if (format) await options.onFile?.(file, format);
}

function excessIn({ id, steps }: Trace): string | undefined {
  if (steps.length > limitOf("steps")) return `run ${id} is over ${theLimit("steps")}`;
  const index = steps.findIndex(({ output }) => "text" in output && output.text.length > limitOf("output"));
  return index < 0 ? undefined : `run ${id}, step ${index + 1}: its output is over ${theLimit("output")}`;
}

/** Tells a repeated id apart by the run's content, which, unlike its path, is the same wherever the archive lies. */
function uniqueId(trace: Trace, taken: Set<string>): string {
  let id = trace.id;
  if (taken.has(id)) {
    const content = sha256(JSON.stringify([trace.task, trace.steps, trace.archived])).slice(0, 8);
    id = `${content}/${trace.id}`;
    for (let copy = 2; taken.has(id); copy++) id = `${content}-${copy}/${trace.id}`;
  }
  // A copy, since a slice of a line would keep the whole line in memory.
  taken.add(Buffer.from(id, "utf16le").toString("utf16le"));
  return id;
}

/** The traces in files and folders, one at a time, with unique ids. A bad file or run costs only itself. */
export async function* readArchives(paths: readonly string[], options: ReadOptions): AsyncGenerator<Trace> {
  const { problems } = options;
  const taken = new Set<string>();
  for (const found of walk(paths)) {
    if ("skipped" in found) {
      problems.skippedFiles++;
      continue;
    }
    const { source, named, problem } = found;
    for await (const item of problem ? [{ unreadable: problem }] : readFile(source, named, options)) {
      const excess = "trace" in item && excessIn(item.trace);
      if (excess) problems.unreadable.push({ source, message: excess });
      else if ("trace" in item) yield { ...item.trace, id: uniqueId(item.trace, taken) };
      else if ("warning" in item) problems.warnings.push({ source, message: item.warning });
      else problems.unreadable.push({ source, message: item.unreadable });
    }
  }
}

/** The error for archives in which nothing was found. */
export function noCasesError(paths: readonly string[], { unreadable, skippedFiles }: Problems, unselected = 0) {
  const lines = unreadable.slice(0, 10).map(({ source, message }) => `\n  ${source}: ${message}`);
  if (unreadable.length > lines.length) lines.push(`\n  and ${unreadable.length - lines.length} more`);
  let why = `Files that are no archives: ${skippedFiles}. The formats are ${formatNames()}; force one with --input-format.`;
  if (unreadable.length > 0) why = "Unreadable:";
  if (unselected > 0) why = `Of ${unselected} found, none is selected; check --case and --only.`;
  return new InputError(`no cases in ${paths.join(", ")}. ${why}${lines.join("")}`);
}
