import { z } from "zod";
import {
  type ArchiveFile,
  type Assumption,
  type Format,
  InputError,
  isJsonObject,
  type Json,
  type ReadItem,
  schemas,
  stringifyJson,
  type Trace,
  validate,
} from "../../plugin.js";
import { type InferenceLog, readInferenceLog } from "./inference-log.js";
import { modelOf } from "./layout.js";
import { readScores } from "./scores.js";

const CASE_ID = /^multi_turn_[a-z_]+_\d+$/;
const LATEST_RELEASE = "v4";

const rowSchema = z.object({
  id: z.string().regex(CASE_ID, "expected the id of a multi-turn case, such as multi_turn_base_5"),
  result: schemas.json,
  inference_log: z.union([z.array(schemas.json), z.literal("")]).nullish(),
});

type Row = z.output<typeof rowSchema>;

const STANDARD_DECODING: Assumption = {
  text: "With no inference log, the verdict is graded on calls decoded again from the replies: by the model's handler if the release has one, else as standard function calls.",
};

function isByTurn(result: Json): result is Json[][] {
  return Array.isArray(result) && result.every((turn) => Array.isArray(turn));
}

/** Replies are lists of `{name: arguments}`, or text for the user. */
function hasStandardShape(turns: Json[][]): boolean {
  const calls = turns.flat(2).filter((part) => typeof part !== "string" && part !== null);
  return calls.length > 0 && calls.every((call) => isJsonObject(call) && Object.keys(call).length === 1);
}

/** The row's log, or why it has none that shows all of its calls. */
function logOf({ result, inference_log }: Row, where: string): InferenceLog | string {
  if (!inference_log) return typeof result === "string" ? "inference failed, and left no log" : "the row has no log";
  const log = readInferenceLog(inference_log, where);
  if (typeof log === "string" || !isByTurn(result)) return log;
  const isPartial = result.some((turn, index) => turn.length > (log.calls[index]?.length ?? 0));
  return isPartial ? "the log has fewer replies than the row's result" : log;
}

/** The trace of one row, without its verdict. */
function traceOf(file: ArchiveFile, row: Row, where: string): Trace {
  const version = /bfcl_(v[34])_/.exec(file.name)?.[1];
  const release = version ?? LATEST_RELEASE;
  const model = modelOf(file.path);
  const assumptions: Assumption[] = version
    ? []
    : [
        {
          text: `The file's name gives no BFCL version, so it is taken for ${release}; --runtime names another release.`,
        },
      ];
  const { id, result } = row;
  const failedInference = typeof result === "string";
  const task = { id, model: model.name, ...(failedInference || isByTurn(result) ? { replies: result } : {}) };
  const common = {
    id: [`bfcl-${release}`, ...(model.certain ? [model.name] : []), id].join("/"),
    source: file.source,
    family: id.replace(/_\d+$/, ""),
    ...(model.certain && { model: model.name }),
    archive: model.folder,
    taskId: `${release}/${id}`,
    environment: "bfcl",
    release,
    settings: {},
  };
  const log = logOf(row, where);
  if (typeof log === "string") {
    const standard = isByTurn(result) && hasStandardShape(result);
    if (isByTurn(result)) assumptions.push(STANDARD_DECODING);
    const archived = { absent: { decode: log, state: log } };
    return {
      ...common,
      task: stringifyJson({ ...task, standard }),
      assumptions,
      steps: [],
      stepsUnknown: log,
      archived,
    };
  }
  const { steps, states, conversation, calls } = log;
  return {
    ...common,
    task: stringifyJson({ ...task, calls }),
    assumptions,
    steps,
    conversation,
    archived: { decoded: stringifyJson(calls), ...(states.length > 0 ? { states } : {}) },
    apps: Object.keys(states[0]?.tables ?? {}),
  };
}

async function* read(file: ArchiveFile): AsyncGenerator<ReadItem> {
  const traces: { id: string; trace: Trace }[] = [];
  let rows = 0;
  try {
    for await (const record of file.rows()) {
      rows++;
      try {
        if ("error" in record) throw new InputError(`${record.error}; restore the row, or remove it`);
        const where = `line ${record.line}`;
        const row = validate(rowSchema, record.value, where);
        traces.push({ id: row.id, trace: traceOf(file, row, where) });
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        yield { unreadable: error.message };
      }
    }
    if (rows === 0) throw new InputError("line 1: the file is empty; a BFCL result file has one case on each line");
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    yield { unreadable: error.message };
  }
  // Whether an unlisted case passed depends on how many rows there are, so the scores come last.
  const ids = traces.map(({ id }) => id);
  const { verdictOf, warning } = await readScores(file, ids);
  if (warning) yield { warning };
  for (const { id, trace } of traces) {
    const verdict = verdictOf(id);
    if (typeof verdict === "string") trace.archived.absent = { ...trace.archived.absent, verdict };
    else trace.archived.verdict = verdict;
    yield { trace };
  }
}

async function detect(file: ArchiveFile): Promise<"archive" | "companion" | undefined> {
  if (/^bfcl_v\d+_multi_turn_\w+_result\.jsonl?$/.test(file.name)) return "archive";
  if (/^data_(overall|live|non_live|multi_turn|agentic|format_sensitivity)\.csv$/.test(file.name)) return "companion";
  if (/^bfcl_v\d+_\w+_score\.jsonl?$/.test(file.name)) return "companion";
  const value = await file.first();
  const first = Array.isArray(value) ? value[0] : value;
  if (isJsonObject(first)) {
    if (typeof first.id === "string" && CASE_ID.test(first.id) && "result" in first) return "archive";
    if ("correct_count" in first && "total_count" in first) return "companion";
  }
  // The other categories' results, in which nothing was executed that we replay, and the benchmark's own data.
  return /^bfcl_v\d+_\w+\.jsonl?$/.test(file.name) ? "companion" : undefined;
}

export const bfclFormat: Format = { name: "bfcl", description: "BFCL multi-turn result files", detect, read };
