import type { JsonObject } from "../../../core/trace/json.js";
import { InputError } from "../../../support/errors.js";
import { callEvent, idOf, type LogEvent, PROVIDER_RUN, stringAt } from "../calls/events.js";
import { outputOf } from "../calls/output.js";

/** Tools that the API defines and the client runs, by the member that holds their arguments. */
const CLIENT_TOOLS = new Map([
  ["computer_call", "action"],
  ["shell_call", "action"],
  ["local_shell_call", "action"],
  ["apply_patch_call", "operation"],
]);
const NOT_CALLS = /^(message|reasoning|item_reference|compaction|mcp_list_tools|mcp_approval_re(quest|sponse))$/;

function nameOf(item: JsonObject, type: string): string {
  const name = stringAt(item, "name");
  if (!name) throw new InputError(`a "${type}" item has no "name"`);
  return name;
}

/** The events of an item of OpenAI's Responses API, or undefined if its type is unknown. */
export function responsesEvents(item: JsonObject, type: string): LogEvent[] | undefined {
  const id = idOf(item.call_id ?? item.id);
  if (type === "function_call") return [callEvent(id, nameOf(item, type), item.arguments)];
  if (type === "custom_tool_call") return [callEvent(id, nameOf(item, type), { input: item.input ?? "" })];
  if (type.endsWith("_call_output")) return [{ kind: "result", id, output: outputOf(item.output) }];
  if (!type.endsWith("_call")) return NOT_CALLS.test(type) ? [] : undefined;
  const tool = type.slice(0, -"_call".length);
  const member = CLIENT_TOOLS.get(type);
  if (member) return [callEvent(id, tool, item[member] ?? { actions: item.actions ?? null })];
  const call = callEvent(id, stringAt(item, "name") ?? tool, item.arguments ?? item.action);
  const output = outputOf(item.output ?? item.outputs ?? item.results ?? item.error);
  return [
    { ...call, skip: PROVIDER_RUN },
    { kind: "result", id, output },
  ];
}
