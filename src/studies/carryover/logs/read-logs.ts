/** Finds the histories in files and folders. */

import { basename, dirname, resolve } from "node:path";
import { noProblems, type Problems } from "../../../audit/read-archives.js";
import { walk } from "../../../audit/walk.js";
import { ArchiveFile } from "../../../core/archive/archive-file.js";
import type { Trace } from "../../../core/trace/trace.js";
import { codeOf, InputError, messageOf } from "../../../support/errors.js";
import { compareText } from "../../../support/text.js";
import { eachTrace } from "../../shared/study-traces.js";
import { isSqlite, readHermesSessions } from "./hermes.js";
import { type History, historyOfTrace, type LoggedSession, storedIn } from "./history.js";
import { isNanobotSession, readNanobotTurns, type Turn } from "./nanobot.js";

export interface LogOptions {
  /** The folder of the persistent files, where they do not lie beside the logs. */
  workspace?: string;
  plugins?: string[];
}

/** A bad file costs only itself. */
export async function* readHistories(
  paths: readonly string[],
  unreadable: Problems["unreadable"],
  { workspace, plugins }: LogOptions,
): AsyncGenerator<History> {
  const nanobotFolders = new Map<string, Turn[]>();
  const broken: string[] = [];
  const others = new Map<string, boolean>();
  for (const found of walk(paths)) {
    if ("skipped" in found) continue;
    const { source, named, problem } = found;
    const file = new ArchiveFile(source);
    try {
      if (problem) throw new InputError(problem);
      if (isSqlite(source)) {
        const sessions = readHermesSessions(source);
        if (sessions) yield { id: source, sessions, storedNow: await storedIn(workspace ?? dirname(source)) };
        else if (named) throw new InputError("it is a database, but lacks the tables of Hermes's state.db");
      } else if (await isNanobotSession(file)) {
        const folder = dirname(source);
        const turns = await readNanobotTurns(file).catch((error) => {
          broken.push(source);
          throw error;
        });
        nanobotFolders.set(folder, (nanobotFolders.get(folder) ?? []).concat(turns));
      } else {
        others.set(source, named);
      }
    } catch (error) {
      if (!(error instanceof InputError) && !codeOf(error)) throw error;
      unreadable.push({ source, message: messageOf(error) });
    }
  }

  for (const [folder, turns] of nanobotFolders) {
    const home = workspace ?? (basename(resolve(folder)) === "sessions" ? resolve(folder, "..") : undefined);
    const sessions: LoggedSession[] = turns.sort((left, right) => compareText(left.at, right.at));
    for (const source of broken.filter((each) => dirname(each) === folder)) {
      sessions.push({ id: basename(source), chat: source, steps: [], callsUnknown: "the file is unreadable" });
    }
    yield { id: folder, sessions, storedNow: home === undefined ? undefined : await storedIn(home) };
  }

  if (others.size === 0) return;
  const problems = noProblems();
  const historyOf = (trace: Trace) => (others.has(trace.source) ? [historyOfTrace(trace)] : []);
  for await (const histories of eachTrace(paths, { problems, plugins }, historyOf)) yield* histories;
  // Nanobot keeps summaries in memory/history.jsonl, which is no log of sessions.
  const isFault = (source: string) =>
    others.get(source) || (others.has(source) && basename(source) !== "history.jsonl");
  unreadable.push(...problems.unreadable.filter(({ source }) => isFault(source)));
}
