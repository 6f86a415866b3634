/** Hermes's session database, state.db. */

import { closeSync, copyFileSync, existsSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Database } from "better-sqlite3";
import { z } from "zod";
import { type LogEvent, openAiChatEvents, pairCalls } from "../../../core/archive/tool-calls.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import { InputError, messageOf } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { sqliteDriver } from "../../../support/sqlite.js";
import { validate } from "../../../support/validate.js";
import { type LoggedSession, NO_CALLS } from "./history.js";

/** That of Hermes 0.19.0. */
const NEWEST_SCHEMA = 22;
const MAGIC = "SQLite format 3\0";
const JSON_CONTENT = "\0json:";

const text = z.string().nullish();
const sessionRow = z.object({
  id: z.string(),
  parent_session_id: text,
  end_reason: text,
  system_prompt: text,
  tool_call_count: z.number().nullish(),
});
const messageRow = z.object({
  id: z.number(),
  session_id: z.string(),
  role: z.string(),
  content: text,
  tool_calls: z.string().nullable(),
  tool_call_id: text,
  tool_name: text,
  compacted: z.number().nullish(),
});
type SessionRow = z.output<typeof sessionRow>;
type MessageRow = z.output<typeof messageRow>;

export function isSqlite(path: string): boolean {
  const head = Buffer.alloc(MAGIC.length);
  const file = openSync(path, "r");
  readSync(file, head);
  closeSync(file);
  return head.toString("latin1") === MAGIC;
}

function eventsOf({ id, role, content, tool_calls, tool_call_id, tool_name }: MessageRow): LogEvent[] {
  const calls = tool_calls ? tryParseJson(tool_calls) : [];
  if (calls === undefined) throw new InputError(`message ${id}: its tool_calls are not JSON`);
  const body = content?.startsWith(JSON_CONTENT) ? tryParseJson(content.slice(JSON_CONTENT.length)) : content;
  const message = { content: body ?? null, tool_calls: calls, tool_call_id: tool_call_id ?? "", name: tool_name ?? "" };
  return openAiChatEvents(message, role);
}

/** Compaction writes the messages that it keeps a second time, in the same session or in a child. */
function withoutCopies(rows: MessageRow[]): MessageRow[] {
  const earlier = new Map<string, MessageRow>();
  let copying = false;
  return rows.filter((row) => {
    if (row.role === "tool") return !copying;
    const first = row.tool_calls ? earlier.get(row.tool_calls) : undefined;
    copying = first !== undefined && (first.compacted === 1 || first.session_id !== row.session_id);
    if (row.tool_calls && !first) earlier.set(row.tool_calls, row);
    return !copying;
  });
}

/** A session that goes on after compression is no fresh one, so it joins its parent. */
function chains(sessions: SessionRow[]): [SessionRow, ...SessionRow[]][] {
  const roots = new Map<string, string>();
  const rootOf = ({ id, parent_session_id: parent, end_reason: reason }: SessionRow) => {
    const root = roots.get(parent ?? "") ?? id;
    if (reason === "compression") roots.set(id, root);
    return root;
  };
  return [...groupBy(sessions, rootOf).values()];
}

function sessionsIn(database: Database): LoggedSession[] | undefined {
  const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").pluck().all();
  if (!["schema_version", "sessions", "messages"].every((table) => tables.includes(table))) return undefined;
  const version = database.prepare("SELECT max(version) FROM schema_version").pluck().get();
  if (typeof version !== "number" || version > NEWEST_SCHEMA) {
    throw new InputError(
      `its schema has version ${version}, and this samerun reads Hermes's up to ${NEWEST_SCHEMA} (Hermes 0.19.0); upgrade samerun`,
    );
  }
  const sessions = validate(
    z.array(sessionRow),
    database.prepare("SELECT * FROM sessions ORDER BY started_at, rowid").all(),
    "sessions",
  );
  const messages = database.prepare("SELECT * FROM messages WHERE session_id = ? ORDER BY id");
  const read = chains(sessions).map((chain) => {
    const [{ id, system_prompt: prompt, tool_call_count: counted }] = chain;
    const rows = chain.flatMap((each) =>
      validate(z.array(messageRow), messages.all(each.id), `messages of ${each.id}`),
    );
    const { steps, orphans } = pairCalls(withoutCopies(rows).flatMap(eventsOf));
    const lacksSome = rows.length === 0 || orphans > 0 || (steps.length === 0 && Boolean(counted));
    const callsUnknown = lacksSome ? "the log lacks some of this session's messages" : undefined;
    return {
      id,
      chat: id,
      steps,
      callsUnknown,
      stored: prompt ? [["system prompt", prompt]] : undefined,
    } satisfies LoggedSession;
  });
  return read.some(({ steps }) => steps.length > 0) ? read : read.map((each) => ({ ...each, callsUnknown: NO_CALLS }));
}

/** Undefined for another program's database. It reads a copy, since even a reader writes beside a database in WAL mode. */
export function readHermesSessions(path: string): LoggedSession[] | undefined {
  const Sqlite = sqliteDriver();
  const folder = mkdtempSync(join(tmpdir(), "samerun-hermes-"));
  let database: Database | undefined;
  try {
    for (const suffix of ["", "-wal"])
      if (existsSync(path + suffix)) copyFileSync(path + suffix, join(folder, `db${suffix}`));
    database = new Sqlite(join(folder, "db"));
    return sessionsIn(database);
  } catch (error) {
    if (!(error instanceof Sqlite.SqliteError)) throw error;
    throw new InputError(
      `it cannot be read as Hermes's database (${messageOf(error)}); it is damaged, or of an unknown version`,
    );
  } finally {
    database?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
