/** Nanobot's session files: a line of metadata, then chat messages. */
import type { ArchiveFile } from "../../../core/archive/archive-file.js";
import { type LogEvent, openAiChatEvents, pairCalls } from "../../../core/archive/tool-calls.js";
import { isJsonObject, listAt, stringAt } from "../../../core/trace/json.js";
import { InputError, messageOf } from "../../../support/errors.js";
import { type LoggedSession, NO_CALLS } from "./history.js";

/** `at` is local time in ISO 8601, which sorts as text. */
export type Turn = LoggedSession & { at: string };

const KNOWN_RECORDS = ["metadata", "provider_state"];
const UNKNOWN_VERSION =
  "it is from a version of Nanobot that this samerun does not know (it reads up to 0.3.5); upgrade samerun";

export async function isNanobotSession(file: ArchiveFile): Promise<boolean> {
  if (!(await file.head()).includes('"_type"')) return false;
  const first = await file.first();
  return stringAt(Array.isArray(first) ? first[0] : first, "_type") !== undefined;
}

/** Nanobot loads its memory anew for each user message, and its chats overlap in time, so each turn stands alone. */
export async function readNanobotTurns(file: ArchiveFile): Promise<Turn[]> {
  const turns: { at: string; events: LogEvent[]; namesOnly?: boolean }[] = [];
  let chat = file.stem;
  let at = "";
  for await (const record of file.rows()) {
    if ("error" in record) throw new InputError(`${record.error}. Mend or remove that line.`);
    const { value, line } = record;
    const [type, role] = [stringAt(value, "_type"), stringAt(value, "role")];
    at = stringAt(value, "timestamp") ?? stringAt(value, "created_at") ?? at;
    if (type !== undefined && KNOWN_RECORDS.includes(type)) {
      chat = stringAt(value, "key") ?? chat;
      continue;
    }
    if (type !== undefined || role === undefined || !isJsonObject(value)) {
      const what =
        type === undefined ? 'a message without a "role"' : `a record of type ${JSON.stringify(type.slice(0, 40))}`;
      throw new InputError(`line ${line} has ${what}: ${UNKNOWN_VERSION}`);
    }
    const turn = (role === "user" ? undefined : turns.at(-1)) ?? { at, events: [] };
    if (turn !== turns.at(-1)) turns.push(turn);
    if (listAt(value, "tools_used").length > 0) turn.namesOnly = true;
    try {
      turn.events.push(...openAiChatEvents(value, role));
    } catch (error) {
      throw new InputError(`line ${line}: ${messageOf(error)}`);
    }
  }
  const keepsCalls = turns.some(({ events }) => events.some(({ kind }) => kind === "call"));
  if (turns.length === 0) turns.push({ at, events: [] });
  return turns.map(({ at, events, namesOnly }, index) => {
    const { steps, orphans } = pairCalls(events);
    let callsUnknown = keepsCalls ? undefined : NO_CALLS;
    if (namesOnly && steps.length === 0) callsUnknown = "the log has only the names of the tools";
    if (orphans > 0) callsUnknown = "the log has results of calls that it lacks";
    return { id: `${chat}, turn ${index + 1}`, chat, at, steps, callsUnknown };
  });
}
