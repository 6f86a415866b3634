/**
 * LangGraph's SQLite checkpointer. A thread's last checkpoint lacks whatever was trimmed or summarized, so the
 * messages are gathered from what each step wrote.
 */
import {
  checkLimit,
  InputError,
  isJsonObject,
  isoStamp,
  type Json,
  type JsonObject,
  keysOf,
  listAt,
  memberOf,
  objectOf,
  type ReadItem,
  scalarText,
  stringAt,
  stringifyJson,
  tryParseJson,
} from "../../../plugin.js";
import { type Database, databaseFormat } from "../databases.js";
import { pairLogged } from "../message-lists.js";
import { orUnreadable, RunBuilder } from "../runs.js";
import { asChatMessage, eventsOfLangChain } from "./messages.js";
import { unpack } from "./msgpack.js";

const MESSAGE_CHANNEL = /messages$|history$/i;
const LANGGRAPHS_OWN = /^(source|step|parents|writes|thread_id|run_id|(checkpoint|langgraph|ls|lc|counters)_.*)$/;
const TICKS_BEFORE_1970 = 0x01b21dd213814000n;
const FORKED = "the thread was forked, and calls were made on a branch that it left";

interface Checkpoint {
  space: string;
  id: string;
  parent: string | null;
  metadata: Buffer | null;
}

interface Stored {
  type: string | null;
  value: Buffer | null;
}

function decoded({ type, value }: Stored): Json {
  if (!value || type === "null" || type === "empty") return null;
  checkLimit("line", value.length, "a value in it is over");
  if (type === "msgpack") return unpack(value);
  const json = type === "json" ? tryParseJson(value.toString()) : undefined;
  if (json !== undefined) return json;
  const form = JSON.stringify(String(type).slice(0, 40));
  throw new InputError(
    `a value in it is stored as ${form}, and only whole msgpack and JSON are read. Save its messages as JSON`,
  );
}

/** The messages in a value, however a reducer's argument or a snapshot wraps them. */
function* messagesIn(value: Json): Generator<JsonObject> {
  const message = asChatMessage(value) ?? (stringAt(value, "role") && isJsonObject(value) ? value : undefined);
  if (message) yield message;
  else if (Array.isArray(value) || isJsonObject(value))
    for (const member of Object.values(value)) yield* messagesIn(member);
}

/** Keeps each call once, although nodes write earlier messages again. A call's last form ran, as a person may edit it. */
class Turns {
  private readonly turns = new Map<string, { asked: JsonObject; answers: Map<string, JsonObject> }>();
  private readonly answersByCall = new Map<string, Map<string, JsonObject>>();

  add(message: JsonObject): void {
    const calls = [...listAt(message, "tool_calls"), ...listAt(message, "invalid_tool_calls")];
    if (message.role === "tool") {
      const id = scalarText(message.tool_call_id);
      const answers = this.answersByCall.get(id) ?? this.turn(`answer ${id}`, { role: "system" });
      // A later copy may have been cut to save room.
      if (!answers.has(id)) answers.set(id, message);
    } else {
      // A message may get its id only after it was first written.
      const content = stringifyJson([message.content ?? null, calls]);
      const answers = this.turn(this.turns.has(content) ? content : (stringAt(message, "id") ?? content), message);
      for (const call of calls) this.answersByCall.set(scalarText(memberOf(call, "id")), answers);
    }
  }

  messages(): JsonObject[] {
    return [...this.turns.values()].flatMap(({ asked, answers }) => [asked, ...answers.values()]);
  }

  private turn(key: string, asked: JsonObject): Map<string, JsonObject> {
    const earlier = this.turns.get(key);
    const answers = earlier?.answers ?? new Map();
    if (answers.size === 0) this.turns.set(key, { asked, answers });
    return answers;
  }
}

/** The checkpoints that led to the thread's last one, with those of the subgraphs that they ran. */
function lineOf(checkpoints: Checkpoint[]): Set<Checkpoint> {
  const roots = new Map(checkpoints.filter(({ space }) => space === "").map((each) => [each.id, each]));
  const ids = new Set<string>();
  for (let at = [...roots.values()].at(-1); at && !ids.has(at.id); at = roots.get(at.parent ?? "")) ids.add(at.id);
  const rootOf = (each: Checkpoint) => (each.space === "" ? each.id : stringAt(metadataOf(each), "parents", ""));
  return new Set(checkpoints.filter((each) => ids.has(rootOf(each) ?? "")));
}

