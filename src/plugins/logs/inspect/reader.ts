import {
  type Archived,
  type ArchiveFile,
  type Format,
  InputError,
  isJsonObject,
  type Json,
  keysOf,
  listAt,
  memberOf,
  parseJson,
  type ReadItem,
  scalarText,
  stringAt,
  stringifyJson,
} from "../../../plugin.js";
import { orUnreadable, RunBuilder } from "../runs.js";
import { stepsOfSample } from "./sample-steps.js";
import type { Zip } from "./zip.js";

/** Partial credit, other numbers and free text are neither a pass nor a failure. */
function passed(value: Json | undefined): boolean | undefined {
  if (typeof value === "boolean") return value;
  const text = scalarText(value);
  if (/^(C|yes|true|1(\.0*)?)$/i.test(text)) return true;
  return /^(I|N|no|false|0(\.0*)?)$/i.test(text) ? false : undefined;
}

/** A sample succeeded if every score is a pass. Where there are several, each is also a test. */
function verdictOfScores(scores: Json | undefined): Archived {
  if (!isJsonObject(scores)) return {};
  const values = keysOf(scores).flatMap((scorer) => {
    const value = memberOf(scores, scorer, "value");
    if (!isJsonObject(value)) return [{ name: scorer, value }];
    return keysOf(value).map((key) => ({ name: `${scorer}.${key}`, value: value[key] }));
  });
  const unclear = values.find(({ value }) => passed(value) === undefined);
  if (unclear) return { absent: { verdict: `the score "${unclear.name}" is neither a pass nor a failure` } };
  const tests = values.map(({ name, value }) => ({ name, passed: passed(value) === true }));
  if (tests.length === 0) return {};
  return { verdict: { success: tests.every((test) => test.passed), ...(tests.length > 1 && { tests }) } };
}

const WHOLE_SAMPLE = /^samples\/.*_epoch_\d+\.json$/;
const CHUNKED_SAMPLE = /^samples\/.*_epoch_\d+\/sample\.json$/;
const NO_SAMPLES = "the log holds no samples; run the evaluation again without --no-log-samples";

function traceOfSample(sample: Json, header: Json | undefined, builder: RunBuilder): ReadItem {
  const id = scalarText(memberOf(sample, "id"));
  if (!isJsonObject(sample) || !id) throw new InputError('expected a sample, which has an "id"');
  const { input = null, target = null, metadata = {}, scores } = sample;
  const family = stringAt(header, "eval", "task");
  const paired = stepsOfSample(sample, builder);
  // Inspect writes a result with `str`. Of the values that its tools may return, only these two differ from JSON.
  const hasBoolean = paired.steps.some(({ output }) => "text" in output && /^(True|False)$/.test(output.text));
  return builder.trace({
    id: `epoch-${scalarText(sample.epoch) || 1}/${id}`,
    ...(family && { family }),
    task: stringifyJson({ id: sample.id ?? id, input, target, metadata }),
    archived: verdictOfScores(scores),
    ...(scores && { annotations: stringifyJson({ scores }) }),
    ...(hasBoolean && { settings: { python_booleans: true } }),
    ...paired,
  });
}

function* unfinished(header: Json | undefined): Generator<ReadItem> {
  const status = stringAt(header, "status") ?? "started";
  if (status !== "success") yield { warning: `the evaluation's status is "${status}", so samples may be missing` };
}

async function* readJsonLog(file: ArchiveFile, builder: RunBuilder): AsyncGenerator<ReadItem> {
  for await (const record of file.rows()) {
    if ("error" in record) {
      yield { unreadable: record.error };
      continue;
    }
    const samples = listAt(record.value, "samples");
    if (samples.length === 0) yield { unreadable: NO_SAMPLES };
    for (const [index, sample] of samples.entries()) {
      yield* orUnreadable(`samples[${index}]`, () => traceOfSample(sample, record.value, builder));
    }
    yield* unfinished(record.value);
  }
}

async function readMember(zip: Zip, name: string): Promise<{ value?: Json; error?: string }> {
  try {
    const text = await zip.text(name);
    return text === undefined ? {} : { value: parseJson(text) };
  } catch (error) {
    if (error instanceof InputError || error instanceof SyntaxError) return { error: `${name}: ${error.message}` };
    throw error;
  }
}

async function* readZipLog(file: ArchiveFile, builder: RunBuilder): AsyncGenerator<ReadItem> {
  const zip = await (await import("./zip.js")).Zip.open(file.path);
  try {
    const header = (await readMember(zip, "header.json")).value ?? (await readMember(zip, "_journal/start.json")).value;
    const chunked = zip.names.filter((name) => CHUNKED_SAMPLE.test(name));
    const whole = zip.names.filter((name) => WHOLE_SAMPLE.test(name));
    if (chunked.length + whole.length === 0) yield { unreadable: NO_SAMPLES };
    for (const name of chunked) {
      yield { unreadable: `${name}: Inspect's chunked sample layout is not read; give the log that it was made from` };
    }
    for (const name of whole) {
      const { value = null, error } = await readMember(zip, name);
      if (error) yield { unreadable: error };
      else yield* orUnreadable(name, () => traceOfSample(value, header, builder));
    }
    yield* unfinished(header);
  } finally {
    zip.close();
  }
}

async function isZipLog(file: ArchiveFile): Promise<boolean> {
  const head = await file.head();
  if (!head.startsWith("PK\x03\x04")) return file.name.endsWith(".eval") && !/^\s*[[{]/.test(head);
  return file.name.endsWith(".eval") || /_journal\/start\.json|_epoch_\d+|header\.json/.test(head);
}

async function isJsonLog(file: ArchiveFile): Promise<boolean> {
  const first = await file.first();
  if (first !== undefined) return stringAt(Array.isArray(first) ? first[0] : first, "eval", "task") !== undefined;
  return /^\s*\{\s*"version"\s*:\s*\d+\s*,\s*"status"\s*:\s*"\w+"\s*,\s*"eval"/.test(await file.head());
}

export const inspectFormat: Format = {
  name: "inspect",
  description: "Inspect AI logs, .eval or .json",
  detect: async (file) => ((await isZipLog(file)) || (await isJsonLog(file)) ? "archive" : undefined),
  async *read(file) {
    const builder = new RunBuilder(file);
    const isJson = /^\s*[[{]/.test(await file.head());
    yield* isJson ? readJsonLog(file, builder) : readZipLog(file, builder);
    yield* builder.warnings();
  },
};
