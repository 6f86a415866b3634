import { type Json, stringifyJson } from "../../../core/trace/json.js";
import { type CallEvent, callEvent, type LogEvent, memberOf, stringAt } from "../calls/events.js";
import { ListsByKey } from "../calls/lists-by-key.js";
import { NOT_CAPTURED } from "../calls/output.js";
import { type Paired, pairCalls } from "../calls/pairing.js";
import { isToolResult, textOfReply } from "./result.js";

const NEEDED_INPUT = "the server asked the user or the model for input during the call";
const ASKS_FOR_INPUT = /^(sampling|elicitation)\//;

/** The tool calls among the JSON-RPC messages of one connection, whichever way each message went. */
export class McpSession {
  /** Some reply had structured content. */
  structured = false;
  private events: LogEvent[] = [];
  private readonly openCalls = new ListsByKey<CallEvent>();
  /** Ids of other requests. Each side numbers its own, so one may equal a call's. */
  private readonly openOthers = new Set<string>();
  private readonly awaitingInput = new ListsByKey<CallEvent>();
  private turns = 0;

  get isIdle(): boolean {
    return this.openCalls.size === 0 && this.awaitingInput.size === 0;
  }

  add(message: Json): void {
    // 1 and "1" are different ids.
    const id = stringifyJson(memberOf(message, "id") ?? null);
    const method = stringAt(message, "method");
    if (method === undefined) this.reply(id, message);
    else if (method === "tools/call") this.call(id, memberOf(message, "params"));
    else if (id !== "null") this.openOthers.add(id);
    if (ASKS_FOR_INPUT.test(method ?? "")) {
      for (const call of [...this.openCalls.values()].flat()) call.skip = NEEDED_INPUT;
    }
  }

  /** The steps since this was last asked. */
  take(): Paired {
    const { steps, orphans } = pairCalls(this.events);
    this.events = [];
    for (const step of steps) step.turn = this.turns + (step.turn ?? 0);
    this.turns = (steps.at(-1)?.turn ?? this.turns - 1) + 1;
    return { steps, orphans };
  }

  private call(id: string, params: Json | undefined): void {
    const tool = stringAt(params, "name");
    const isRetry = memberOf(params, "inputResponses") !== undefined || memberOf(params, "requestState") !== undefined;
    const first = isRetry ? takeOne(this.awaitingInput, tool ?? "") : undefined;
    const call = first ?? callEvent(id, tool ?? "?", memberOf(params, "arguments"));
    if (isRetry) call.skip = NEEDED_INPUT;
    if (!tool) call.skip = "the call names no tool";
    if (!first) this.events.push(call);
    this.openCalls.add(id, call);
  }

  private reply(id: string, reply: Json): void {
    const result = memberOf(reply, "result");
    if (!isToolResult(result) && this.openOthers.delete(id)) return;
    const call = takeOne(this.openCalls, id);
    if (call && stringAt(result, "resultType") === "input_required") {
      call.skip = NEEDED_INPUT;
      this.awaitingInput.add(call.tool, call);
    } else if (call || (isToolResult(result) && !this.openOthers.delete(id))) {
      const text = textOfReply(reply, true);
      this.structured ||= memberOf(result, "structuredContent") != null;
      this.events.push({ kind: "result", id: call?.id ?? id, output: text === undefined ? NOT_CAPTURED : { text } });
    }
  }
}

function takeOne(lists: ListsByKey<CallEvent>, key: string): CallEvent | undefined {
  const list = lists.get(key);
  if (list?.length === 1) lists.delete(key);
  return list?.pop();
}
