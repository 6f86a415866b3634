/** MCP messages as steps and outputs. Logs, the recording proxy and live servers must agree, so all go through here. */

import { ListsByKey } from "../../support/group-by.js";
import { sha256 } from "../../support/hash.js";
import { canonicalJson } from "../trace/canonical.js";
import { isJsonObject, type Json, listAt, memberOf, stringAt, stringifyJson } from "../trace/json.js";
import { tryParseJson } from "../trace/parse-json.js";
import type { Settings } from "../trace/trace.js";
import { type CallEvent, callEvent, type LogEvent, type Paired, pairCalls, UNKNOWN_OUTPUT } from "./tool-calls.js";

/** The setting by which a run says that its outputs include structured content. */
export const STRUCTURED_SETTING = "structured_content";

function textOfBlock(block: Json): string {
  const type = stringAt(block, "type");
  const text = type === "text" ? stringAt(block, "text") : undefined;
  const data = stringAt(block, "data");
  if (data === undefined) return text ?? stringifyJson(block);
  return `[${type} ${stringAt(block, "mimeType")} sha256:${sha256(Buffer.from(data, "base64"))}]`;
}

/** Most servers send one value twice, as text and as structured content, where it may be wrapped in an object. */
function restates(structured: Json, blocks: Json[]): boolean {
  const texts = blocks.map(textOfBlock);
  const values = texts.map((text) => tryParseJson(text) ?? text);
  const said: Json[] = [texts.join("\n"), texts, values, blocks, ...(values.length === 1 ? values : [])];
  const members = isJsonObject(structured) ? Object.values(structured) : [];
  const forms = new Set([structured, ...(members.length === 1 ? members : [])].map((v) => canonicalJson(v, "decimal")));
  return said.some((value) => forms.has(canonicalJson(value, "decimal")));
}

/** The content blocks, one a line; then, if asked or if there is nothing else, structured content that says more. */
export function textOfResult(result: Json, withStructured = false): string {
  const blocks = listAt(result, "content");
  const lines = blocks.map(textOfBlock);
  const structured = memberOf(result, "structuredContent") ?? null;
  if (structured !== null && (withStructured || blocks.length === 0) && !restates(structured, blocks)) {
    lines.push(stringifyJson(structured));
  }
  return lines.join("\n");
}

export function isToolResult(result: Json | undefined): boolean {
  const hasContent = Array.isArray(memberOf(result, "content")) || memberOf(result, "structuredContent") != null;
  // A client's answer to a sampling request has content too.
  return hasContent && memberOf(result, "role") === undefined;
}

/** The text of a JSON-RPC reply to `tools/call`, or undefined if it holds neither an error nor a tool's result. */
export function textOfReply(reply: Json, withStructured: boolean): string | undefined {
  const [error, result] = [memberOf(reply, "error"), memberOf(reply, "result")];
  if (error != null) return stringAt(error, "message") ?? stringifyJson(error);
  const lacksText = (block: Json) => stringAt(block, "type") === "text" && stringAt(block, "text") === undefined;
  return result && isToolResult(result) && !listAt(result, "content").some(lacksText)
    ? textOfResult(result, withStructured)
    : undefined;
}

/** A result without `isError` states that it is no error: that is the protocol's default. */
export function isErrorReply(reply: Json): boolean {
  return memberOf(reply, "error") != null || memberOf(reply, "result", "isError") === true;
}

const NEEDED_INPUT = "the server asked the user or the model for input during the call";
const CANCELLED = "it was cancelled, and may or may not have run";
const GAVE_ROOTS = "the client gave the server its roots, which a replay does not";
const ASKS_FOR_INPUT = /^(sampling|elicitation)\//;

/** The tool calls among the JSON-RPC messages of one connection, whichever way each message went. */
export class McpSession {
  /** What a replay must be told, so that it writes outputs as these were written. */
  readonly settings: Settings = {};
  /** How many calls it has seen. */
  calls = 0;
  private events: LogEvent[] = [];
  private readonly openCalls = new ListsByKey<CallEvent>();
  /** Ids of other requests. Each side numbers its own, so one may equal a call's. */
  private readonly openOthers = new Set<string>();
  private readonly awaitingInput = new ListsByKey<CallEvent>();
  /** Calls that the server answered with a task, by its id, and the task that each open `tasks/…` request asks about. */
  private readonly tasks = new Map<string, CallEvent>();
  private readonly askedTasks = new Map<string, string>();
  /** Roots name folders that a server may write to, so an archive's are never passed on. */
  private gaveRoots = false;
  private turns = 0;

  get isIdle(): boolean {
    return this.openCalls.size === 0 && this.awaitingInput.size === 0 && this.tasks.size === 0;
  }

