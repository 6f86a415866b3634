import { relative } from "node:path";
import { z } from "zod";
import { ArchiveFile, type Format, type ReadItem } from "../core/archive/archive-file.js";
import { textChunks } from "../core/archive/text-stream.js";
import type { Listing } from "../core/store/stored-audit.js";
import { isJsonObject } from "../core/trace/json.js";
import { tryParseJson } from "../core/trace/parse-json.js";
import type { Step, Trace } from "../core/trace/trace.js";
import { endLine, runLine } from "../core/trace-format/lines.js";
import { describeWithPlace } from "../replay/javascript/faults.js";
import { InputError, messageOf } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { limitOf, theLimit } from "../support/input-limits.js";
import { validate } from "../support/validate.js";
import { formatsOf, isInputError } from "./plugins.js";
import { walk } from "./walk.js";

const ARCHIVE_NAME = /\.(jsonl|ndjson|jsonlines|eval|traj)$/;
const LOG_NAME = /\.(log|txt|out|ya?ml|csv|tsv|json\w*\.\w+)$/;
/** `ArchiveFile.name` leaves out one `.gz`, so a name that still ends in it was gzipped twice. */
const PACKED_NAME = /\.(gz|xz|lzma|lz4?|bz2|zstd?|br|z|zip|7z|rar|tar|t[gxb]z2?|tzst|parquet|arrow)$/;
/** How xz, bzip2, zstd and tar begin, as decoded text, in which a byte that is not UTF-8 takes three places. */
const PACKED_START = /^(.{3}7zXZ\0|BZh\d1AY&SY|\(.{3}\/\udfff|.{257}ustar[\0 ])/s;

/** Members that only runs have. `~` stands for quotes and space, which JSON, CSV and YAML each write their own way. */
const SIGN_OF_CALLS = new RegExp(
  [
    String.raw`["\s](tool_?calls|function_?call|tool_?use|traj|inference_log|resource_?spans)~:~[[{-]`,
    String.raw`["\s](type|part_kind)~:~(tool[-_]?(use|call)|function_call)\b`,
    '"role~:~(assistant|tool)~[,}]',
    String.raw`"calls~:~\[~\{`,
    '"method~:~tools/call',
    String.raw`"samerun~:~\d+~,~type~:~run\b`,
  ]
    .join("|")
    .replaceAll("~", String.raw`[\\"\s]{0,100}`),
  "i",
);

const objectText = z.string().refine((text) => isJsonObject(tryParseJson(text)), "expected a JSON object's text");
const problemItem = z.union([z.object({ unreadable: z.string() }), z.object({ warning: z.string() })]);
/** Fields that a reader may set, and whose values nothing here checks. */
const alsoAllowed = (...names: (keyof Trace | keyof Step)[]) =>
  Object.fromEntries(names.map((name) => [name, z.unknown().optional()]));

const traceOutline = z.strictObject({
  ...alsoAllowed("archive", "environment", "release", "assumptions", "answers", "stepsUnknown", "gapAfter"),
  ...alsoAllowed("incomplete", "apps", "restricted", "synthetic", "annotations"),
  id: z.string().min(1),
  source: z.string(),
  family: z.string(),
  ...runLine.pick({ model: true, taskId: true, conversation: true, tools: true }).shape,
  task: objectText,
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  steps: z.array(
    z.strictObject({
      ...alsoAllowed("turn", "skip", "noEffect", "doubt", "timedOut", "exitCode", "requests", "answers", "loggedAt"),
      action: z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("call"), tool: z.string(), arguments: objectText }),
        z.object({ kind: z.literal("cell"), code: z.string() }),
      ]),
      output: z.union(
        [z.strictObject({ text: z.string(), isError: z.boolean().optional() }), z.object({ unknown: z.string() })],
        "expected { text } or { unknown }",
      ),
    }),
  ),
  archived: endLine
    .omit({ type: true, steps: true, incomplete: true, stepsUnknown: true, gapAfter: true, apps: true })
    .extend({ states: z.array(z.looseObject({})).optional() }),
});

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

/** Whether a file shows tool calls: anywhere in JSON, or near the start of other text that may be a log. */
async function showsCalls(file: ArchiveFile): Promise<boolean> {
  const head = await file.head();
  if (!file.name.endsWith(".json") && (await file.first()) === undefined) {
    return LOG_NAME.test(file.name) && SIGN_OF_CALLS.test(head);
  }
  let overlap = "";
  for await (const chunk of textChunks(file.path)) {
    if (SIGN_OF_CALLS.test(overlap + chunk)) return true;
    overlap = chunk.slice(-1000);
  }
  return false;
}

/** Why a file that no format knows must be reported. If it were only skipped, a gate could pass without its runs. */
async function whyUnreadable(file: ArchiveFile, named: boolean): Promise<string | undefined> {
  const looksLikeOne = named || ARCHIVE_NAME.test(file.name);
  const broken = looksLikeOne || file.name.endsWith(".json") ? await whyBroken(file) : undefined;
  if (broken) return broken;
  if (await showsCalls(file)) {
    return "it seems to hold runs, but its format was not recognised. If they are wrapped in an object, write one a line";
  }
  return looksLikeOne ? "its format was not recognised" : undefined;
}

