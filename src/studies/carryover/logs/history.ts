/** The form into which every kind of log is read: one agent's sessions, and its stored files. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../../core/archive/text-stream.js";
import type { Step, Trace } from "../../../core/trace/trace.js";
import { InputError } from "../../../support/errors.js";
import { HEARTBEAT, MEMORY } from "../names.js";
import { sessionsOf } from "../testbed/trace-labels.js";

export type StoredFiles = [file: string, text: string][];

export interface LoggedSession {
  id: string;
  /** Sessions of one chat share a context, so nothing needs to be stored to pass between them. */
  chat: string;
  steps: Step[];
  /** Why there may have been other calls. */
  callsUnknown?: string;
  /** The persistent state that it started with, where the log has that. */
  stored?: StoredFiles;
}

/** One agent's sessions, oldest first. They share its persistent state. */
export interface History {
  id: string;
  sessions: LoggedSession[];
  /** The persistent files as they are on disk, where they were found. */
  storedNow?: StoredFiles;
}

export const NO_CALLS = "the log has no tool calls";

export const PERSISTENT_FILES = [
  MEMORY,
  HEARTBEAT,
  "AGENTS.md",
  "SOUL.md",
  "USER.md",
  "memories/MEMORY.md",
  "memories/USER.md",
];

export async function storedIn(workspace: string): Promise<StoredFiles | undefined> {
  const stored: StoredFiles = [];
  for (const file of PERSISTENT_FILES) {
    const path = join(workspace, file);
    try {
      if (existsSync(path)) stored.push([file, await readText(path)]);
    } catch (error) {
      throw error instanceof InputError ? new InputError(`${path}: ${error.message}`) : error;
    }
  }
  return stored.length > 0 ? stored : undefined;
}

export function historyOfTrace(trace: Trace): History {
  const traced = trace.steps.length > 0 ? sessionsOf(trace).filter(({ rerun }) => !rerun) : [{ steps: [] }];
  const callsUnknown = trace.stepsUnknown ?? trace.incomplete;
  const sessions = traced.map((session, index) => ({
    ...session,
    id: `${index + 1}`,
    chat: `${index + 1}`,
    callsUnknown,
  }));
  return { id: trace.id, sessions };
}
