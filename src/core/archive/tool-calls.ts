/** The calls and results of a conversation, and how they are paired into steps. */

import { InputError } from "../../support/errors.js";
import { groupBy, ListsByKey } from "../../support/group-by.js";
import { checkLimit } from "../../support/input-limits.js";
import {
  isJsonObject,
  type Json,
  type JsonObject,
  type JsonText,
  listAt,
  memberOf,
  scalarText,
  stringAt,
  stringifyJson,
} from "../trace/json.js";
import { tryParseJson } from "../trace/parse-json.js";
import type { ArchivedOutput, Step } from "../trace/trace.js";
import { loggedBetween } from "./stamps.js";

/** A conversation is read as a list of these. An id is "" where the log has none, and is never trusted to be unique. */
export type LogEvent = CallEvent | ResultEvent | SpeechEvent;

export interface CallEvent {
  kind: "call";
  id: string;
  tool: string;
  arguments: JsonText;
  /** Why it cannot be replayed. */
  skip?: string;
  /** Although it cannot be replayed, it is no gap: it is known to have changed nothing in the environment. */
  noEffect?: boolean;
  /** Why a replay of it may not do what it did. */
  doubt?: string;
  /** It starts a model turn, even if it directly follows another call. */
  opensTurn?: boolean;
  /** The log's own timestamp, as `stampOf` gives it. */
  at?: string;
}

export interface ResultEvent {
  kind: "result";
  id: string;
  tool?: string;
  output: ArchivedOutput;
  at?: string;
}

/** Words of the user or the model. They are never replayed, but tell one conversation from another. */
export interface SpeechEvent {
  kind: "speech";
  role: string;
  text: string;
}

/** A call whose arguments are an object, its JSON text, or blank. Anything else is kept as it was, and not replayed. */
export function callEvent(id: Json | undefined, tool: string, given: Json | undefined): CallEvent {
  const call = { kind: "call", id: scalarText(id), tool } as const;
  const value = typeof given === "string" ? tryParseJson(given.trim() || "{}") : (given ?? {});
  if (isJsonObject(value)) return { ...call, arguments: stringifyJson(value) };
  return {
    ...call,
    arguments: stringifyJson({ unparsed: given ?? null }),
    skip: "its arguments are not a JSON object",
  };
}

/** The usual reasons why a log cannot say what a call printed. */
export const UNKNOWN_OUTPUT = {
  noResult: { unknown: "the log has no result for this call" },
  notCaptured: { unknown: "the result was not captured" },
  truncated: { unknown: "the result was truncated" },
} as const;

const NOT_TEXT = { unknown: "the result holds more than text" };

/** What APIs and SDKs add to a text part. Any other member may be the tool's own data. */
const PART_MEMBERS =
  /^(type|text|id|index|cache_control|annotations|citations|logprobs|refusal|internal|_meta|extras|provider\w+)$/;
const holdsMoreThanText = (part: Json) =>
  Object.entries(part ?? {}).some(([name, value]) => value !== null && !PART_MEMBERS.test(name));

const TEXT_PARTS = new Set(["text", "input_text", "output_text"]);
const OTHER_PARTS =
  /^((input_)?(image|audio|file)(_url)?|video|document|search_result|resource(_link)?|tool_reference)$/;

function textOfPart(part: Json): string | undefined {
  return TEXT_PARTS.has(stringAt(part, "type") ?? "") ? stringAt(part, "text") : undefined;
}

/** A tool's result as a step's output. An empty string is a result; null or nothing is not. */
export function outputOf(content: Json | undefined): ArchivedOutput {
  if (content === undefined || content === null) return UNKNOWN_OUTPUT.notCaptured;
  if (Array.isArray(content)) {
    if (content.every((part) => textOfPart(part) !== undefined)) {
      return content.some(holdsMoreThanText) ? NOT_TEXT : outputOf(content.map(textOfPart).join("\n"));
    }
    if (content.some((part) => stringAt(part, "type") === "text" && textOfPart(part) === undefined))
      return UNKNOWN_OUTPUT.notCaptured;
    if (content.some((part) => OTHER_PARTS.test(stringAt(part, "type") ?? ""))) return NOT_TEXT;
  }
  return { text: typeof content === "string" ? content : stringifyJson(content) };
}

interface Call extends CallEvent {
  turn: number;
  output?: ArchivedOutput;
  answeredAt?: string;
}

/** At most this many unanswered calls with one id keep waiting for a result, so that pairing takes linear time. */
const MOST_KEPT_WAITING = 256;

