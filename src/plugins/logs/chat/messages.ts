/** The calls and results in a message, whichever API's dialect it is in. */

import {
  type ArchivedOutput,
  type CallEvent,
  callEvent,
  checkLimit,
  foreignCallIn,
  InputError,
  isJsonObject,
  type Json,
  type JsonObject,
  type LogEvent,
  listAt,
  type Message,
  memberOf,
  openAiChatEvents,
  outputOf,
  scalarText,
  stampOf,
  stringAt,
} from "../../../plugin.js";
import { CANCELLED, CODEX_ABORTED } from "../harnesses.js";
import { type RunBuilder, UNREAD_FORM } from "../runs.js";
import { sayBefore, speechOf } from "./speech.js";

const PROVIDER_RUN = "the model's provider ran this tool, so it cannot be replayed";
/** These work on the provider's own machines. Any other tool that it runs, as on an MCP server, may change the environment. */
const PROVIDERS_OWN =
  /^(web_(search|fetch)|file_search|tool_search\w*|image_generation|code_interpreter|shell|(bash_|text_editor_)?code_execution)$/;

export function runByProvider(call: CallEvent, type: string): CallEvent {
  const noEffect = !type.startsWith("mcp_") && PROVIDERS_OWN.test(call.tool);
  return { ...call, skip: PROVIDER_RUN, noEffect };
}

function blockEvents(block: Json): LogEvent[] {
  const type = stringAt(block, "type") ?? "";
  if (type.endsWith("tool_result")) {
    const id = scalarText(memberOf(block, "tool_use_id"));
    return [{ kind: "result", id, output: outputOf(memberOf(block, "content")) }];
  }
  if (!type.endsWith("tool_use")) return [];
  const tool = stringAt(block, "name");
  if (!tool) throw new InputError(`a "${type}" block has no "name"`);
  const call = callEvent(memberOf(block, "id"), tool, memberOf(block, "input") ?? memberOf(block, "arguments"));
  return [type === "tool_use" && !memberOf(block, "tool_type") ? call : runByProvider(call, type)];
}

/** The calls and results among the content blocks of one of Anthropic's messages. */
function anthropicEvents(message: JsonObject): LogEvent[] {
  return listAt(message, "content").flatMap(blockEvents);
}

/** Tools that the API defines and the client runs, by the member that holds their arguments. */
const CLIENT_TOOLS = new Map([
  ["computer_call", "action"],
  ["shell_call", "action"],
  ["local_shell_call", "action"],
  ["apply_patch_call", "operation"],
]);
const NOT_CALLS =
  /^(message|reasoning|item_reference|compaction|mcp_list_tools|tool_search_output|additional_tools|mcp_approval_re(quest|sponse))$/;

function nameOf(item: JsonObject, type: string): string {
  const name = stringAt(item, "name");
  if (!name) throw new InputError(`a "${type}" item has no "name"`);
  // The Agents SDK gives a lone deferred tool a namespace of its own name.
  const namespace = stringAt(item, "namespace");
  return namespace && namespace !== name ? `${namespace}.${name}` : name;
}

/** A screenshot is one part and no list of parts. So is every result in the JavaScript Agents SDK's history. */
function outputOfItem({ output, type }: JsonObject): ArchivedOutput {
  if (output === CODEX_ABORTED) return { unknown: CANCELLED };
  if (stringAt(output, "type") === "computer_screenshot") return outputOf([{ type: "image" }]);
  return outputOf(type === "function_call_result" && isJsonObject(output) ? [output] : output);
}

/** The events of an item of OpenAI's Responses API, or undefined if its type is unknown. */
function responsesEvents(item: JsonObject, type: string): LogEvent[] | undefined {
  const id = scalarText(item.call_id ?? item.callId ?? item.id);
  if (type === "function_call") return [callEvent(id, nameOf(item, type), item.arguments)];
  if (type === "custom_tool_call") return [callEvent(id, nameOf(item, type), { input: item.input ?? "" })];
  if (/_call_(output|result)$/.test(type)) return [{ kind: "result", id, output: outputOfItem(item) }];
  if (!type.endsWith("_call")) return NOT_CALLS.test(type) ? [] : undefined;
  const tool = type.slice(0, -"_call".length);
  const member = CLIENT_TOOLS.get(type);
  if (member) {
    const call = callEvent(id, tool, item[member] ?? { actions: item.actions ?? null });
    return [stringAt(item, "environment", "type")?.startsWith("container") ? runByProvider(call, type) : call];
  }
  const call = callEvent(id, stringAt(item, "name") ?? tool, item.arguments ?? item.action);
  const output = outputOf(item.output ?? item.outputs ?? item.results ?? item.error);
  return [runByProvider(call, type), { kind: "result", id, output }];
}

/** Whether a value is a message or an item of the Responses API, and not something that holds them. */
export function isMessage(value: Json | undefined): boolean {
  return (
    stringAt(value, "role") !== undefined || /_call(_output|_result)?$|^reasoning$/.test(stringAt(value, "type") ?? "")
  );
}

