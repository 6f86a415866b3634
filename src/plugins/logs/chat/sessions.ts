/** Runs that are written one message a line, as Claude Code and Codex write them. */
import { type CallEvent, type Json, type LogEvent, memberOf, stringAt } from "../../../plugin.js";
import { DELEGATED } from "../harnesses.js";
import { conversationIdOf } from "../metadata.js";
import type { RunBuilder } from "../runs.js";
import { eventsOfMessage } from "./messages.js";

export interface Session {
  id: string;
  events: LogEvent[];
  /** The id of its latest reply, which may be split over several lines. */
  lastReply?: string | undefined;
  /** Its unanswered calls that start a sub-agent, by id. */
  delegations: Map<string, CallEvent>;
}

const SUB_AGENT_ALONE = "it is a sub-agent's part of a session, whose other calls are in another file";

/** Claude Code's `Task`, later `Agent`. The sub-agent's lines follow it, or lie in a file of their own. */
const startsAgent = (call: CallEvent) =>
  /^(Task|Agent)$/.test(call.tool) && call.arguments.includes('"subagent_type":');

export class Sessions {
  readonly byId = new Map<string, Session>();
  private readonly seenLines = new Set<string>();
  /** Codex names a session once, in the line that opens it. */
  private opened = "1";

  constructor(private readonly builder: RunBuilder) {}

  /** Takes note of a line that is no message. */
  see(row: Json): void {
    if (stringAt(row, "type") === "session_meta") this.opened = stringAt(row, "payload", "id") ?? this.opened;
  }

  add(row: Json, message: Json): void {
    // A resumed session writes its earlier lines again.
    const line = stringAt(row, "uuid");
    if (line && this.seenLines.has(line)) return;
    if (line) this.seenLines.add(line);
    const id = conversationIdOf(row) ?? this.opened;
    const session: Session = this.byId.get(id) ?? { id, events: [], delegations: new Map() };
    this.byId.set(id, session);
    const parent = stringAt(row, "parent_tool_use_id");
    const isSubAgent = memberOf(row, "isSidechain") === true || parent !== undefined;
    const open = parent === undefined ? [...session.delegations.values()].at(-1) : session.delegations.get(parent);
    if (isSubAgent && open) Object.assign(open, DELEGATED);
    const reply = stringAt(message, "id");
    const sameReply = reply !== undefined && reply === session.lastReply;
    session.lastReply = reply;
    for (const event of eventsOfMessage(message, this.builder)) {
      session.events.push(event);
      if (event.kind === "result") session.delegations.delete(event.id);
      if (event.kind !== "call") continue;
      if (sameReply) event.opensTurn = false;
      if (isSubAgent && !open) event.doubt = SUB_AGENT_ALONE;
      if (!startsAgent(event)) continue;
      event.skip = "it ran another agent, whose calls are not in this log";
      session.delegations.set(event.id, event);
    }
  }
}
