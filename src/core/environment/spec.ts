import type { Exchange } from "../http/exchange.js";
import type { OptionsOf } from "../options.js";
import type { Trace } from "../trace/trace.js";
import type { Adapter, Provenance } from "./protocol.js";

/** Seconds, except for memory. */
export interface Limits {
  stepTimeout: number;
  attemptTimeout: number;
  /** Between asking an attempt to stop and killing it. */
  grace: number;
  memoryMib: number;
}

/** Under `--http`, a host's network is closed, and its connections go to the runner. */
export interface HttpSpec {
  /** The runner passes them on to the real servers. Otherwise it answers from the trace. */
  record?: boolean;
  /** What answers the requests that importing the environment makes. */
  atImport?: Exchange[];
  /** Values for the variables that the user does not pass in. */
  standIns?: Record<string, string>;
}

/**
 * For an environment that runs an archive's shell commands. Each attempt gets a sandbox of its own, with no network,
 * and no option lifts that. It can write only to memory, up to the limit `folder` in each place.
 */
export interface Confinement {
  /** The absolute path, in the sandbox, of an empty folder to work in. */
  folder: string;
  /** A folder of this machine that the sandbox shows, read-only, at $SAMERUN_START. */
  start?: string;
}

export interface Release {
  distribution: string;
  version: string;
  /** Another release needs more than its own files: other dependencies, or a step after the install. */
  standsAlone?: boolean;
}

/** Everything needed to start an environment's host. Plain data. */
export interface EnvironmentSpec {
  /** For people, such as `shop.py` or a package and its version. */
  name: string;
  /** The absolute path of the module that has the class `Environment`, or the tools that `adapter` makes one of. */
  file: string;
  adapter?: Adapter;
  /** The host's command line, starting with an absolute path. */
  command: string[];
  /** Further folders to import from, such as a checkout. */
  importPaths?: string[];
  /** Import names of installed packages whose files are hashed as the environment's source. */
  packages?: string[];
  /** The makers' package that an adapter runs: a release, or its folder in a checkout. `explain` searches the others. */
  origin?: Release | { folder: string };
  /** Files and folders that the sandbox shows, read-only, besides the system's and samerun's own. */
  readable: string[];
  variables?: Record<string, string>;
  /**
   * For a host that copies the folder `start` into its working folder. The sandbox shows `start` at $SAMERUN_START,
   * and the working folder at `path` too, unless that would hide something that the host needs.
   */
  workingCopy?: { start: string; path: string };
  confined?: Confinement;
  /** An audit keeps its state after every step, and not only where the archive has one. */
  snapshotEachStep?: boolean;
  /** It runs code that we do not vouch for, so that running without a sandbox takes `--no-sandbox`. */
  needsSandbox: boolean;
  /** Its `decode` and `verdict` need the task alone, and must run in a process in which no step has run. */
  separateOracle?: boolean;
  /** All of its state ends with the attempt's process, so the final oracle needs no copy to work on. */
  stateInMemory?: boolean;
  /** Settings that only its oracle reads, so that an output which differs is not tried under their other values. */
  gradingSettings?: string[];
  http?: HttpSpec;
  /** Defaults that suit it better than ours. */
  limits?: Partial<Limits>;
}

/** What a host found when it loaded a spec. */
export interface Runtime extends Provenance {
  name: string;
  /** Of the versions and sources at import, wherever they lie. */
  hash: string;
}

/** What the user said about where environments come from. */
export interface EnvironmentOptions extends OptionsOf<"environment"> {
  /** Where the MCP server's command line was typed, if not here. */
  mcpCwd?: string;
  /** Told about slow work, such as an install. */
  progress?: (message: string) => void;
}

