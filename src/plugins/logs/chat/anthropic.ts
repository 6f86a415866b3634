import type { Json, JsonObject } from "../../../core/trace/json.js";
import { InputError } from "../../../support/errors.js";
import { callEvent, idOf, type LogEvent, listAt, memberOf, PROVIDER_RUN, stringAt } from "../calls/events.js";
import { outputOf } from "../calls/output.js";

function blockEvents(block: Json): LogEvent[] {
  const type = stringAt(block, "type") ?? "";
  if (type.endsWith("tool_result")) {
    const id = idOf(memberOf(block, "tool_use_id"));
    return [{ kind: "result", id, output: outputOf(memberOf(block, "content")) }];
  }
  if (!type.endsWith("tool_use")) return [];
  const tool = stringAt(block, "name");
  if (!tool) throw new InputError(`a "${type}" block has no "name"`);
  const call = callEvent(memberOf(block, "id"), tool, memberOf(block, "input") ?? memberOf(block, "arguments"));
  return [type === "tool_use" && !memberOf(block, "tool_type") ? call : { ...call, skip: PROVIDER_RUN }];
}

/** The calls and results among the content blocks of one of Anthropic's messages. */
export function anthropicEvents(message: JsonObject): LogEvent[] {
  return listAt(message, "content").flatMap(blockEvents);
}