/** The words in a message's content, which is a string or a list of parts. */
export function wordsOf(content: Json | undefined): string {
  if (typeof content === "string") return content;
  const isText = (part: Json) => /^((in|out)put_)?text$/.test(stringAt(part, "type") ?? "");
  return listAt(content)
    .filter(isText)
    .flatMap((part) => stringAt(part, "text") ?? [])
    .join("\n");
}

/** The events of one message: its calls as one turn or, if it has neither calls nor results, its words. */
function messageEvents(role: string, text: string, events: LogEvent[]): LogEvent[] {
  const first = events.find((event) => event.kind === "call");
  if (first) first.opensTurn = true;
  const isSpeech = events.length === 0 && text.trim() && role !== "system" && role !== "developer";
  const all: LogEvent[] = isSpeech ? [{ kind: "speech", role, text: text.trim() }] : events;
  sayBefore(all, speechOf(role, text));
  return all;
}

/** Stands for what may be a call in a form that is not read. It cannot be replayed, so the run has a gap there. */
function unreadCall(form: string): LogEvent[] {
  const [id, skip] = ["unread call", UNREAD_FORM];
  return [
    { kind: "call", id, tool: form.slice(0, 60), arguments: "{}", skip },
    { kind: "result", id, output: { unknown: skip } },
  ];
}

const ROLE_OF_CALLS = /tool|function|^(observation|ipython|action)$/;
const CALL_IN_PROSE = /<tool_call>\s*[{<]|<function=\w|<invoke name=|\[TOOL_CALLS\]|<\|python_tag\|>/;
const MEMBER_OF_CALLS = /^(actions|invocations|tool_?(name|input|requests?))$/i;

/** What shows that a message in which nothing was found is a call or a result all the same. */
function signOfCall(message: JsonObject, role: string): string | undefined {
  if (ROLE_OF_CALLS.test(role)) return `role ${role}`;
  if (role !== "assistant") return undefined;
  const member = Object.entries(message).find(
    ([name, value]) => MEMBER_OF_CALLS.test(name) && Object.keys(value ?? {}).length > 0,
  );
  return member?.[0] ?? CALL_IN_PROSE.exec(wordsOf(message.content))?.[0].split(/[\s{]/)[0];
}

export function eventsOfMessage(message: Json, builder: RunBuilder): LogEvent[] {
  const [events, at] = [eventsInAnyDialect(message, builder), stampOf(message)];
  for (const event of events) if (at && event.kind !== "speech") event.at = at;
  return events;
}

/** Every dialect is tried on every message: they cannot be mistaken for each other, and real files mix them. */
function eventsInAnyDialect(message: Json, builder: RunBuilder): LogEvent[] {
  const role = stringAt(message, "role")?.toLowerCase();
  const type = stringAt(message, "type");
  if (isJsonObject(message) && role !== undefined) {
    const blocks = anthropicEvents(message);
    const own =
      blocks.length > 0 && !message.tool_calls && !message.function_call ? [] : openAiChatEvents(message, role);
    // LangChain repeats a message's tool_use blocks in its tool_calls.
    const ownIds = new Set(own.map((event) => "id" in event && event.id));
    const events = [...blocks.filter((event) => "id" in event && !ownIds.has(event.id)), ...own];
    const foreign = foreignCallIn(message) ?? (events.length === 0 ? signOfCall(message, role) : undefined);
    return messageEvents(
      role,
      wordsOf(message.content),
      foreign === undefined ? events : [...unreadCall(foreign), ...events],
    );
  }
  if (!isJsonObject(message) || type === undefined) throw new InputError('expected an object with a "role"');
  const events = responsesEvents(message, type);
  if (!events) builder.leaveOut(`item of unknown type ${JSON.stringify(type.slice(0, 60))}`);
  // LangChain's messages have a type in place of a role. Those that are only words hide no call.
  const body = message.data ?? message;
  const isSpeech = /^(human|ai|system)$/.test(type) && listAt(body, "tool_calls").length === 0 && !foreignCallIn(body);
  return events ?? (isSpeech ? [] : unreadCall(type));
}

export function eventsOfMessages(messages: Json[], field: string, builder: RunBuilder): LogEvent[] {
  let calls = 0;
  // A system message gives no event, and waits for the next that does.
  const waiting: Message[] = [];
  return messages.flatMap((message, index) => {
    try {
      const events = eventsOfMessage(message, builder);
      if (events.length > 0) sayBefore(events, waiting.splice(0));
      else
        waiting.push(
          ...speechOf(stringAt(message, "role")?.toLowerCase() ?? "", wordsOf(memberOf(message, "content"))),
        );
      calls += events.filter(({ kind }) => kind === "call").length;
      checkLimit("steps", calls, "the run is over");
      return events;
    } catch (error) {
      throw error instanceof InputError ? new InputError(`field "${field}[${index}]": ${error.message}`) : error;
    }
  });
}
