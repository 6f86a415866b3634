/** The messages between the runner and an environment's host process. Requests come on descriptor 3 and replies go on 4. */
import { crc32 } from "node:zlib";
import type { JsonText } from "../trace/json.js";
import type { Deltas, Table } from "../trace/state.js";
import type { Action, Settings, Verdict } from "../trace/trace.js";
import type { Draw, Tape } from "./tape.js";

export const PROTOCOL_VERSION = 1;

/** A control, worked out for one trace and repetition. null leaves that source alone. */
export interface Conditions {
  /** For the global generators. */
  seed: number | null;
  reseedEachStep: boolean;
  /** The frozen time, in microseconds since the epoch. */
  clock: number | null;
  /** Set through TZ when the host starts, as is the hash seed. */
  timezone: string | null;
  hashSeed: number;
  /** For UUIDs, OS entropy and generators that seed themselves from it. */
  entropySeed: number | null;
  /** Under control R: the values that draws and clock reads give, in place of the pinned ones. */
  tape?: Tape;
}

/** For a file that has tools and no class `Environment`. */
export interface Adapter {
  /** The module whose `environmentFor(tools, context, file)` makes the class. */
  file: string;
  /** The name of the tools in their module. Without one, they are the whole module. */
  tools?: string;
  /** The function that makes their context. Its file is relative to the tools' folder, and so moves with a checkout. */
  context?: { file: string; name: string };
}

/** The first message to a host. It installs the conditions, imports the file, and answers `Loaded`. */
export interface Load {
  op: "load";
  version: number;
  file: string;
  adapter?: Adapter;
  conditions: Conditions;
  importPaths: string[];
  /** Import names of installed packages whose files are hashed too. */
  packages: string[];
  /** The host serves one attempt, in the process that imported the file. */
  once: boolean;
  /** Import only these modules now, and the file anew in each attempt. The reply then says only `reusable`. */
  preload?: string[];
}

/** What ran. Paths are absolute. */
export interface Provenance {
  /** Such as `{"python": "3.11.7", "pydantic": "2.9.2"}`. */
  versions: Record<string, string>;
  /** SHA-256 of each module imported from outside installed packages, and of each named package's folder. */
  sources: Record<string, string>;
}

export interface Loaded {
  version: number;
  provenance: Provenance;
  /** The optional methods that the environment has, in camel case. */
  methods: string[];
  /** If the import drew from a global generator or read the clock, the host suits only that seed or time. */
  importDrew: boolean;
  importReadClock: boolean;
  /** Likewise for the entropy seed; taken as true if absent. */
  importUsedEntropy?: boolean;
  /** Likewise for the import's part of a tape. */
  importUsedTape?: boolean;
  /** False if the import left something that attempts would share, such as a thread or an open file. */
  reusable: boolean;
  /** A framework's modules, which attempts can share even where they cannot share the file's import. */
  preloadable?: string[];
}

/** Draws or reads from one source line, during one operation. */
export interface Read {
  source: "rng" | "clock" | "entropy";
  /** Such as `random.choice` or `Date.now`. */
  api: string;
  /** `file:line` of the nearest caller that is neither the language's library nor ours. */
  where: string;
  count: number;
}

export interface Usage {
  reads?: Read[];
  /** A fingerprint of the global generators' positions afterwards. */
  rng?: string;
  /** Under a tape: each draw and clock read, in order. */
  draws?: Draw[];
}

export interface Opened extends Usage {
  /** Under a tape: what the import of the environment's file drew and read. */
  importDraws?: Draw[];
  /** SQLite files that the runner is to watch, by database name. */
  databases?: Record<string, string>;
  /** Ways in which the conditions could not be met. */
  deviations?: string[];
}

/** What a shell command gave besides its output. */
export interface CommandResult {
  exitCode: number;
  /** The patch, if the command submitted one. */
  submitted?: string;
  /**
   * What it may have failed for want of, such as the network. `sign` is the text in its output that shows it. One
   * without a sign puts the output and exit code in doubt, but never the patch.
   */
  lacked?: { reason: string; sign?: string }[];
}