  add(message: Json): void {
    // 1 and "1" are different ids.
    const id = stringifyJson(memberOf(message, "id") ?? null);
    const method = stringAt(message, "method");
    if (method === undefined) this.reply(id, message);
    else if (method === "tools/call") this.call(id, memberOf(message, "params"));
    else if (id !== "null") this.openOthers.add(id);
    const taskId = stringAt(message, "params", "taskId");
    if (taskId !== undefined && /^tasks\/(result|get)$/.test(method ?? "")) this.askedTasks.set(id, taskId);
    if (method === "tasks/cancel") this.cancel(this.tasks.get(taskId ?? ""));
    if (method === "notifications/cancelled") {
      this.cancel(this.openCalls.get(stringifyJson(memberOf(message, "params", "requestId") ?? null))?.at(-1));
    }
    if (listAt(message, "result", "roots").length > 0) {
      this.gaveRoots = true;
      for (const call of [...this.openCalls.values()].flat()) call.doubt = GAVE_ROOTS;
    }
    if (ASKS_FOR_INPUT.test(method ?? "")) {
      for (const call of [...this.openCalls.values(), ...this.tasks.values()].flat()) call.skip = NEEDED_INPUT;
    }
  }

  /** The steps since this was last asked. */
  take(): Paired {
    const paired = pairCalls(this.events);
    const { steps } = paired;
    this.events = [];
    for (const step of steps) step.turn = this.turns + (step.turn ?? 0);
    this.turns = (steps.at(-1)?.turn ?? this.turns - 1) + 1;
    return paired;
  }

  private call(id: string, params: Json | undefined): void {
    const tool = stringAt(params, "name");
    const isRetry = memberOf(params, "inputResponses") !== undefined || memberOf(params, "requestState") !== undefined;
    const first = isRetry ? takeOne(this.awaitingInput, tool ?? "") : undefined;
    const call = first ?? callEvent(id, tool ?? "?", memberOf(params, "arguments"));
    if (isRetry) call.skip = NEEDED_INPUT;
    if (!tool) Object.assign(call, { skip: "the call names no tool", noEffect: true });
    if (this.gaveRoots) call.doubt = GAVE_ROOTS;
    if (!first) {
      this.events.push(call);
      this.calls++;
    }
    this.openCalls.add(id, call);
  }

  private cancel(call: CallEvent | undefined): void {
    if (call) call.skip ??= CANCELLED;
  }

  private reply(id: string, reply: Json): void {
    const result = memberOf(reply, "result");
    const asked = this.askedTasks.get(id);
    if (asked !== undefined && this.openOthers.delete(id)) {
      this.askedTasks.delete(id);
      this.taskReply(asked, reply);
      return;
    }
    if (!isToolResult(result) && this.openOthers.delete(id)) return;
    const call = takeOne(this.openCalls, id);
    const taskId = stringAt(result, "task", "taskId") ?? stringAt(result, "taskId");
    if (call && stringAt(result, "resultType") === "input_required") {
      call.skip = NEEDED_INPUT;
      this.awaitingInput.add(call.tool, call);
    } else if (call && taskId !== undefined && !isToolResult(result)) {
      this.tasks.set(taskId, call);
    } else if (call || (isToolResult(result) && !this.openOthers.delete(id))) {
      this.answer(call, id, reply);
    }
  }

  /** The reply to `tasks/result` is the call's own. From 2026-07-28, `tasks/get` holds that once the task has ended. */
  private taskReply(taskId: string, reply: Json): void {
    const call = this.tasks.get(taskId);
    const status = stringAt(reply, "result", "status");
    if (status === "cancelled") this.cancel(call);
    const ending = (status === undefined ? reply : memberOf(reply, "result")) ?? null;
    if (!call || textOfReply(ending, true) === undefined) return;
    this.tasks.delete(taskId);
    this.answer(call, call.id, ending);
  }

  private answer(call: CallEvent | undefined, id: string, reply: Json): void {
    const result = memberOf(reply, "result");
    // The cancellation came too late, since the tool finished. An error may be only the server's word for giving up.
    if (call?.skip === CANCELLED && isToolResult(result)) call.skip = undefined;
    const text = textOfReply(reply, true);
    if (memberOf(result, "structuredContent") != null) this.settings[STRUCTURED_SETTING] = true;
    this.events.push({
      kind: "result",
      id: call?.id ?? id,
      output: text === undefined ? UNKNOWN_OUTPUT.notCaptured : { text, isError: isErrorReply(reply) },
    });
  }
}

function takeOne(lists: ListsByKey<CallEvent>, key: string): CallEvent | undefined {
  const list = lists.get(key);
  if (list?.length === 1) lists.delete(key);
  return list?.pop();
}
