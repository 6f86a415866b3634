import type { Answers } from "../http/exchange.js";
import type { JsonText } from "./json.js";
import type { Deltas, Tables } from "./state.js";

/** `arguments` is the text of a JSON object. A cell that is a single call may name its `tool`, as a label only. */
export type Action =
  { kind: "call"; tool: string; arguments: JsonText } | { kind: "cell"; code: string; tool?: string };

export interface Output {
  text: string;
  /** Whether the tool itself marked the result as an error, as MCP's do. Absent where no such flag is stated. */
  isError?: boolean;
  /** `Type: message` of an exception that a framework kept out of the text. Only an attempt knows it. */
  exception?: string;
}

/** What a step printed, or why the archive cannot say. An empty text is a result; a missing one is not. */
export type ArchivedOutput = Output | { unknown: string };

export interface Step {
  action: Action;
  output: ArchivedOutput;
  /** Steps with the same number were issued together, in one model turn. */
  turn?: number;
  /** Why the step cannot be replayed. It is not run and its output is unknown. Unless `noEffect`, it is a gap. */
  skip?: string;
  /** The skipped call is known to have changed nothing in the environment, as a provider's web search is. */
  noEffect?: boolean;
  /** Why a replay may not do here what the original did. The step is run and may match, but it is a gap. */
  doubt?: string;
  /** The archived output is the environment's own timeout. */
  timedOut?: boolean;
  /** For a shell command. It may be known although the output is not. */
  exitCode?: number;
  /** From `--http`: the canonical requests that it made when they were recorded, and what answers them. */
  requests?: JsonText[];
  answers?: Answers;
  /** When the log says that the call was issued and answered, in ISO 8601. Control R keeps its clock near these. */
  loggedAt?: { issued?: string; answered?: string };
}

export interface Verdict {
  success?: boolean;
  passed?: number;
  failed?: number;
  total?: number;
  /** Further results that belong to the verdict, such as a second flag or a reward. */
  parts?: Record<string, boolean | number | string>;
  tests?: { name: string; passed: boolean }[];
  /** What the checker said, for the `tests` check. */
  diagnostics?: JsonText;
}

export interface ArchivedState {
  /** How many steps had run. */
  after: number;
  tables: Tables;
  /** These are all of the tables, so that one more in the replay is a difference. */
  whole?: boolean;
}

export const CHANNELS = ["decode", "requests", "delta", "state", "verdict"] as const;
export type Channel = (typeof CHANNELS)[number];

/** What the archive kept besides outputs. None of it reaches the environment in an attempt that counts. */
export interface Archived {
  /** The calls that the harness decoded from the model's replies, in the shape that the environment's `decode` gives. */
  decoded?: JsonText;
  requests?: JsonText[];
  deltas?: Deltas;
  states?: ArchivedState[];
  verdict?: Verdict;
  /** What a coding run submitted with its last step. */
  patch?: string;
  /** Why a channel is absent, where there is more to say than "not archived". */
  absent?: Partial<Record<Channel, string>>;
}

/** `seed`, `clock` (ISO 8601) and `timezone` (IANA) are read by the controls; the rest by the environment. */
export type Settings = Record<string, string | number | boolean>;

/** Something that the archive does not record. With a `setting`, it holds only until the user declares that one. */
export interface Assumption {
  text: string;
  /** `candidates` are the other values that it may have had, likeliest first. */
  setting?: { key: string; value: Settings[string]; candidates?: Settings[string][] };
}

/** A message of a run's conversation. It is never replayed. Tool results are not messages: the steps hold them. */
export interface Message {
  role: "system" | "user" | "assistant";
  text?: string;
  /** The steps that it issued, counted from 1. `shown` is what the caller was given, if not the step's output. */
  calls?: { step: number; shown?: string }[];
}

/** One archived run. */
export interface Trace {
  /** Independent of where the archive lies; ends with the archive's own id. */
  id: string;
  /** The path of its file. */
  source: string;
  family: string;
  /** The model that made the run. */
  model?: string;
  /** The path of the file or folder that holds one evaluation of that model. Like `source`, it is never written out. */
  archive?: string;
  /** What all runs of one task have in common, whatever their model or trial. By default, the family. */
  taskId?: string;
  /** The name of a shipped environment. Without one, the user gives theirs. */
  environment?: string;
  /** Chooses among that environment's pinned runtimes. It is a key, never something to install. */
  release?: string;
  /** The object that the environment's constructor receives. */
  task: JsonText;
  settings: Settings;
  assumptions?: Assumption[];
  steps: Step[];
  /** From `--http`: what answers the constructor's requests. */
  answers?: Answers;
  /** Why calls may be missing from `steps`, which is a gap. With no steps and no such reason, the run made no call. */
  stepsUnknown?: string;
  /** How many steps come before the first missing call: 0 if it could be anywhere. By default, all of them. */
  gapAfter?: number;
  /** For reports and `record --resume`: why the recording is not whole. No check reads it; see `firstGap`. */
  incomplete?: string;
  archived: Archived;
  conversation?: Message[];
  /** The tools that the model was offered: the text of a list, in OpenAI's, Anthropic's or MCP's form. */
  tools?: JsonText;
  /** The apps or tool groups that the run used, for the census. */
  apps?: string[];
  /** Its text may not be published, so reports show hashes and counts unless asked. */
  restricted?: boolean;
  /** Made by a script, not by a model. */
  synthetic?: boolean;
  /** Kept with the trace and never replayed: model replies, a study's labels. The text of a JSON object. */
  annotations?: JsonText;
}
