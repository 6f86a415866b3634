import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  type Archived,
  type ArchiveFile,
  type Assumption,
  type Format,
  InputError,
  isJsonObject,
  type Json,
  type ReadItem,
  type Step,
  type Trace,
  tryParseJson,
  type Verdict,
} from "../../plugin.js";
import { type Interaction, parseInteractionLog } from "./interaction-log.js";
import { INTERACTION_LOG, isExperiment, type Part, REQUEST_LOG, TASK_ID, TaskFolder } from "./task-folder.js";
import { readVerdict } from "./verdicts.js";

const EVERY_TASK_USES = ["admin", "api_docs", "supervisor"];
const APPS = ["amazon", "file_system", "gmail", "phone", "simple_note", "splitwise", "spotify", "todoist", "venmo"];

export const DEFAULT_SEED = 123;
export const DEFAULT_CELL_TIMEOUT = 60;

const ASSUMPTIONS: Assumption[] = [
  {
    text: `AppWorld does not archive its seed; assumed seed=${DEFAULT_SEED}, as its official agents set it`,
    setting: { key: "seed", value: DEFAULT_SEED },
  },
  {
    text: `AppWorld does not archive its cell timeout; assumed timeout_seconds=${DEFAULT_CELL_TIMEOUT}`,
    setting: { key: "timeout_seconds", value: DEFAULT_CELL_TIMEOUT },
  },
];

/** The seconds after which AppWorld stopped a cell, if its output says that it did. */
export function timeoutIn(output: string): number | undefined {
  if (!output.startsWith("Execution failed. Traceback:\n")) return undefined;
  const seconds = /xecution timed out after (\d+) seconds\.$/.exec(output)?.[1];
  return seconds === undefined ? undefined : Number(seconds);
}

function stepOf({ code, output }: Interaction): Step {
  const step: Step = { action: { kind: "cell", code }, output: { text: output } };
  return timeoutIn(output) === undefined ? step : { ...step, timedOut: true };
}

/** Each line exactly as it was written. Line endings and blank lines are the platform's or an editor's. */
async function jsonLines(file: ArchiveFile, isWhole: (value: Json | undefined) => boolean): Promise<string[]> {
  const lines = (await file.text()).split(/\r?\n/);
  const broken = lines.findIndex((line) => line.trim() && !isWhole(tryParseJson(line)));
  if (broken >= 0) throw new InputError(`line ${broken + 1} is not one whole JSON record`);
  return lines.filter((line) => line.trim());
}

/** The streams that can be read, and why there are not more. */
async function readStreams(folder: TaskFolder): Promise<{ deltas: Record<string, string>; absent?: string }> {
  const deltas: Record<string, string> = {};
  const problems: string[] = [];
  for (const database of [...EVERY_TASK_USES, ...APPS]) {
    const lines = await folder.read(`dbs/${database}.jsonl`, (file) => jsonLines(file, Array.isArray));
    if (lines.value) deltas[database] = lines.value.map((line) => `${line}\n`).join("");
    else problems.push(lines.absent);
  }
  return { deltas, absent: Object.keys(deltas).length ? problems.join("; ") || undefined : "dbs/ has no streams" };
}

async function readVersion(folder: TaskFolder, name: string): Promise<string | undefined> {
  const { value } = await folder.read(`version/${name}.txt`, (file) => file.text());
  // A commit may follow, after a colon.
  return value?.split(":")[0]?.trim() || undefined;
}

async function readArchived(folder: TaskFolder, verdict: Part<Verdict>): Promise<Archived> {
  const requests = await folder.read(REQUEST_LOG, (log) => jsonLines(log, isJsonObject));
  const streams = await readStreams(folder);
  return {
    requests: requests.value,
    deltas: streams.deltas,
    verdict: verdict.value,
    absent: { requests: requests.absent, delta: streams.absent, state: streams.absent, verdict: verdict.absent },
  };
}

async function readRun(folder: TaskFolder, file: ArchiveFile, warn: (text: string) => void): Promise<Trace> {
  const text = await folder.read(INTERACTION_LOG, (each) => each.text());
  const log = text.value === undefined ? undefined : parseInteractionLog(text.value);
  const archived = await readArchived(folder, await readVerdict(folder, file, warn));
  const urls = new Set(archived.requests?.map((request) => /"url": *"\/(\w+)/.exec(request)?.[1]));
  return {
    id: ["appworld", folder.experiment && basename(folder.experiment), folder.id].filter(Boolean).join("/"),
    source: file.source,
    family: TASK_ID.exec(folder.id)?.[1] ?? folder.id,
    environment: "appworld",
    release: await readVersion(folder, "code"),
    task: JSON.stringify({ id: folder.id, data_version: await readVersion(folder, "data") }),
    settings: {},
    assumptions: ASSUMPTIONS,
    steps: log?.interactions.map(stepOf) ?? [],
    stepsUnknown: text.absent ?? (log?.problem && `${INTERACTION_LOG}: ${log.problem}`),
    archived,
    apps: APPS.filter((app) => urls.has(app)),
    restricted: true,
  };
}

/** An experiment's evaluations and metadata, or a part of the data folder that lies beside the experiments. */
function belongsToAppWorld({ path, name }: ArchiveFile): boolean {
  const folder = dirname(path);
  if (basename(folder) === "evaluations") return isExperiment(dirname(folder));
  if (name === "metadata.json" && isExperiment(folder)) return true;
  const data = /^(.*\/data)\//.exec(path)?.[1];
  return data !== undefined && existsSync(join(data, "base_dbs"));
}

/** The output folders of AppWorld experiments. */
export const appWorldFormat: Format = {
  name: "appworld",
  description: "AppWorld experiment outputs",

  async detect(file) {
    const folder = TaskFolder.around(file);
    if (folder) return folder.anchor === file.path ? "archive" : "companion";
    if (file.name === basename(INTERACTION_LOG)) return "archive";
    return belongsToAppWorld(file) ? "companion" : undefined;
  },

  async *read(file): AsyncGenerator<ReadItem> {
    const folder = TaskFolder.around(file);
    if (!folder) {
      throw new InputError(
        `only its folder says which task an AppWorld log is of; put it at TASK_ID/${INTERACTION_LOG}`,
      );
    }
    const warnings: ReadItem[] = [];
    yield { trace: await readRun(folder, file, (warning) => warnings.push({ warning })) };
    yield* warnings;
  },
};