export interface Paired {
  steps: Step[];
  /** Results of calls that the log does not hold. */
  orphans: number;
  /** How many steps come before the first of those calls. */
  orphanAfter?: number;
}

/** Takes from `waiting` the unanswered calls of its latest turns: whole turns, until there are `count` calls. */
function takeLatest(waiting: Call[], count: number): Call[] {
  const taken: Call[] = [];
  for (let last = waiting.at(-1); last; last = waiting.at(-1)) {
    if (taken.length >= count && last.turn !== taken.at(-1)?.turn) break;
    waiting.pop();
    if (!last.output) taken.push(last);
  }
  return taken;
}

/**
 * Answers the latest calls in `waiting`, by tool name where results have one and otherwise in order, so that a call
 * left unanswered long ago does not shift every later result. Returns the results that found no call.
 */
function answer(waiting: Call[], results: ResultEvent[]): ResultEvent[] {
  const newestFirst = takeLatest(waiting, results.length);
  const byTool = groupBy(newestFirst, (call) => call.tool);
  const unnamed: ResultEvent[] = [];
  for (const result of results) {
    const call = result.tool === undefined ? undefined : byTool.get(result.tool)?.pop();
    if (call) Object.assign(call, { output: result.output, answeredAt: result.at });
    else unnamed.push(result);
  }
  const open = newestFirst.filter((call) => !call.output).reverse();
  for (const [index, call] of open.entries())
    Object.assign(call, { output: unnamed[index]?.output, answeredAt: unnamed[index]?.at });
  for (const call of open.slice(unnamed.length, unnamed.length + MOST_KEPT_WAITING)) waiting.push(call);
  return unnamed.slice(open.length);
}

class Pairing {
  private readonly calls: Call[] = [];
  private readonly waiting: Call[] = [];
  private readonly waitingById = new ListsByKey<Call>();
  private readonly strays: (ResultEvent & { after: number })[] = [];
  private results: ResultEvent[] = [];
  private turn = -1;
  private inTurn = false;

  add(event: LogEvent): void {
    if (event.kind === "call") {
      checkLimit("steps", this.calls.length + 1, "the run is over");
      this.settle();
      if (event.opensTurn || !this.inTurn) this.turn++;
      const call = { ...event, turn: this.turn };
      this.calls.push(call);
      this.waiting.push(call);
      this.waitingById.add(call.id, call);
    } else if (event.kind === "result") {
      this.results.push(event);
    }
    this.inTurn = event.kind === "call";
  }

  finish(): Paired {
    this.settle();
    const callsById = groupBy(this.calls, (call) => call.id);
    const orphans: number[] = [];
    for (const { id, output, after } of this.strays) {
      const [call, ...others] = id ? (callsById.get(id)?.slice(0, 2) ?? []) : [];
      if (!call || others.length > 0) orphans.push(after);
      // The result was written before its call, or written twice.
      else if (!call.output) call.output = output;
      else if (JSON.stringify(call.output) !== JSON.stringify(output)) {
        call.output = { unknown: "the log has two different results for this call" };
      }
    }
    const steps = this.calls.map(
      ({ tool, arguments: json, output, turn, skip, noEffect, doubt, at, answeredAt }): Step => ({
        action: { kind: "call", tool, arguments: json },
        output: output ?? UNKNOWN_OUTPUT.noResult,
        turn,
        ...(skip && { skip }),
        ...(noEffect && { noEffect }),
        ...(doubt && { doubt }),
        ...loggedBetween(at, answeredAt),
      }),
    );
    const orphanAfter = orphans.reduce((least, after) => Math.min(least, after), steps.length);
    return { steps, orphans: orphans.length, ...(orphans.length > 0 && { orphanAfter }) };
  }

  /** Pairs the results since the last call: by id, and then by position where one side has no id. */
  private settle(): void {
    if (this.results.length === 0) return;
    const byId = groupBy(this.results, (result) => result.id);
    const blank = byId.get("") ?? [];
    byId.delete("");
    const unmatched = [...byId].flatMap(([id, results]) => answer(this.waitingById.get(id) ?? [], results));
    const repeats = unmatched.filter((result) => this.waitingById.has(result.id));
    const unknownIds = unmatched.filter((result) => !this.waitingById.has(result.id));
    const strays = [...repeats, ...answer(this.waiting, blank), ...answer(this.waitingById.get("") ?? [], unknownIds)];
    // Results come in the order of their calls, so a lost call came before those that are answered after it.
    const isStray = new Set(strays);
    let answeredLater = this.results.length - strays.length;
    for (const result of this.results) {
      if (isStray.has(result)) this.strays.push({ ...result, after: Math.max(0, this.calls.length - answeredLater) });
      else answeredLater--;
    }
    this.results = [];
  }
}