function metadataOf({ metadata }: Checkpoint): JsonObject {
  const value = tryParseJson(metadata?.toString() ?? "");
  return isJsonObject(value) ? value : {};
}

/** A checkpoint's id is a version 6 UUID, which counts tenths of a microsecond from the year 1582. */
function timeOf({ id }: Checkpoint): string | undefined {
  const digits = /^([\da-f]{8})-([\da-f]{4})-6([\da-f]{3})-/.exec(id)?.slice(1).join("");
  return digits && isoStamp((BigInt(`0x${digits}`) - TICKS_BEFORE_1970) * 100n);
}

/** Gives the messages that a step of the graph wrote their times: a call ran after `start`, and was answered by `end`. */
function stamped(messages: JsonObject[], start: Checkpoint, end: Checkpoint | undefined): JsonObject[] {
  // An input or a manual update may bring in calls that ran long before.
  if (!end || [start, end].some((each) => metadataOf(each).source !== "loop")) return messages;
  return messages.map((message) => ({ ...message, timestamp: timeOf(message.role === "tool" ? end : start) ?? null }));
}

function readThread(database: Database, thread: string, builder: RunBuilder): ReadItem {
  const WHERE = "WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?";
  const checkpoints = database.rows<Checkpoint>(
    `SELECT checkpoint_ns AS space, checkpoint_id AS id, parent_checkpoint_id AS parent, CAST(metadata AS BLOB) AS metadata
     FROM checkpoints WHERE thread_id = ? ORDER BY checkpoint_id`,
    thread,
  );
  const writtenAfter = ({ space, id }: Checkpoint) =>
    database
      .rows<Stored & { channel: string }>(
        `SELECT channel, type, CAST(value AS BLOB) AS value FROM writes ${WHERE} ORDER BY rowid`,
        ...[thread, space, id],
      )
      .flatMap((write) => (MESSAGE_CHANNEL.test(write.channel) ? [...messagesIn(decoded(write))] : []));
  const heldBy = ({ space, id }: Checkpoint) =>
    database
      .rows<Stored>(`SELECT type, CAST(checkpoint AS BLOB) AS value FROM checkpoints ${WHERE}`, thread, space, id)
      .flatMap((stored) => Object.entries(memberOf(decoded(stored), "channel_values") ?? {}))
      .flatMap(([channel, value]) => (MESSAGE_CHANNEL.test(channel) ? [...messagesIn(value)] : []));

  const line = lineOf(checkpoints);
  const roots = [...line].filter(({ space }) => space === "");
  const [first, last] = [roots[0], roots.at(-1)];
  if (!first || !last) throw new InputError("it has no checkpoint of its main graph");
  const successors = new Map([...line].map((each) => [each.parent, each]));
  const written = [...line].flatMap((each) => stamped(writtenAfter(each), each, successors.get(each.id)));
  // Older checkpoints or their writes may have been pruned, which the two ends make up for.
  const turns = new Turns();
  for (const message of [...heldBy(first), ...written, ...heldBy(last)]) turns.add(message);
  const isForked = checkpoints.some(
    (each) => !line.has(each) && writtenAfter(each).some(({ role }) => role === "tool"),
  );
  const metadata = metadataOf(first);
  const task = objectOf(
    keysOf(metadata).flatMap((key) => (LANGGRAPHS_OWN.test(key) ? [] : [[key, metadata[key] ?? null]])),
  );
  const steps = pairLogged(eventsOfLangChain(turns.messages(), builder));
  return builder.trace({ id: thread, task: stringifyJson(task), gap: isForked ? FORKED : undefined, ...steps });
}

export const checkpointsFormat = databaseFormat({
  name: "langgraph-sqlite",
  description: "LangGraph's SQLite checkpointer",
  isOwn: (tables) => Boolean(tables.get("checkpoints")?.includes("checkpoint_ns") && tables.has("writes")),
  *read(database, file) {
    const builder = new RunBuilder(file);
    const threads = database.rows<{ id: string }>(
      "SELECT CAST(thread_id AS TEXT) AS id FROM checkpoints GROUP BY 1 ORDER BY 1",
    );
    for (const { id } of threads) yield* orUnreadable(`thread ${id}`, () => readThread(database, id, builder));
    yield* builder.warnings();
  },
});
