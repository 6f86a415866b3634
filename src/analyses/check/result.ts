/** What a check found. All of its text is masked already. */
import type { Problems } from "../../audit/read-archives.js";
import type { Change } from "./changes.js";

export type RunOutcome = "same" | "changed" | "new" | "unknown";

export interface RunChange extends Change {
  tool?: string;
  /** The places of new draws or clock reads, if it shows only when those give other values. */
  dependsOn?: string[];
}

/** A fact of which a part varied between replays of the old code, and is not compared. */
export interface LeftOut {
  step?: number;
  tool?: string;
  /** Such as `output`. */
  fact: string;
  pattern: string;
}

export interface CheckedRun {
  id: string;
  source?: string;
  outcome: RunOutcome;
  /** Why it is new or unknown. */
  reason?: string;
  /** How many steps both sides ran. */
  compared: number;
  changes: RunChange[];
  leftOut: LeftOut[];
  /** How many steps ran now. */
  ran: number;
  /** The steps, from 1, that raised an error which the log does not show. */
  strayErrors: number[];
  /** The run was recorded just now, and a step changed some table. */
  changedState?: boolean;
  /** The run was recorded just now, and the search for its ids and times gave up: at this step, or else at its end. */
  unrecovered?: { step?: number };
}

/** Changed lines of a file that no run reached. */
export interface UnrunLines {
  /** Relative to the top of the repository. */
  file: string;
  lines: number[];
  /** No run imported the file at all. */
  unloaded: boolean;
}

export interface GateResult extends Pick<Problems, "unreadable"> {
  /** The baseline's path, or the revision. */
  against: string;
  isRevision?: boolean;
  runs: CheckedRun[];
  /** The ids that the baseline has and the archive does not. */
  gone: string[];
  /** Runs without a call that can be replayed. */
  skipped: number;
  /** With `--update`: whether the baseline is a new file. */
  written?: "created" | "updated";
  /** With `--against`, if the environment can tell. */
  unrun?: UnrunLines[];
}

/** After an update, what changed has been accepted, and only what could not be recorded is left open. */
export function outcomeOfGate({ runs, gone, unreadable, written }: GateResult): "same" | "changed" | "unknown" {
  const has = (outcome: RunOutcome) => runs.some((run) => run.outcome === outcome);
  if (!written && has("changed")) return "changed";
  return has("unknown") || unreadable.length > 0 || (!written && (has("new") || gone.length > 0)) ? "unknown" : "same";
}