/** A format's error as the user should read it. An unexpected error names the format, and the line if a plug-in threw it. */
function failureOf(format: Format, method: string, error: unknown): InputError {
  if (isInputError(error)) return new InputError(error.message);
  const fault = formatsOf().includes(format) ? messageOf(error) : describeWithPlace(error);
  return new InputError(`the format "${format.name}" failed on it, in ${method}: ${fault}`);
}

async function formatOf(file: ArchiveFile, named: boolean, { inputFormat, plugins }: ReadOptions) {
  const formats = formatsOf(plugins);
  const forced = inputFormat === undefined ? undefined : formatNamed(inputFormat, formats);
  for (const format of forced ? [forced] : formats) {
    let kind: "archive" | "companion" | undefined;
    try {
      kind = await format.detect(file);
    } catch (error) {
      throw failureOf(format, "detect", error);
    }
    if (kind === "archive") return format;
    if (!kind) continue;
    if (kind !== "companion") {
      const given = `its detect gave ${JSON.stringify(kind)}`;
      throw new InputError(
        `the format "${format.name}" is faulty: ${given}. It must give "archive", "companion" or nothing`,
      );
    }
    if (named) throw new InputError(`it only accompanies ${format.description}; name those, or their folder`);
    return undefined;
  }
  if (PACKED_NAME.test(file.name) || PACKED_START.test(await file.head())) {
    throw new InputError("it is packed, and may hold runs, but only gzip is read. Unpack it, or move it away");
  }
  if (forced && (named || ARCHIVE_NAME.test(file.name) || file.name.endsWith(".json"))) return forced;
  const problem = await whyUnreadable(file, named);
  if (!problem) return undefined;
  const remedy = `The formats are ${formatNames(formats)}; force one with --input-format NAME, or add one with --plugin`;
  throw new InputError(`${problem}. ${remedy}`);
}

/** A user's plug-in may be plain JavaScript. A field that it misspelled would otherwise never be compared. */
function checked(item: ReadItem, { name }: Format): ReadItem {
  try {
    if (!("trace" in item))
      return validate(problemItem, item, `the format "${name}" gave neither a trace nor a problem`);
    validate(traceOutline, item.trace, `the format "${name}" gave a faulty trace ${item.trace?.id ?? "without an id"}`);
    return item;
  } catch (error) {
    return { unreadable: messageOf(error) };
  }
}

async function* readFile(source: string, named: boolean, options: ReadOptions): AsyncGenerator<ReadItem> {
  const file = new ArchiveFile(source);
  let format: Format | undefined;
  try {
    format = await formatOf(file, named, options);
    if (!format) options.problems.skippedFiles++;
    else if (formatsOf().includes(format)) yield* format.read(file);
    else for await (const item of format.read(file)) yield checked(item, format);
  } catch (error) {
    // Even a reader's own fault costs only this file.
    const { message } = format ? failureOf(format, "read", error) : { message: messageOf(error) };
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

/** Shards that were made in different folders, or on different machines, must still name an evaluation alike. */
const archiveOf = ({ archive }: Trace) => archive !== undefined && { archive: relative(".", archive) || "." };

/** The traces in files and folders, one at a time, with unique ids. A bad file or run costs only itself. */
export async function* readArchives(paths: readonly string[], options: ReadOptions): AsyncGenerator<Trace> {
  const { problems } = options;
  if (options.inputFormat !== undefined) formatNamed(options.inputFormat, formatsOf(options.plugins));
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
      else if ("trace" in item) yield { ...item.trace, ...archiveOf(item.trace), id: uniqueId(item.trace, taken) };
      else if ("warning" in item) problems.warnings.push({ source, message: item.warning });
      else problems.unreadable.push({ source, message: item.unreadable });
    }
  }
}

/** The error for archives in which nothing was found. */
export function noCasesError(paths: readonly string[], options: ReadOptions, unselected = 0) {
  const { problems, inputFormat, plugins } = options;
  const { unreadable, skippedFiles } = problems;
  const lines = unreadable.slice(0, 10).map(({ source, message }) => `\n  ${source}: ${message}`);
  if (unreadable.length > lines.length) lines.push(`\n  and ${unreadable.length - lines.length} more`);
  const remedy =
    inputFormat === undefined
      ? `The formats are ${formatNames(formatsOf(plugins))}. Name a file and its format, with --input-format, or add a format with --plugin.`
      : `In a folder, --input-format takes only JSON files and those that the format detects. Name the others one by one.`;
  let why = `Files that no format recognised: ${skippedFiles}. ${remedy}`;
  if (unreadable.length > 0) why = "Unreadable:";
  if (unselected > 0) why = `Of ${unselected} found, none is selected; check --case and --only.`;
  return new InputError(`no runs in ${paths.join(", ")}. ${why}${lines.join("")}`);
}
