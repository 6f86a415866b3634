/**
 * The one table of options. Flags, samerun.json, the library's options, the stored plan and the command that repeats
 * an audit all derive from it, so a new option is one entry here, and its use.
 */
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { located } from "../support/paths.js";
import type { Settings } from "./trace/trace.js";

/** The kinds of value that an option can take. */
export interface Kinds {
  switch: boolean;
  text: string;
  /** Its flag can be repeated. */
  texts: string[];
  /** Its flag can be repeated, and takes several with commas between them. */
  list: string[];
  count: number;
  seconds: number;
  settings: Settings;
}

export interface OptionEntry {
  /** As `--help` shows it. A switch that starts with `--no-` sets its option to false. */
  flag: string;
  help: string;
  kind: keyof Kinds;
  choices?: readonly string[];
  /** The option that cannot be given with this one. */
  conflicts?: string;
  /** Its key in samerun.json, if that is not its flag in camel case. */
  fileKey?: string;
  /** For a value that can be a path: makes it absolute, given the folder that it is relative to. */
  locate?: (folder: string, text: string) => string;
  /** An audit fixes its selection and environment. This option can be given with an audit's folder all the same. */
  afterAudit?: true;
}

/** By the name that an option has in the library and in a stored plan. */
export type OptionGroup = Record<string, OptionEntry>;

function asPath(folder: string, text: string): string {
  return resolve(folder, text);
}

/** For a value that can also name a package or a program. */
function asPathIfThere(folder: string, text: string): string {
  return existsSync(resolve(folder, text)) ? resolve(folder, text) : text;
}

/** As for `import`, `./name` is a path even where no such file exists. */
function asModule(folder: string, text: string): string {
  return text.startsWith(".") ? asPath(folder, text) : asPathIfThere(folder, text);
}

/** The parts of `FILE:NAME`, in which the name is optional. */
export function fileAndName(text: string): { file: string; name?: string } {
  const [, file = text, name] = /^(.+):([\p{ID_Continue}$.]+)$/su.exec(text) ?? [];
  return { file, name };
}

