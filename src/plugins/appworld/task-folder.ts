/** Where things lie in an experiment's output folder. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type ArchiveFile, InputError } from "../../plugin.js";

export const INTERACTION_LOG = "logs/environment_io.md";
export const REQUEST_LOG = "logs/api_calls.jsonl";

/** The first of these that a task's folder has stands for the run, so that one without its log is still counted. */
const ANCHORS = [INTERACTION_LOG, REQUEST_LOG, "dbs/model_hashes.json", "version/code.txt"];

/** A scenario, an underscore and a number. */
export const TASK_ID = /^([A-Za-z0-9][\w-]*)_\d+$/;

/** A file's content, or why there is none. */
export type Part<T> = { value: T; absent?: undefined } | { value?: undefined; absent: string };

function existing(path: string): string | undefined {
  return [path, `${path}.gz`].find((each) => existsSync(each));
}

function anchorIn(folder: string): string | undefined {
  if (!TASK_ID.test(basename(folder))) return undefined;
  return ANCHORS.map((anchor) => existing(join(folder, anchor))).find(Boolean);
}

export function isExperiment(folder: string): boolean {
  const tasks = join(folder, "tasks");
  if (!statSync(tasks, { throwIfNoEntry: false })?.isDirectory()) return false;
  return readdirSync(tasks).some((name) => anchorIn(join(tasks, name)));
}

export class TaskFolder {
  readonly id: string;
  /** The experiment's folder, unless the task's was taken out of it. */
  readonly experiment?: string;

  private constructor(
    private readonly path: string,
    private readonly file: ArchiveFile,
  ) {
    this.id = basename(path);
    if (basename(dirname(path)) === "tasks") this.experiment = dirname(dirname(path));
  }

  /** The folder of a task's outputs that `file` lies in. */
  static around(file: ArchiveFile): TaskFolder | undefined {
    const parent = dirname(file.path);
    const path = [dirname(parent), dirname(dirname(parent))].find(anchorIn);
    return path === undefined ? undefined : new TaskFolder(path, file);
  }

  get anchor(): string | undefined {
    return anchorIn(this.path);
  }

  /** Reads one of its files, which then counts as an input of the audit. */
  async read<T>(name: string, reader: (file: ArchiveFile) => Promise<T>): Promise<Part<T>> {
    const path = existing(join(this.path, name));
    if (!path) return { absent: `${name} is missing` };
    try {
      return { value: await reader(path === this.file.path ? this.file : this.file.companion(path)) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { absent: `${name}: ${error.message}` };
    }
  }
}
