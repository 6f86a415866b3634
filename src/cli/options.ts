/** Options that mean the same wherever they apply. Nothing heavy may be imported here. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { Settings } from "../core/trace/trace.js";
import { setLimit } from "../support/input-limits.js";

export function positiveInteger(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number, 1 or more.");
}

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) < 2e6) return Number(text);
  throw new InvalidArgumentError("It must be a number of seconds, above 0.");
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

export function commaList(text: string, earlier: string[] = []): string[] {
  const items = text.split(",").map((item) => item.trim());
  if (items.includes("")) throw new InvalidArgumentError("It must be a list such as N,C.");
  return [...earlier, ...items];
}

function setting(text: string, earlier: Settings = {}): Settings {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError("It must be KEY=VALUE.");
  const isNumber = Number.isFinite(Number(value)) && String(Number(value)) === value;
  const typed = value === "true" || value === "false" ? value === "true" : isNumber ? Number(value) : value;
  return { ...earlier, [key]: typed };
}

/** Takes effect as it is parsed. */
export function limit(text: string): string {
  const [name = "", value = ""] = text.split("=");
  const problem = setLimit(name, Number(value));
  if (problem) throw new InvalidArgumentError(`It must be NAME=VALUE, and ${problem}.`);
  return text;
}

export interface SelectionFlags {
  case?: string[];
  only?: "failed";
  sample?: number;
  inputFormat?: string;
}

export function addSelectionOptions(command: Command): Command {
  return command
    .optionsGroup("Choosing cases:")
    .option("--case <glob>", "only cases whose id, or its end, matches (repeatable)", repeated)
    .addOption(new Option("--only <which>", "only runs that the archive says failed").choices(["failed"]))
    .option("--sample <n>", "a seeded sample of this many cases", positiveInteger)
    .option("--input-format <name>", "read the files in this format, in place of detecting it");
}

export interface PluginFlags {
  plugin?: string[];
}

export function addPluginOption(command: Command): Command {
  return command.option(
    "--plugin <spec>",
    "a package or file that adds formats and environments (repeatable)",
    repeated,
  );
}

export interface EnvironmentFlags extends PluginFlags {
  env?: string;
  mcp?: string;
  mcpFolder?: string;
  runtime?: string;
  python?: string;
  set?: Settings;
  config?: string;
}

export function addEnvironmentOptions(command: Command): Command {
  return addPluginOption(command.optionsGroup("The environment:"))
    .option("--env <file>", "your own environment, in Python, JavaScript or TypeScript")
    .addOption(new Option("--mcp <command>", "an MCP server over stdio as the environment").conflicts("env"))
    .option("--mcp-folder <dir>", "the folder that the MCP server starts on; each attempt gets a copy")
    .option("--runtime <spec|dir>", "a release of the benchmark's package, or a checkout")
    .option("--python <path>", "the Python interpreter")
    .option("--set <key=value>", "declare a setting, such as seed=7 (repeatable)", setting)
    .option("--config <file>", "read options and settings by path from this file (default: samerun.json)");
}

export interface ExecutionFlags {
  jobs?: number;
  timeout?: number;
  attemptTimeout?: number;
  grace?: number;
  memory?: number;
  sandbox?: boolean;
  allowNetwork?: boolean;
  passEnv?: string[];
  fresh?: boolean;
}

/** `jobs` says what --jobs counts, or is false for a command that runs one thing. */
export function addIsolationOptions(
  command: Command,
  jobs: string | false = "attempts at once (default: one a core)",
): Command {
  if (jobs) command.option("--jobs <n>", jobs, positiveInteger);
  return command
    .option("--fresh", "a new process for every attempt")
    .option("--no-sandbox", "run without bubblewrap; side effects then reach your files and network")
    .option("--allow-network", "let the environment reach the network, as for a database server")
    .option("--pass-env <name>", "let the environment see this variable (repeatable)", commaList);
}

export function addExecutionOptions(command: Command, jobs?: string | false): Command {
  command
    .optionsGroup("Caps and isolation:")
    .option("--timeout <s>", "the cap for a step (default: 60)", seconds)
    .option("--attempt-timeout <s>", "the cap for an attempt (default: 120)", seconds)
    .option("--grace <s>", "between asking an attempt to stop and killing it (default: 5)", seconds)
    .option("--memory <mib>", "the cap on an attempt's memory (default: 4096)", positiveInteger);
  return addIsolationOptions(command, jobs);
}

export interface ReplayFlags extends SelectionFlags, EnvironmentFlags, ExecutionFlags {
  repeat?: number;
  stopEarly?: boolean;
  out?: string;
}

/** Everything that a command which replays archives takes, besides its own options. */
export function addReplayOptions(command: Command): Command {
  return addExecutionOptions(addEnvironmentOptions(addSelectionOptions(command)));
}
