/** The OpenAI Agents SDK's SQLiteSession, which keeps one item of the Responses API in each row. */
import { checkLimit, InputError, isJsonObject, type ReadItem, stringAt, tryParseJson } from "../../../plugin.js";
import { eventsOfMessages } from "../chat/messages.js";
import { type Database, databaseFormat, type Tables } from "../databases.js";
import { pairLogged } from "../message-lists.js";
import { orUnreadable, RunBuilder } from "../runs.js";

/** An application may choose the table's name. */
function messageTables(tables: Tables): string[] {
  const fits = (columns: string[]) => ["id", "session_id", "message_data"].every((name) => columns.includes(name));
  return [...tables].flatMap(([name, columns]) => (fits(columns) ? name : []));
}

const quoted = (name: string) => `"${name.replaceAll('"', '""')}"`;

function hasBranches(database: Database, session: string): boolean {
  const BRANCHES = "SELECT DISTINCT branch_id FROM message_structure WHERE session_id = ?";
  return database.tables.has("message_structure") && database.rows(BRANCHES, session).length > 1;
}

function readSession(database: Database, table: string, id: string, builder: RunBuilder): ReadItem {
  const savedAt = database.tables.get(table)?.includes("created_at") ? "CAST(created_at AS TEXT)" : "NULL";
  const rows = database.rows<{ id: number; text: string | null; timestamp: string | null }>(
    `SELECT id, CAST(message_data AS TEXT) AS text, ${savedAt} AS timestamp
     FROM ${quoted(table)} WHERE session_id = ? ORDER BY id`,
    id,
  );
  const items = rows.map(({ id: row, text, timestamp }) => {
    checkLimit("line", text?.length ?? 0, `row ${row} is over`);
    const item = tryParseJson(text ?? "");
    if (item === undefined) throw new InputError(`row ${row} is not JSON. Mend it, or delete the session`);
    // A call's row is saved only after the call has run, so only a result's time says when it ran.
    return isJsonObject(item) && item.type === "function_call_output" ? { ...item, timestamp } : item;
  });
  const isCompacted = items.some((item) => stringAt(item, "type") === "compaction");
  const gap = isCompacted
    ? "the session was compacted, which drops earlier calls"
    : hasBranches(database, id)
      ? "the session has several branches"
      : undefined;
  return builder.trace({ id, gap, ...pairLogged(eventsOfMessages(items, "message_data", builder)) });
}

export const sessionsFormat = databaseFormat({
  name: "openai-agents-sqlite",
  description: "the OpenAI Agents SDK's SQLiteSession",
  isOwn: (tables) => messageTables(tables).length > 0,
  *read(database, file) {
    const builder = new RunBuilder(file);
    for (const table of messageTables(database.tables)) {
      const sessions = database.rows<{ id: string }>(
        `SELECT CAST(session_id AS TEXT) AS id FROM ${quoted(table)} GROUP BY 1 ORDER BY 1`,
      );
      for (const { id } of sessions)
        yield* orUnreadable(`session ${id}`, () => readSession(database, table, id, builder));
    }
    yield* builder.warnings();
  },
});