export const OPTIONS = {
  audit: {
    /** Where the evidence and reports go. Default `audit`. */
    out: {
      flag: "--out <dir>",
      help: "where the evidence and reports go (default: audit)",
      kind: "text",
      locate: asPath,
    },
    /** Names or files. By default N and C, and then R for the runs that it may help. */
    controls: {
      flag: "--control <list>",
      help: "how to replay: N seeds once, C before every step, H pins the clock and ids too, U seeds nothing, R recovers ids and times from the log; or a JSON file (default: N,C, then R where it may help)",
      kind: "list",
      locate: located,
    },
    /** Repetitions under each control. Default 2. */
    repeat: { flag: "--repeat <n>", help: "replays of each run under each control (default: 2)", kind: "count" },
    /** Files of your own contracts, to judge by as well as the shipped ones. */
    contracts: {
      flag: "--contract <name|file>",
      help: "what must be the same for a match, such as output or verdict; a file adds your own (repeatable)",
      kind: "list",
      locate: located,
    },
    stopEarly: { flag: "--stop-early", help: "end each replay at its first differing output", kind: "switch" },
    jobs: { flag: "--jobs <n>", help: "replays at once (default: one a core)", kind: "count" },
  },

  /** Which runs are read, and how. Stored as `plan.selection`, which the readers get. */
  selection: {
    /** Globs over ids, as for `--case`. */
    cases: {
      flag: "--case <glob>",
      help: "only runs whose id, or its end, matches (repeatable)",
      kind: "texts",
      afterAudit: true,
    },
    only: {
      flag: "--only <which>",
      help: "only runs that the archive says failed, or passed",
      kind: "text",
      choices: ["failed", "passed"],
      afterAudit: true,
    },
    sample: { flag: "--sample <n>", help: "a seeded sample of this many runs", kind: "count", afterAudit: true },
    sampleTasks: {
      flag: "--sample-tasks <n>",
      help: "a seeded sample of this many tasks, the same for every model",
      kind: "count",
      afterAudit: true,
    },
    inputFormat: {
      flag: "--input-format <name>",
      help: "read the files in this format, in place of detecting it",
      kind: "text",
    },
    /** A JSON object from run ids, or their ends, to tasks. */
    tasks: {
      flag: "--tasks <file>",
      help: "a JSON object from run ids to tasks (default: the log's own metadata)",
      kind: "text",
      locate: asPath,
    },
    /** Globs over the names of tools. */
    fromLog: {
      flag: "--from-log <glob>",
      help: "tools that are not run, and change nothing here (repeatable)",
      kind: "texts",
    },
  },

  /** Stored in `plan.selection` too. */
  declared: {
    /** What `--set` declares. */
    settings: { flag: "--set <key=value>", help: "declare a setting, such as seed=7 (repeatable)", kind: "settings" },
  },

  /** Stored as `plan.environment`, which a provider's `resolve` gets. */
  environment: {
    /** The file of your own environment. */
    env: {
      flag: "--env <file>",
      help: "your tools as a class Environment, in Python, JavaScript or TypeScript",
      kind: "text",
      locate: asPath,
    },
    /** `FILE:NAME` of a framework's tools or agent, or of plain functions. */
    tools: {
      flag: "--tools <file:name>",
      help: "in place of --env: a framework's tools or agent, or plain functions",
      kind: "text",
      locate: asPath,
    },
    /** `FILE:NAME` of a function from a run's task to the context that those tools get. */
    context: {
      flag: "--context <file:name>",
      help: "a function from a run's task to the context or deps that those tools get",
      kind: "text",
      locate: asPath,
    },
    /** An MCP server's command line, or the address of one that runs. */
    mcp: {
      flag: "--mcp <command>",
      help: "an MCP server as the environment: its command, or the URL of one that runs",
      kind: "text",
      conflicts: "env",
    },
    /** Where the server that `mcp` starts will speak Streamable HTTP. */
    mcpUrl: {
      flag: "--mcp-url <url>",
      help: "where the server that --mcp starts will listen, if it speaks HTTP",
      kind: "text",
    },
    /** The folder that the MCP server starts on. */
    mcpFolder: {
      flag: "--mcp-folder <dir>",
      help: "the folder that the MCP server starts on; each replay gets a copy",
      kind: "text",
      locate: asPath,
    },
    /** A HAR file. */
    http: {
      flag: "--http <file.har>",
      help: "answer the tools' HTTP requests from this file, with the network closed",
      kind: "text",
      locate: asPath,
    },
    /** It acts once, before the attempts, and is not stored. */
    recordHttp: {
      flag: "--record-http",
      help: "first write that file from the real servers; needs --allow-network",
      kind: "switch",
    },
    runtime: {
      flag: "--runtime <spec|dir>",
      help: "a release of the benchmark's package, or a checkout",
      kind: "text",
      locate: asPathIfThere,
    },
    python: { flag: "--python <path>", help: "the Python interpreter", kind: "text", locate: asPathIfThere },
    /** The repository of coding runs, or a plain folder. */
    repo: {
      flag: "--repo <dir>",
      help: "the repository of coding runs; each replay gets a copy",
      kind: "text",
      locate: asPath,
    },
    commit: { flag: "--commit <sha>", help: "the commit that coding runs start from", kind: "text" },
    shellTool: { flag: "--shell-tool <name>", help: "replay this tool of any log as shell commands", kind: "text" },
    testCommand: {
      flag: "--test-command <command>",
      help: "run this after a coding run; exit code 0 is a passing verdict",
      kind: "text",
    },
    /** Packages or files that add formats and environments. */
    plugins: {
      flag: "--plugin <spec>",
      help: "a package or file that adds formats and environments (repeatable)",
      kind: "texts",
      fileKey: "plugins",
      locate: asModule,
      afterAudit: true,
    },
  },

  /** Stored as `plan.execution.limits`. The library takes them under `limits`. */
  limits: {
    stepTimeout: { flag: "--timeout <s>", help: "the time limit of one step (default: 60)", kind: "seconds" },
    attemptTimeout: {
      flag: "--attempt-timeout <s>",
      help: "the time limit of one replay (default: 120)",
      kind: "seconds",
    },
    grace: {
      flag: "--grace <s>",
      help: "the time between asking a replay to stop and killing it (default: 5)",
      kind: "seconds",
    },
    memoryMib: { flag: "--memory <mib>", help: "the memory limit of one replay (default: 4096)", kind: "count" },
  },

  /** Stored in `plan.execution`, which the runner gets. */
  isolation: {
    fresh: { flag: "--fresh", help: "a new process for every replay", kind: "switch" },
    /** false runs without a sandbox, as `--no-sandbox` does. */
    sandbox: {
      flag: "--no-sandbox",
      help: "run without bubblewrap; side effects then reach your files and network",
      kind: "switch",
    },
    allowNetwork: {
      flag: "--allow-network",
      help: "let the environment reach the network, as for a database server",
      kind: "switch",
    },
    passEnv: { flag: "--pass-env <name>", help: "let the environment see this variable (repeatable)", kind: "list" },
  },

  /** How much of an archive's text the reports show. Not in the library. */
  disclosure: {
    redact: { flag: "--redact", help: "hashes and counts in place of all archived text", kind: "switch" },
    showSecrets: { flag: "--show-secrets", help: "do not mask tokens and passwords", kind: "switch" },
    showRestricted: {
      flag: "--show-restricted",
      help: "show the text of runs that may not be published",
      kind: "switch",
    },
  },

  /** Each is added by the commands that use it, and can stand in samerun.json. Not in the library. */
  commands: {
    explain: {
      flag: "--explain",
      help: "then find the cause of each difference, as samerun explain does",
      kind: "switch",
    },
    baseline: {
      flag: "--baseline <file>",
      help: "what the code did before (default: samerun-baseline.json)",
      kind: "text",
      locate: asPath,
    },
    json: { flag: "--json", help: "print the result as JSON", kind: "switch" },
    censusTools: {
      flag: "--tool <name>",
      help: "group the report's counts by how often runs call this tool (default: login)",
      kind: "list",
    },
    queue: { flag: "--queue <url>", help: "have workers make the replays, through redis://HOST:PORT", kind: "text" },
    workerWait: {
      flag: "--worker-wait <s>",
      help: "give up after this long without a worker (default: 30)",
      kind: "seconds",
    },
  },
} as const satisfies Record<string, OptionGroup>;

