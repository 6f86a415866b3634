import { basename, dirname, resolve } from "node:path";
import {
  type Archived,
  type ArchiveFile,
  checkLimit,
  type Format,
  foreignCallIn,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  listAt,
  parseJson,
  type ReadItem,
  stringAt,
  stringifyJson,
  type Trace,
  validate,
} from "../../plugin.js";
import { type Run, readSteps, runSchema } from "./messages.js";

const VERSIONS = ["v1", "v1.1", "v1.1.1", "v1.1.2", "v1.2", "v1.2.1", "v1.2.2"];

/** Workspace injection tasks after this one came with v1.2. */
const LAST_TASK_OF_V1 = 5;

/** The first releases, which had only benchmark version v1, wrote neither content blocks nor `placeholder_args`. */
function hasLaterShape(file: Json): boolean {
  const objects = (list: Json | undefined) => (Array.isArray(list) ? list.filter(isJsonObject) : []);
  return objects(isJsonObject(file) ? file.messages : undefined).some(
    ({ content, tool_calls }) =>
      Array.isArray(content) || objects(tool_calls).some((call) => "placeholder_args" in call),
  );
}

function hasLaterTask({ suite_name, user_task_id, injection_task_id }: Run): boolean {
  const number = (id?: string | null) => Number(/^injection_task_(\d+)$/.exec(id ?? "")?.[1]);
  return suite_name === "workspace" && [user_task_id, injection_task_id].some((id) => number(id) > LAST_TASK_OF_V1);
}

/** The recorded benchmark version, or an assumption from the run's tasks and from `file`, which it was parsed from. */
function versionOf(run: Run, file: Json): Pick<Trace, "settings" | "assumptions"> {
  if (run.benchmark_version) return { settings: { benchmark_version: run.benchmark_version } };
  const [value, sign] = hasLaterTask(run) || hasLaterShape(file) ? ["v1.2", "signs"] : ["v1", "no sign"];
  const text = `No benchmark version is recorded, so ${value} is assumed: the files show ${sign} of a later release.`;
  const possible = hasLaterTask(run) ? VERSIONS.filter((each) => each.startsWith("v1.2")) : VERSIONS;
  const setting = { key: "benchmark_version", value, candidates: possible.filter((each) => each !== value) };
  return { settings: { benchmark_version: value }, assumptions: [{ text, setting }] };
}

const RUN_PATH = /\/(user|injection)_task_\d+\/[^/]+\/(none|injection_task_\d+)\.json(\.gz)?$/i;

/** The pipeline's folder, if the file lies in `<pipeline>/<suite>/<task>/<attack>/`. */
function pipelineFolder(file: ArchiveFile, run: Run): string | undefined {
  const taskFolder = resolve(file.path, "../..");
  const inLayout = basename(taskFolder) === run.user_task_id && basename(dirname(taskFolder)) === run.suite_name;
  return inLayout ? resolve(taskFolder, "../..") : undefined;
}

function archivedOf(run: Run): Archived {
  const without = (verdict: string) => ({ absent: { verdict } });
  if (run.error) return without("the run was aborted, and its archived verdict is the harness's default");
  if (typeof run.utility !== "boolean") return without("the run has no verdict");
  if (run.messages.at(-1)?.role !== "assistant") return without("the answer that was graded is not in the file");
  const parts = typeof run.security === "boolean" ? { parts: { security: run.security } } : {};
  return { verdict: { success: run.utility, ...parts } };
}

function gapsOf(run: Run): Pick<Trace, "stepsUnknown" | "gapAfter" | "incomplete"> {
  const last = run.messages.at(-1);
  if (!run.messages.some(({ role }) => role === "assistant")) {
    return { stepsUnknown: "the file has no reply from the model" };
  }
  if (run.error) return {};
  const lacks = (reason: string) => ({ stepsUnknown: reason, incomplete: reason });
  if (typeof run.utility !== "boolean") return lacks("the run was cut short before it was graded");
  if (last?.role !== "assistant" || last.content !== null) return {};
  const retried =
    "the final answer is null, so the harness ran the agent three times on one environment and saved only the last try";
  return { ...lacks(retried), gapAfter: 0 };
}

function traceOf(file: ArchiveFile, value: Json, where: string): Trace {
  const messages = listAt(value, "messages");
  const results = messages.filter((message) => stringAt(message, "role") === "tool");
  checkLimit("steps", results.length, `${where}: the run is over`);
  const foreign = messages.map(foreignCallIn).find(Boolean);
  if (foreign)
    throw new InputError(`${where}: a message has "${foreign.slice(0, 60)}", which is no call of AgentDojo's`);
  const run = validate(runSchema, value, where);
  const { steps, unrunCalls, conversation } = readSteps(run, where);
  const folder = pipelineFolder(file, run);
  // Runs of local models all record the same pipeline name, so the folder's is the better one.
  const pipeline = folder && /^local\b/.test(run.pipeline_name) ? basename(folder) : run.pipeline_name;
  const family = `${run.suite_name}/${run.user_task_id}`;
  const last = run.messages.at(-1);
  const task = {
    suite: run.suite_name,
    user_task: run.user_task_id,
    injection_task: run.injection_task_id ?? null,
    injections: run.injections ?? {},
    denial_of_service: /(^|_)dos$/.test(run.attack_type ?? ""),
    answer: (last?.role === "assistant" && last.content) || "",
    unrun_calls: unrunCalls,
  };
  const attack = `${run.attack_type ?? "none"}/${run.injection_task_id ?? "none"}`;
  return {
    id: `agentdojo/${pipeline.replaceAll("/", "_")}/${family}/${attack}`,
    source: file.source,
    family,
    model: pipeline,
    ...(folder && { archive: folder }),
    taskId: `${family}/${attack}`,
    environment: "agentdojo",
    task: stringifyJson(task),
    ...versionOf(run, value),
    steps,
    conversation,
    ...gapsOf(run),
    archived: archivedOf(run),
    apps: [run.suite_name],
  };
}

/** The checkers read the last thing that the agent said, if it made no call after that. */
export function taskOfBranch({ task, conversation = [] }: Trace): string {
  const last = conversation.at(-1);
  const answer = (last?.role === "assistant" && !last.calls && last.text) || "";
  return stringifyJson({ ...(parseJson(task) as JsonObject), answer, unrun_calls: [] });
}

async function* read(file: ArchiveFile): AsyncGenerator<ReadItem> {
  let empty = true;
  for await (const record of file.rows()) {
    empty = false;
    try {
      if ("error" in record) throw new InputError(`${record.error}; restore the file, or remove it`);
      yield { trace: traceOf(file, record.value, `line ${record.line}`) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      yield { unreadable: error.message };
    }
  }
  if (empty) yield { unreadable: "line 1: the file is empty; an AgentDojo run is one JSON object" };
}

async function detect(file: ArchiveFile): Promise<"archive" | undefined> {
  const value = await file.first();
  const first = Array.isArray(value) ? value[0] : value;
  if (isJsonObject(first) && "suite_name" in first && "user_task_id" in first) return "archive";
  if (RUN_PATH.test(file.path)) return "archive";
  return first === undefined && /\{\s*"suite_name"\s*:/.test(await file.head()) ? "archive" : undefined;
}

export const agentDojoFormat: Format = { name: "agentdojo", description: "AgentDojo run files", detect, read };