export interface StepResult extends Usage {
  output: string;
  /** The action raised an error. */
  failed?: boolean;
  /** `Type: message` of an exception that the tool raised, where its framework put other words in the output. */
  exception?: string;
  /** The tool's own error flag, where its protocol has one, as MCP does. Unlike `failed`, it is compared. */
  isError?: boolean;
  /** The environment's own timeout fired. */
  timedOut?: boolean;
  /** A command's timeout, or an error of the sandbox, makes only that step unknown: the attempt goes on. */
  command?: CommandResult;
  /** The API requests that the action made. Under `--http` the runner lists them, and marks those that the file lacks. */
  requests?: { request: JsonText; status?: number; unanswered?: boolean }[];
  /** Under `--http`: the first request that the file lacks, as its method and URL. */
  unanswered?: string;
  /** Under `--http`: the step was given a recorded failure, which the real network would word in its own way. */
  reworded?: boolean;
}

export interface SnapshotResult {
  /** Absent if the environment shows no state. A null table is unchanged since this instance's last snapshot. */
  tables?: Record<string, Table | null>;
  deltas?: Deltas;
  /** The same streams exported a second way; both must equal the archive's. */
  explicitDeltas?: Deltas;
  rng?: string;
}

/** An attempt is `open`, any others, then `end`. Each gets one reply, in order. */
export interface Operations {
  /** Applies the conditions and constructs the environment. Unless `first`, it replaces one in the same process. */
  open: { request: { first: boolean; task: JsonText; settings: Settings; conditions: Conditions }; result: Opened };
  step: { request: { action: Action }; result: StepResult };
  snapshot: { request: Record<never, never>; result: SnapshotResult };
  /** `unknown` says why there is none: no oracle, or one that failed. `inPlace` spares the copy of a spent instance. */
  verdict: { request: { inPlace?: boolean }; result: { verdict?: Verdict; unknown?: string } & Usage };
  decode: { request: Record<never, never>; result: { decoded?: JsonText; unknown?: string } };
  /** Changes conditions midway. `clock` gives the times of the next reads, in order; the last one stays. */
  set: {
    request: { seed?: number; reseedEachStep?: boolean; clock?: number[]; entropySeed?: number };
    result: Usage;
  };
  /** Calls the environment's `invoke(name, arguments)`, which offers what a probe or a study needs of it. */
  invoke: { request: { name: string; arguments: JsonText }; result: { value?: JsonText; unknown?: string } };
  /** Looks into the host's own process, for `explain`. */
  inspect: { request: { name: string; arguments: JsonText }; result: { value?: JsonText; unknown?: string } };
  /**
   * Closes the environment. `sources` are the modules first imported during the attempt. With `generatorsUntouched`
   * the host vouches that nothing used the global generators after they were seeded, and that it found them as seeded
   * before every step.
   */
  end: { request: Record<never, never>; result: { sources?: Record<string, string>; generatorsUntouched?: boolean } };
}

export type Operation = keyof Operations;

/** `id` counts up over the host's life, and is echoed in the reply. */
export type Request = { [Op in Operation]: { op: Op; id: number } & Operations[Op]["request"] }[Operation];

export type Ending = "complete" | "stopped" | "resource" | "infrastructure";

/** Ends the attempt. `setup` marks a fault that the user must mend: in their file, their runtime or a setting. */
export interface Censor {
  ending: Exclude<Ending, "complete">;
  reason: string;
  setup?: boolean;
}

/**
 * After `end`, a censor or a crash, the host sends `idle`, and from then on drops every request but the next
 * attempt's `open` with `first` set. A reply to `load` has id 0. A host is `spent` if the attempt left something
 * that only the host can see, and must then serve no other.
 */
export type Reply =
  { id: number; result: unknown } | { id: number; censor: Censor } | { idle: string; spent?: boolean };

/** A line is `["<CRC-32 of the message>",<message>]`, so that damage is never taken for an observation. */
export function encodeLine(message: object): string {
  const text = JSON.stringify(message);
  return `["${crc32(text).toString(16).padStart(8, "0")}",${text}]\n`;
}

/** The message of a line without its newline, or undefined if it is damaged. */
export function decodeLine(line: string): unknown {
  const text = line.slice(12, -1);
  if (line.slice(0, 12) !== `["${crc32(text).toString(16).padStart(8, "0")}",`) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
