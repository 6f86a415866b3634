// Tool files written as users write them, their logs, and edits to them. README.md describes the corpus.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join, parse as parsePath } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

const here = dirname(fileURLToPath(import.meta.url));

/** An interpreter that has the packages of requirements.txt. */
export const python = process.env.SAMERUN_ORDINARY_PYTHON ?? "python3";

type Call = Record<string, Record<string, unknown>>;

/** One entry of scripts.yaml. */
export interface Script {
  ids: string;
  calls: Call[];
  more: Call[];
  /** The zone that the logs were made in, where it is not UTC. The logs do not declare it. */
  timezone?: string;
  /** Whether each message has a `timestamp`. */
  timestamps?: boolean;
  /** The mean pause between calls. */
  pauseMs?: number;
}

export interface ToolFile {
  name: string;
  path: string;
  language: "python" | "javascript";
  /** Whether the file needs a package of requirements.txt. */
  needsPythonPackages: boolean;
  /** The path of its committed log, which holds run-1, run-2 and run-3. */
  log: string;
  script: Script;
}

export interface Edit {
  file: string;
  name: string;
  /** `wrong`: the logs contradict it. `gate-only`: it is wrong, but could have given the logs. */
  group: "wrong" | "gate-only" | "harmless";
  kind: string;
  find: string;
  replacement: string;
  /** The runs of the committed log that the edited code cannot give, whatever it draws and whenever it runs. */
  contradictedBy: string[];
}

const scripts: Record<string, Script> = parse(readFileSync(join(here, "scripts.yaml"), "utf8"));

export const files: ToolFile[] = Object.entries(scripts).map(([name, script]) => {
  const path = join(here, "tools", name);
  return {
    name,
    path,
    language: name.endsWith(".py") ? "python" : "javascript",
    needsPythonPackages: /^(from|import) (faker|numpy|pydantic|sqlalchemy|ulid|uuid6)\b/m.test(
      readFileSync(path, "utf8"),
    ),
    log: join(here, "logs", `${parsePath(name).name}.jsonl`),
    script,
  };
});

export const logs: string[] = files.map((file) => file.log);

export const edits: Edit[] = files.flatMap((file) => {
  const path = join(here, "edits", `${parsePath(file.name).name}.yaml`);
  const listed: Omit<Edit, "file">[] = parse(readFileSync(path, "utf8"));
  return listed.map((edit) => ({ ...edit, file: file.name, contradictedBy: edit.contradictedBy ?? [] }));
});

/** Returns the source of the edit's file, with the edit made. */
export function applyEdit(edit: Edit): string {
  const parts = readFileSync(join(here, "tools", edit.file), "utf8").split(edit.find);
  if (parts.length !== 2) {
    throw new Error(`${edit.file}: the text that "${edit.name}" replaces occurs ${parts.length - 1} times, not once.`);
  }
  return parts.join(edit.replacement);
}

/** Writes the edited file into a folder, as a project that finds this repository's npm packages. Returns its path. */
export function writeEdited(edit: Edit, folder: string): string {
  mkdirSync(folder, { recursive: true });
  const modules = join(folder, "node_modules");
  if (!edit.file.endsWith(".py") && !existsSync(modules)) {
    writeFileSync(join(folder, "package.json"), '{ "type": "module" }\n');
    symlinkSync(join(here, "..", "..", "node_modules"), modules);
  }
  const path = join(folder, edit.file);
  writeFileSync(path, applyEdit(edit));
  return path;
}
