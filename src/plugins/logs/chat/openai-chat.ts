import type { Json, JsonObject } from "../../../core/trace/json.js";
import { InputError } from "../../../support/errors.js";
import { type CallEvent, callEvent, idOf, type LogEvent, listAt, memberOf, stringAt } from "../calls/events.js";
import { outputOf } from "../calls/output.js";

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
    const id = idOf(message.tool_call_id ?? listAt(message, "tool_call_ids")[0]);
    const tool = stringAt(message, "name") ?? stringAt(message, "function");
    return [{ kind: "result", id, ...(tool && { tool }), output: outputOf(message.content) }];
  }
  const calls = message.tool_calls ?? [];
  if (!Array.isArray(calls)) throw new InputError('"tool_calls" must be a list');
  if (calls.length === 0 && message.function_call) return [toolCall(message.function_call, '"function_call"')];
  return calls.map((call, index) => toolCall(call, `"tool_calls"[${index}]`));
}
