/** The baseline as a file: sorted, a fact to a line, and with nothing of the machine or the day that wrote it. */
import { existsSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { readJsonFile } from "../../core/archive/json-records.js";
import { readText } from "../../core/archive/text-stream.js";
import { isJsonObject } from "../../core/trace/json.js";
import { InputError, messageOf } from "../../support/errors.js";
import { compareText, printable } from "../../support/text.js";
import { formatVersion, validate } from "../../support/validate.js";

const KIND = "samerun-check-baseline";
const MERGE_MARKER = /^(?:<{7}|={7}|>{7})(?: |\r?$)/m;
const REWRITE = "Restore it from version control, or delete it and write it again with check --update.";

const facts = z.record(z.string(), z.union([z.string(), z.array(z.string())]));

const entry = z.strictObject({
  id: z.string(),
  /** A hash of the log's calls. */
  calls: z.string(),
  inputs: z.string(),
  /** The constructor's facts come first. */
  steps: z.array(facts),
  end: facts.optional(),
  unfinished: z.string().optional(),
});

const file = z.object({
  runs: z
    .array(entry.refine(({ end, unfinished }) => !end !== (unfinished === undefined), 'it needs "end" or "unfinished"'))
    .min(1, "a baseline without runs would pass anything")
    .refine((runs) => new Set(runs.map(({ id }) => id)).size === runs.length, "an id occurs twice"),
});

export type Entry = z.output<typeof entry>;

export const damaged = (problem: string) => new InputError(`the baseline is damaged: ${problem}. ${REWRITE}`);

async function contentOf(path: string) {
  try {
    return await readJsonFile(path);
  } catch (error) {
    const text = await readText(path).catch(() => "");
    const marker = MERGE_MARKER.exec(text);
    if (!marker) throw damaged(messageOf(error));
    const line = text.slice(0, marker.index).split("\n").length;
    throw new InputError(
      `the baseline ${path} has a merge conflict marker at line ${line}. ` +
        "Take either side's file, run check to see what the merge changes, and then check --update.",
    );
  }
}

/** The baseline's runs by id, or undefined if there is no such file. */
export async function readBaselineFile(path: string): Promise<Map<string, Entry> | undefined> {
  if (!existsSync(path)) return undefined;
  const content = await contentOf(path);
  if (!isJsonObject(content) || content.kind !== KIND) {
    throw new InputError(`${path} is not a baseline of samerun check. Name another file with --baseline.`);
  }
  validate(z.object({ version: formatVersion(1) }), content, `the baseline ${path}`);
  try {
    return new Map(validate(file, content, path).runs.map((run) => [run.id, run]));
  } catch (error) {
    throw damaged(messageOf(error));
  }
}

/** The file is replaced in one move, so that it is whole however the command ends. */
export function writeBaselineFile(path: string, entries: Iterable<Entry>): void {
  const runs = [...entries].sort((one, other) => compareText(one.id, other.id));
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = join(dirname(target), `.${basename(target)}.${process.pid}.draft`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, `${printable(JSON.stringify({ kind: KIND, version: 1, runs }, undefined, 2))}\n`, {
      flush: true,
    });
    renameSync(draft, target);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new InputError(`cannot write the baseline ${path}: ${messageOf(error)}. Name another file with --baseline.`);
  }
}