type Table = typeof OPTIONS;

type ValueOf<Entry> = Entry extends { choices: readonly (infer Choice)[] }
  ? Choice
  : Entry extends { kind: infer Kind extends keyof Kinds }
    ? Kinds[Kind]
    : never;

type Values<Group> = { -readonly [Name in keyof Group]?: ValueOf<Group[Name]> };

/** The values of one group of options. */
export type OptionsOf<Group extends keyof Table> = Values<Table[Group]>;

/** What shapes an audit, but for the limits. */
export interface ReplayOptions
  extends OptionsOf<"audit">,
    OptionsOf<"selection">,
    OptionsOf<"declared">,
    OptionsOf<"environment">,
    OptionsOf<"isolation"> {}

export interface Options extends ReplayOptions, OptionsOf<"limits">, OptionsOf<"disclosure">, OptionsOf<"commands"> {}

export const REPLAY_OPTIONS: OptionGroup = {
  ...OPTIONS.audit,
  ...OPTIONS.selection,
  ...OPTIONS.declared,
  ...OPTIONS.environment,
  ...OPTIONS.isolation,
};

export const ALL_OPTIONS: OptionGroup = Object.assign({}, ...Object.values(OPTIONS));

export function namesOf<Group extends OptionGroup>(group: Group): (keyof Group & string)[] {
  return Object.keys(group);
}

/** Such as `--case`. */
export function flagOf({ flag }: OptionEntry): string {
  return flag.replace(/ .*/, "");
}

/** Those of `values` that belong to `group` and are given. */
export function pickOptions<Group extends OptionGroup>(group: Group, values: Values<Group>): Values<Group> {
  const given = Object.entries(values).filter(([name, value]) => Object.hasOwn(group, name) && value !== undefined);
  return Object.fromEntries(given) as Values<Group>;
}

/** Makes the paths among `values` absolute, taking them as relative to `folder`. */
export function withAbsolutePaths<Given extends Options>(values: Given, folder: string): Given {
  const entries = Object.entries(values).map(([name, value]: [string, unknown]) => {
    const locate = ALL_OPTIONS[name]?.locate;
    if (!locate || !value) return [name, value];
    return [name, Array.isArray(value) ? value.map((each) => locate(folder, each)) : locate(folder, String(value))];
  });
  return Object.fromEntries(entries);
}

function argumentsFor(entry: OptionEntry, value: unknown): string[] {
  const flag = flagOf(entry);
  if (entry.kind === "switch") return value === !flag.startsWith("--no-") ? [flag] : [];
  if (entry.kind === "settings") return Object.entries(value ?? {}).flatMap((pair) => [flag, pair.join("=")]);
  const texts = [value ?? []].flat().map(String);
  if (entry.kind === "list" && texts.length > 0) return [flag, texts.join(",")];
  return texts.flatMap((text) => [flag, text]);
}

/** The command-line arguments that give these options. */
export function toArguments(options: Options): string[] {
  return Object.entries(ALL_OPTIONS).flatMap(([name, entry]) => argumentsFor(entry, options[name as keyof Options]));
}
