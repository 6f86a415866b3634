import { basename, dirname, resolve } from "node:path";
import type { EnvironmentOptions, EnvironmentSpec } from "../../core/environment/spec.js";
import type { Settings } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { limitOf } from "../../support/input-limits.js";
import { packagePath } from "../../support/package.js";
import { findProgram } from "../../support/programs.js";
import { findInterpreter } from "../python/spec.js";
import { visiblePart } from "../user/project.js";
import { PathMover, parseCommand } from "./command.js";
import { pastLauncher } from "./launchers.js";
import { checkRecordedPath, folderOf, type ServerPlan } from "./plan.js";
import { isFile, isPython, visibleFor } from "./visible-files.js";

/** Words that come before the one that names the server. */
const RUNNER = /^(-.*|node|npx|uvx|python[\d.]*)$/;

function programNamed(name: string, folders: string[]): string {
  // A version manager's shim would not work without the home folder.
  if (name === "node") return process.execPath;
  const candidates = name.includes("/") ? folders.map((folder) => resolve(folder, name)) : [name];
  const found = candidates.map(findProgram).find(Boolean);
  if (!found) throw new InputError(`--mcp: cannot find a program "${name}" to run. Install it, or give its path.`);
  return found;
}

/** Lets a script's `#!/usr/bin/env` line find the interpreter that it would find for the user. */
function searchPath(program: string): string {
  const programs = [program, findProgram("python3") ?? [], process.execPath].flat();
  return [...new Set([...programs.map(dirname), "/usr/local/bin", "/usr/bin", "/bin"])].join(":");
}

export async function mcpSpec(settings: Settings, options: EnvironmentOptions): Promise<EnvironmentSpec> {
  const { assignments, words } = parseCommand(options.mcp ?? "");
  const cwd = options.mcpCwd ?? process.cwd();
  const folder = folderOf(options.mcpFolder, settings);
  const [name = "", ...args] = await pastLauncher(words, cwd, options.progress);
  const found = programNamed(name, folder ? [cwd, folder.start] : [cwd]);
  const python = isPython(found) ? await findInterpreter(found) : undefined;
  const program = python?.executable ?? found;
  const importPaths = python && args.includes("-m") ? [cwd] : [];

  const mover = new PathMover(cwd, folder);
  const launch = {
    words: [program, ...args].map((word) => mover.move(word)),
    variables: {
      PATH: searchPath(program),
      ...(python && { PYTHONUSERBASE: python.userBase }),
      ...(importPaths.length > 0 && { PYTHONPATH: cwd }),
      ...Object.fromEntries(assignments.map(([variable, value]) => [variable, mover.move(value)])),
    },
  };
  const sources = mover.named.filter(
    (path) => isFile(path) && path !== process.execPath && path !== python?.executable,
  );
  const limits = { folder: limitOf("folder") / 2 ** 20, entries: limitOf("entries") };
  const plan: ServerPlan = { ...launch, ...(folder && { folder }), sources, limits };
  const shown = await Promise.all(mover.named.map((path) => visibleFor(path, python?.executable)));
  const readable = [...shown.flat(), ...[...(python?.folders ?? []), ...importPaths].flatMap(visiblePart)];
  if (folder) checkRecordedPath(folder, settings, [packagePath(), ...readable]);
  const host = packagePath("dist/replay/mcp/host.js");
  return {
    name: `MCP server ${basename(words.find((word) => !RUNNER.test(basename(word))) ?? name)}`,
    file: host,
    command: [process.execPath, host, JSON.stringify(plan)],
    readable,
    ...(folder && { workingCopy: folder }),
    needsSandbox: true,
  };
}
