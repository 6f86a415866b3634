import { isDeepStrictEqual } from "node:util";
import {
  type ArchiveFile,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  type LogEvent,
  listAt,
  memberOf,
  type Paired,
  pairCalls,
  type ReadItem,
  type Step,
  scalarText,
  stringAt,
  stringifyJson,
} from "../../../plugin.js";
import { pairOnce } from "../copies.js";
import { conversationIdOf } from "../metadata.js";
import { orUnreadable, RunBuilder } from "../runs.js";
import { Batches } from "./batches.js";
import { type Exchange, exchangeOf, type Messages } from "./bodies.js";
import { declaredRun, eventsOfCalls } from "./declared-run.js";
import { eventsOfMessages, isMessage, wordsOf } from "./messages.js";
import { RequestLog } from "./request-log.js";
import { Sessions } from "./sessions.js";
import { noteOffer, sayBefore, speechOf, spokenIn } from "./speech.js";

/** Whether a row is a whole run, and not one request of it. An id beside a response names only that request. */
function isWholeRun(row: JsonObject, { request, history, response }: Exchange): boolean {
  if (!history) return "calls" in row;
  const hasOwnId = "id" in row && (response === undefined || response === row);
  return (
    request === row &&
    (hasOwnId || Array.isArray(row.calls) || ["family", "task", "settings", "verdict"].some((field) => field in row))
  );
}

/** A run may give its calls in its messages, in a list, or in both if the two say the same. */
function agreed(said: Paired, listed: Paired): Paired {
  if (said.steps.length + said.orphans === 0) return listed;
  const agrees = ({ action, output }: Step, index: number) =>
    isDeepStrictEqual(action, said.steps[index]?.action) &&
    ("unknown" in output || isDeepStrictEqual(output, said.steps[index]?.output));
  if (listed.steps.length === 0 || (listed.steps.length === said.steps.length && listed.steps.every(agrees)))
    return said;
  throw new InputError('its "calls" are not those in its messages; keep one of the two');
}

/** Whether a line that is no message is itself a call or a result, of some dialect that is not read. */
function isForeignCall(row: Json): boolean {
  return [row, memberOf(row, "payload")].some(
    (line) =>
      /^(tool|function)[-_]?(use|call|result|response)$/i.test(stringAt(line, "type") ?? "") ||
      ["functionCall", "toolUse", "toolCall", "tool_call", "tool_calls"].some((name) => memberOf(line, name)),
  );
}

/** The rows that a top-level value stands for: itself, or the items of a list that is not one of messages. */
export function rowsOf(value: Json): Json[] {
  if (!Array.isArray(value)) return memberOf(value, "interactions") ? listAt(value, "interactions") : [value];
  return isMessage(value[0]) ? [value] : value;
}

/** A row that is a single message: bare, or in the envelope of a Claude Code or Codex session. */
export function messageOfRow(row: Json): Json | undefined {
  return [row, memberOf(row, "message"), memberOf(row, "payload")].find(isMessage);
}

/** An application's own metadata stands for the task, where none is declared. */
function taskOf(...holders: (Json | undefined)[]): { task?: string } {
  const metadata = holders.map((holder) => memberOf(holder, "metadata")).find(isJsonObject);
  return metadata ? { task: stringifyJson(metadata) } : {};
}

/** What a logger wrote beside a request or a response. */
interface Labels {
  thread?: string | undefined;
  /** A request and its response share it, where they are on lines of their own. */
  exchange?: string;
  task?: string;
}

function labelsOf(row: Json, { request }: Exchange): Labels {
  const thread = [row, memberOf(row, "metadata"), memberOf(request, "metadata")].map(conversationIdOf).find(Boolean);
  return {
    thread,
    exchange: scalarText(memberOf(row, "request_id") ?? memberOf(row, "requestId")),
    ...taskOf(row, request),
  };
}

function linksOf(body: Json | undefined) {
  const stored = stringAt(body, "conversation") ?? stringAt(body, "conversation", "id");
  return { previousResponse: stringAt(body, "previous_response_id"), stored };
}

/** Reads the rows of one file, each of which is a whole run, a request or a response, or a single message. */
class ChatLog {
  private readonly builder: RunBuilder;
  private readonly requests = new RequestLog();
  private readonly batches = new Batches();
  private readonly sessions: Sessions;
  private readonly strangers: string[] = [];
  /** The first unreadable line, and how many calls each session had made by then. */
  private damage: { reason: string; calls: Map<string, number> } | undefined;
  private isTraffic = false;
  private rows = 0;

  constructor(file: ArchiveFile) {
    this.builder = new RunBuilder(file);
    this.sessions = new Sessions(this.builder);
  }

  broken(error: string, line: number): ReadItem {
    this.rows++;
    this.lose(`line ${line}`);
    return { unreadable: error };
  }

  *read(row: Json, place: string): Generator<ReadItem> {
    const id = String(++this.rows);
    try {
      const item = this.readRow(row, id, place);
      if (item) yield item;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.lose(place);
      yield { unreadable: error.message.startsWith(`${place}:`) ? error.message : `${place}: ${error.message}` };
    }
  }