/** The steps of a run, in the order in which the calls were issued, each with its own result. */
export function pairCalls(events: Iterable<LogEvent>): Paired {
  const pairing = new Pairing();
  for (const event of events) pairing.add(event);
  return pairing.finish();
}

function toolCall(call: Json, field: string): CallEvent {
  const id = memberOf(call, "id");
  const custom = stringAt(call, "custom", "name");
  if (custom) return callEvent(id, custom, { input: memberOf(call, "custom", "input") ?? "" });
  const nested = stringAt(call, "function", "name");
  if (nested) return callEvent(id, nested, memberOf(call, "function", "arguments"));
  // The legacy `function_call`, Inspect and LangChain keep the name and the arguments on the call itself.
  const flat = stringAt(call, "name") ?? stringAt(call, "function");
  if (flat) return callEvent(id, flat, memberOf(call, "arguments") ?? memberOf(call, "args"));
  throw new InputError(`${field} names no tool; write {"id", "function": {"name", "arguments"}}`);
}

/** The calls or the result in a message of OpenAI's chat completions. */
export function openAiChatEvents(message: JsonObject, role: string): LogEvent[] {
  if (role === "tool" || role === "function") {
    const id = scalarText(message.tool_call_id ?? listAt(message, "tool_call_ids")[0]);
    const tool = stringAt(message, "name") ?? stringAt(message, "function");
    return [{ kind: "result", id, ...(tool && { tool }), output: outputOf(message.content) }];
  }
  const calls = message.tool_calls ?? [];
  if (!Array.isArray(calls)) throw new InputError('"tool_calls" must be a list');
  checkLimit("steps", calls.length, "the run is over");
  const events = calls.map((call, index) => toolCall(call, `"tool_calls"[${index}]`));
  if (!message.function_call) return events;
  // Some clients fill in the legacy member too, with a copy of one of the calls.
  const legacy = toolCall(message.function_call, '"function_call"');
  const isCopy = events.some((call) => call.tool === legacy.tool && call.arguments === legacy.arguments);
  return isCopy ? events : [legacy, ...events];
}

const CALL_MEMBER = /^((tool|function)_?(call|invocation|use|result|response)s?|calls|executable_?code)$/i;
const CALL_BLOCK = /tool|function|call/i;
const HARMLESS_BLOCK =
  /^((in|out)put_)?(text|image|audio|video|file|document|data|refusal|(redacted_)?thinking|reasoning|citation|search_result|source|step-start|compaction|container_upload)([-_](url|content|plain|document))?$/;

/**
 * Names a call or a result that a message holds in some other form than OpenAI's and Anthropic's, if it holds one.
 * Any block from the model that is not known to be harmless counts, since a run that loses a call may match falsely.
 */
export function foreignCallIn(message: Json): string | undefined {
  const role = stringAt(message, "role")?.toLowerCase();
  // The content of a result is the tool's own, and may look like anything.
  if (role === "tool" || role === "function") return undefined;
  const callMemberOf = (value: Json | undefined, ...read: string[]) =>
    Object.entries(isJsonObject(value) ? value : {}).find(
      ([name, member]) => CALL_MEMBER.test(name) && !read.includes(name) && Object.keys(member ?? {}).length > 0,
    )?.[0];
  // LangChain repeats the calls of `tool_calls` in its blocks and in `additional_kwargs`.
  const readIds = new Set(listAt(message, "tool_calls").map((call) => memberOf(call, "id")));
  const member =
    callMemberOf(message, "tool_calls", "function_call") ??
    (readIds.size === 0 ? callMemberOf(memberOf(message, "additional_kwargs")) : undefined);
  if (member) return member;
  for (const field of ["content", "parts"]) {
    for (const block of [memberOf(message, field)].flat().filter(isJsonObject)) {
      const type = stringAt(block, "type") ?? stringAt(block, "part_kind");
      const id = block.call_id ?? block.id;
      if ((id && readIds.has(id)) || (field === "content" && /tool_(use|result)$/.test(type ?? ""))) continue;
      const isForeign = (name: string) => (role === "assistant" ? !HARMLESS_BLOCK.test(name) : CALL_BLOCK.test(name));
      const found = type !== undefined && isForeign(type) ? type : callMemberOf(block);
      if (found !== undefined) return found;
    }
  }
  return undefined;
}
