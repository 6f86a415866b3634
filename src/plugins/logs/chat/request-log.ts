import { createHash } from "node:crypto";
import { canonicalJson, type LogEvent, parseJson } from "../../../plugin.js";
import { ListsByKey } from "../runs.js";

export interface Conversation {
  id: string;
  events: LogEvent[];
  task?: string | undefined;
  gap?: string;
  /** In a thread: its last request's history, and the reply. */
  lastSent?: LogEvent[];
  /** The hash of its events, under which a request that repeats them finds it. */
  key?: string;
  /** Its last request was answered with an error, so the same one again is a retry. */
  failed?: boolean;
  /** How many lines had been lost when it was last sent to a model. */
  lostBefore?: number;
}

export interface Request {
  /** Names the conversation, if this request starts one. */
  id: string;
  history: LogEvent[];
  /** It was sent to a model, so that the same results again are a retry and not a second run. */
  sent: boolean;
  /** Where the provider keeps the history: the response that this continues, or the conversation that it is in. */
  previousResponse?: string | undefined;
  stored?: string | undefined;
  /** The application's name for the conversation. Its requests may repeat the history, or hold only their own turn. */
  thread?: string | undefined;
  /** Its response carries the same label. */
  exchange?: string | undefined;
  task?: string | undefined;
}

/** Ids are left out, and arguments compared as values: clients rewrite both when they send a reply back. */
function contentOf(event: LogEvent): string {
  if (event.kind === "call") return `call ${event.tool} ${canonicalJson(parseJson(event.arguments), "decimal")}`;
  return event.kind === "result" ? `result ${JSON.stringify(event.output)}` : `${event.role} ${event.text}`;
}

/** The hash of each prefix of `events`, shortest first. */
function prefixKeys(events: LogEvent[], start = ""): string[] {
  let key = start;
  return events.map((event) => {
    key = createHash("sha256")
      .update(key + contentOf(event))
      .digest("hex");
    return key;
  });
}

/** Joins the requests of a log, each of which repeats the history before it, into one conversation a run. */
export class RequestLog {
  readonly conversations: Conversation[] = [];
  private readonly byKey = new ListsByKey<Conversation>();
  private readonly byOpenCall = new Map<string, Conversation>();
  private readonly byStoredId = new Map<string, Conversation>();
  private readonly byResponse = new Map<string, { conversation: Conversation; length: number }>();
  private readonly byThread = new Map<string, Conversation>();
  private readonly byExchange = new Map<string, Conversation>();
  private unanswered: Conversation | undefined;
  private lostLines = 0;

  get awaitsReply(): boolean {
    return this.unanswered !== undefined;
  }

  request(request: Request): void {
    const { thread, exchange } = request;
    const conversation =
      this.continueStored(request) ??
      (thread ? this.continueThread(request) : (this.continueRepeated(request) ?? this.continueTrimmed(request)));
    this.unanswered = conversation ?? this.extend(this.start(thread ?? request.id), request.history);
    if (request.previousResponse && !conversation)
      this.unanswered.gap = "it continues a response that is not in the log";
    this.unanswered.task ??= request.task;
    if (thread) this.unanswered.lastSent = [...request.history];
    if (thread) this.byThread.set(thread, this.unanswered);
    if (exchange) this.byExchange.set(exchange, this.unanswered);
    this.unanswered.failed = false;
    if (request.sent) this.unanswered.lostBefore = this.lostLines;
    if (request.stored) this.byStoredId.set(request.stored, this.unanswered);
  }

  /** Concurrent requests are answered in any order. The next response is to the one with this label, if one has it. */
  turnTo(exchange = ""): void {
    this.unanswered = this.byExchange.get(exchange) ?? this.unanswered;
    this.byExchange.delete(exchange);
  }

  /** The reply to the latest request; `id` names the conversation if there was none. */
  reply(id: string, events: LogEvent[], responseId: string | undefined): void {
    const conversation = this.extend(this.unanswered ?? this.start(id), events);
    this.unanswered = undefined;
    conversation.lastSent = conversation.lastSent?.concat(events);
    for (const event of events) if (event.kind === "call" && event.id) this.byOpenCall.set(event.id, conversation);
    if (responseId) this.byResponse.set(responseId, { conversation, length: conversation.events.length });
  }

  /** The latest request was answered with an error. */
  fail(): void {
    if (this.unanswered) this.unanswered.failed = true;
    this.unanswered = undefined;
  }

