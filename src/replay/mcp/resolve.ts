import { basename, dirname, resolve } from "node:path";
import type { EnvironmentOptions, EnvironmentSpec } from "../../core/environment/spec.js";
import type { Settings } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { limitOf } from "../../support/input-limits.js";
import { packagePath } from "../../support/package.js";
import { findProgram } from "../../support/programs.js";
import { findInterpreter } from "../python/spec.js";
import { visiblePart } from "../user/project.js";
import { checkedAddress, isAddress, PORT } from "./address.js";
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

function hostFor(server: Omit<ServerPlan, "limits">): Pick<EnvironmentSpec, "file" | "command" | "needsSandbox"> {
  const plan: ServerPlan = { ...server, limits: { folder: limitOf("folder") / 2 ** 20, entries: limitOf("entries") } };
  const host = packagePath("dist/replay/mcp/host.js");
  return { file: host, command: [process.execPath, host, JSON.stringify(plan)], needsSandbox: true };
}

function runningServer({ mcp = "", mcpUrl, mcpFolder }: EnvironmentOptions): EnvironmentSpec {
  if ((mcpUrl ?? mcpFolder) !== undefined) {
    throw new InputError(
      "--mcp-url and --mcp-folder are for a server that samerun starts. Give --mcp its command, or leave them out.",
    );
  }
  const url = checkedAddress("--mcp", mcp, false);
  return {
    name: `MCP server ${new URL(url).host}`,
    ...hostFor({ words: [], variables: {}, sources: [], url }),
    readable: [],
  };
}

function addressOfStarted({ mcp = "", mcpUrl }: EnvironmentOptions): { url?: string } {
  if (mcp.includes(PORT) !== (mcpUrl ?? "").includes(PORT)) {
    throw new InputError(
      `${PORT} must be in both --mcp and --mcp-url, as in --mcp-url "http://127.0.0.1:${PORT}/mcp".`,
    );
  }
  return mcpUrl === undefined ? {} : { url: checkedAddress("--mcp-url", mcpUrl, true) };
}

export async function mcpSpec(settings: Settings, options: EnvironmentOptions): Promise<EnvironmentSpec> {
  if (isAddress(options.mcp ?? "")) return runningServer(options);
  const address = addressOfStarted(options);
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
  const shown = await Promise.all(mover.named.map((path) => visibleFor(path, python?.executable)));
  const readable = [...shown.flat(), ...[...(python?.folders ?? []), ...importPaths].flatMap(visiblePart)];
  if (folder) checkRecordedPath(folder, settings, [packagePath(), ...readable]);
  return {
    name: `MCP server ${basename(words.find((word) => !RUNNER.test(basename(word))) ?? name)}`,
    ...hostFor({ ...launch, ...address, ...(folder && { folder }), sources }),
    readable,
    ...(folder && { workingCopy: folder }),
  };
}