/** A benchmark's own Python package, which is installed into a virtualenv in samerun's cache. */
export interface PythonPackage {
  /** Its name on PyPI. Absent if its makers publish none, so that it must be a checkout. */
  distribution?: string;
  /** The default release. */
  version?: string;
  /** Its import name. */
  module: string;
  /** The absolute path of a file that pins everything else, one requirement a line. */
  requirements: string;
  /** Lets the installer choose the dependencies of a release other than the default, in place of our pins. */
  resolveOtherReleases?: boolean;
  /** Arguments for Python, which is run with them once after the install. */
  afterInstall?: string[];
  /** The oldest Python 3 that it runs on, as the minor version. */
  oldestMinor?: number;
  /** Why the default release will not do. It is the error, unless `--runtime` or `--python` supplies the package. */
  refusal?: string;
  /** Where in a checkout the module's folder may lie, besides the top and `src`. */
  checkoutFolders?: string[];
}

/** How a plug-in's environment is run. Paths are absolute. Only `file` is needed. */
export interface EnvironmentModule
  extends Partial<Pick<EnvironmentSpec, "name" | "importPaths" | "readable" | "variables">>,
    Partial<Pick<EnvironmentSpec, "confined" | "snapshotEachStep" | "gradingSettings">>,
    Partial<Pick<EnvironmentSpec, "needsSandbox" | "separateOracle" | "stateInMemory" | "limits">> {
  /** The Python, JavaScript or TypeScript module that has the class `Environment`, as `--env` would name it. */
  file: string | URL;
  /** The package that a Python module adapts. Without one, the module runs on the user's Python. */
  package?: PythonPackage;
  /** A JavaScript module keeps nothing that an attempt can change, so attempts may share one import of it. */
  reuseThread?: boolean;
}

/** The options that the user gave for a plug-in's environment. */
export type ProviderOptions = Pick<EnvironmentOptions, "runtime" | "repo" | "commit" | "shellTool" | "testCommand">;

/** An environment of a plug-in, which traces name in their `environment`. */
export interface EnvironmentProvider {
  name: string;
  /** The only settings that `resolve` is given. It is asked once for each release and combination of these. */
  runtimeSettings?: string[];
  /** Those among them that an archive may give as text, since they name nothing to install, import or show. */
  archivedSettings?: string[];
  /** Settings that choose a version of the environment's data, each with its values, the default first. */
  versionSettings?: Record<string, string[]>;
  /**
   * Is offered each selected run for which the user gave no environment of their own. To take it, give it back with
   * `environment` set, and with any settings that depend on the user's options.
   */
  adopt?(trace: Trace, options: ProviderOptions): Promise<Trace> | undefined;
  /** Says what to run for such a trace, given the user's `--runtime`. If it cannot, its error gives the remedy. */
  resolve(
    trace: Pick<Trace, "release" | "settings">,
    options: ProviderOptions,
  ): EnvironmentModule | Promise<EnvironmentModule>;
  /**
   * Adds archived values that only the runtime can work out, such as rows from change streams. `invoke` reaches an
   * instance of its own, which no attempt that counts ever uses.
   */
  completeTrace?(trace: Trace, invoke: (name: string, argumentsJson: string) => Promise<string>): Promise<Trace>;
  /**
   * For an environment whose task holds a part of the run, such as the answer that its oracle reads: the task of a
   * branch, from the branch's own steps and conversation. It is given the branch with the archive's task.
   */
  taskOfBranch?(branch: Trace): string;
  /** Remarks on an archive that need no replay, such as a seed that its tokens fit. */
  hints?(trace: Trace): string[];
}

/** A provider as the audit uses it: `resolve` installs what is missing, and gives a host that is ready to start. */
export interface HostProvider extends Omit<EnvironmentProvider, "resolve"> {
  resolve(trace: Pick<Trace, "release" | "settings">, options: EnvironmentOptions): Promise<EnvironmentSpec>;
}

/**
 * Whether only the user of this machine may give a setting this value. Text could name something to install, import or
 * mount, which neither an archive nor a queue may choose.
 */
export function isReservedSetting(provider: HostProvider | undefined, key: string, value: unknown): value is string {
  const { runtimeSettings = [], archivedSettings = [] } = provider ?? {};
  return typeof value === "string" && runtimeSettings.includes(key) && !archivedSettings.includes(key);
}