  /** A line could not be read. */
  lose(): void {
    this.lostLines++;
  }

  /** Why a conversation may lack steps: a lost line can be the next request of any that the model had not ended. */
  gapIn({ gap, events, lostBefore = this.lostLines }: Conversation): { gap?: string; gapAfter?: number } {
    if (gap) return { gap };
    const last = events.at(-1);
    const ended = last !== undefined && "role" in last && last.role === "assistant";
    if (ended || lostBefore === this.lostLines) return {};
    return {
      gap: "a later line of the log is unreadable",
      gapAfter: events.filter(({ kind }) => kind === "call").length,
    };
  }

  private start(id: string): Conversation {
    const conversation = { id, events: [] };
    this.conversations.push(conversation);
    return conversation;
  }

  private extend(conversation: Conversation, events: LogEvent[]): Conversation {
    for (const event of events) {
      conversation.events.push(event);
      if (event.kind === "result" && this.byOpenCall.get(event.id) === conversation) this.byOpenCall.delete(event.id);
    }
    const key = prefixKeys(events, conversation.key).at(-1);
    if (key) {
      conversation.key = key;
      this.byKey.add(key, conversation);
    }
    return conversation;
  }

  private continueStored({ id, history, previousResponse, stored }: Request): Conversation | undefined {
    const previous = this.byResponse.get(previousResponse ?? "");
    let conversation = previous?.conversation ?? this.byStoredId.get(stored ?? "");
    if (previous && previous.conversation.events.length > previous.length) {
      // A second request from one response is a branch, or a retry if the first got no reply.
      const { events } = previous.conversation;
      const same = prefixKeys(events.slice(previous.length)).at(-1) === prefixKeys(history).at(-1);
      if (same) return previous.conversation;
      conversation = this.extend(this.start(id), events.slice(0, previous.length));
    }
    return conversation && this.extend(conversation, history);
  }

  private continueThread(request: Request): Conversation | undefined {
    const { thread = "", history, sent } = request;
    const conversation = this.byThread.get(thread);
    if (!conversation) return undefined;
    const before = conversation.lastSent ?? [];
    const shared = Math.min(before.length, history.length);
    const agree = prefixKeys(before.slice(0, shared)).at(-1) === prefixKeys(history.slice(0, shared)).at(-1);
    // The same request again is a retry. The same turn again, in a log of turns, may have been taken twice.
    if (agree && (history.length > shared || (sent && before.length === shared))) {
      // The ids that the results use are those of this copy.
      const start = conversation.events.length - shared;
      for (const [index, event] of history.slice(0, shared).entries()) conversation.events[start + index] = event;
      return this.extend(conversation, history.slice(shared));
    }
    return this.continueTrimmed(request, conversation) ?? this.extend(conversation, history);
  }

  private continueRepeated({ history, sent }: Request): Conversation | undefined {
    const keys = prefixKeys(history);
    const same = this.standingAt(keys.at(-1));
    if (same?.failed) return same;
    for (let length = history.length - 1; length > 0; length--) {
      const conversation = this.standingAt(keys[length - 1]);
      if (!conversation) continue;
      this.extend(conversation, history.slice(length));
      // The ids that the results use are those of this copy.
      conversation.events = history;
      return conversation;
    }
    return sent && history.at(-1)?.kind === "result" ? same : undefined;
  }

  /** The latest conversation whose events have this hash. Those that have grown since are forgotten. */
  private standingAt(key = ""): Conversation | undefined {
    const candidates = this.byKey.get(key) ?? [];
    while (candidates.length > 0 && candidates.at(-1)?.key !== key) candidates.pop();
    return candidates.at(-1);
  }

  /** A client that shortens or rewrites the history still answers the last reply's calls by their ids. */
  private continueTrimmed({ history }: Request, only?: Conversation): Conversation | undefined {
    const start = history.findLastIndex((event) => event.kind === "call") + 1;
    const news = history.slice(start);
    const result = news.find((event) => event.kind === "result");
    const conversation = result && this.byOpenCall.get(result.id);
    const [repeated, issued] = [history[start - 1], conversation?.events.findLast((event) => event.kind === "call")];
    if (only && conversation !== only) return undefined;
    if (!conversation || (repeated && issued && contentOf(repeated) !== contentOf(issued))) return undefined;
    return this.extend(conversation, news);
  }
}