  *finish(): Generator<ReadItem> {
    for (const { id, place, exchange } of this.batches.exchanges()) {
      yield* orUnreadable(place, () => void this.traffic(exchange, id, { thread: id }));
    }
    for (const conversation of this.requests.conversations) {
      const { id, events, task } = conversation;
      const gap = this.requests.gapIn(conversation);
      yield* orUnreadable(`run ${id}`, () =>
        this.builder.trace({ id, ...(task && { task }), ...gap, ...pairOnce(events), ...spokenIn(events) }),
      );
    }
    for (const { id, events } of this.sessions.byId.values()) {
      const gap = { gap: this.damage?.reason, gapAfter: this.damage?.calls.get(id) };
      yield* orUnreadable(`run ${id}`, () =>
        this.builder.trace({ id, ...gap, ...pairOnce(events), ...spokenIn(events) }),
      );
    }
    // In a file of whole runs, a line of another kind may be a lost run. Sessions and request logs have many such lines.
    const isMixed = this.sessions.byId.size > 0 || this.isTraffic;
    if (isMixed) this.builder.leaveOut("line without messages", this.strangers.length);
    for (const place of isMixed ? [] : this.strangers) {
      yield { unreadable: `${place}: expected an object with a list of "messages" or of "calls"` };
    }
    if (this.rows === 0) yield { unreadable: "the file is empty; write one run a line" };
    yield* this.builder.warnings();
  }

  private lose(place: string): void {
    this.requests.lose();
    if (this.damage) return;
    const calls = new Map<string, number>();
    for (const { id, events } of this.sessions.byId.values())
      calls.set(id, events.filter(({ kind }) => kind === "call").length);
    this.damage = { reason: `${place} of the log is unreadable`, calls };
  }

  private readRow(row: Json, id: string, place: string): ReadItem | undefined {
    if (this.batches.add(row, place)) return undefined;
    const exchange = exchangeOf(row);
    if (isJsonObject(row) && isWholeRun(row, exchange)) return this.wholeRun(row, exchange, id, place);
    // An assistant's message is a response if a request is waiting for one.
    const message = exchange.history || (exchange.reply && this.requests.awaitsReply) ? undefined : messageOfRow(row);
    if (message) this.sessions.add(row, message);
    else if (!this.traffic(exchange, id, labelsOf(row, exchange))) {
      if (isForeignCall(row)) throw new InputError("it holds a call or a result in a form that samerun does not read");
      this.sessions.see(row);
      this.strangers.push(place);
    }
    return undefined;
  }

  private events(messages: Messages | undefined): LogEvent[] {
    return messages ? eventsOfMessages(messages.list, messages.field, this.builder) : [];
  }

  /** Anthropic's API and the Responses API keep the system prompt apart from the messages. */
  private history(messages: Messages | undefined, request: Json | undefined): LogEvent[] {
    const events = this.events(messages);
    sayBefore(events, speechOf("system", wordsOf(memberOf(request, "system") ?? memberOf(request, "instructions"))));
    noteOffer(events, request);
    return events;
  }

  private wholeRun(row: JsonObject, { history, reply }: Exchange, id: string, place: string): ReadItem {
    const events = [...this.history(history, row), ...this.events(reply)];
    const said = pairOnce(events);
    const listed = pairCalls(!history || Array.isArray(row.calls) ? eventsOfCalls(row, place) : []);
    if (said.steps.length < Math.max(listAt(row, "tool_calls").length, listAt(row, "toolCalls").length)) {
      throw new InputError(
        'its tool calls are more than its messages hold; give them as "calls": [{"tool", "arguments"}]',
      );
    }
    const calls = agreed(said, listed);
    const { conversation, ...offer } = spokenIn(events);
    const spoken = { ...offer, ...(calls.steps.length === said.steps.length && conversation && { conversation }) };
    return this.builder.trace({ id, ...taskOf(row), ...declaredRun(row, place), ...calls, ...spoken });
  }

  /** False if the row is neither a request nor the answer to one. */
  private traffic({ request, history, response, reply }: Exchange, id: string, labels: Labels): boolean {
    if (history) {
      const sent = response !== undefined || memberOf(request, "model") !== undefined;
      this.requests.request({ id, history: this.history(history, request), sent, ...labels, ...linksOf(request) });
    } else if (response) {
      this.requests.turnTo(labels.exchange);
    }
    // A log of responses alone still says which continues which.
    const links = { thread: labels.thread, ...linksOf(response) };
    if (reply && !this.requests.awaitsReply && Object.values(links).some(Boolean)) {
      this.requests.request({ id, history: [], sent: true, ...links });
    }
    const failed = Boolean(response?.error) && this.requests.awaitsReply;
    if (failed) this.requests.fail();
    else if (reply) this.requests.reply(id, this.events(reply), stringAt(response, "id"));
    this.isTraffic ||= failed || reply !== undefined;
    return failed || Boolean(history ?? reply);
  }
}

export async function* readChatLog(file: ArchiveFile): AsyncGenerator<ReadItem> {
  const log = new ChatLog(file);
  for await (const record of file.records()) {
    if ("error" in record) {
      yield log.broken(record.error, record.line);
      continue;
    }
    const rows = rowsOf(record.value);
    for (const [index, row] of rows.entries()) {
      yield* log.read(row, rows.length > 1 ? `line ${record.line}, item ${index + 1}` : `line ${record.line}`);
    }
  }
  yield* log.finish();
}
