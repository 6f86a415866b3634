/** A run as the messages of OpenAI's chat completions. */
import { conversationOf } from "../../core/trace/conversation.js";
import type { JsonObject, JsonText } from "../../core/trace/json.js";
import { CELL_TOOL } from "../../core/trace/tool-definitions.js";
import type { Action, Step, Trace } from "../../core/trace/trace.js";

/** The cells that are a single call with plain arguments, by their code. */
export type CellCalls = ReadonlyMap<string, { name: string; arguments: JsonText }>;

function functionOf(action: Action, cells: CellCalls): JsonObject {
  if (action.kind === "call") return { name: action.tool, arguments: action.arguments };
  return cells.get(action.code) ?? { name: CELL_TOOL.name, arguments: JSON.stringify({ code: action.code }) };
}

/**
 * What the agent saw and did, so a user's own calls are left out. Calls are numbered afresh, since an archive's ids may
 * be blank or repeated. `lacksResults` says that some result is not in the archive, and stands as an empty text.
 */
export function chatMessages(trace: Trace, cells: CellCalls = new Map()) {
  let lacksResults = false;
  const messages = conversationOf(trace).flatMap(({ role, text, calls = [] }): JsonObject[] => {
    if (calls.length === 0) return [{ role, content: text ?? "" }];
    if (role !== "assistant") return text ? [{ role, content: text }] : [];
    const exchanges = calls.map(({ step, shown }) => {
      const { action, output } = trace.steps[step - 1] as Step;
      const content = shown ?? ("text" in output ? output.text : undefined);
      lacksResults ||= content === undefined;
      const id = `call_${step}`;
      const call = { id, type: "function", function: functionOf(action, cells) };
      return { call, result: { role: "tool", tool_call_id: id, content: content ?? "" } };
    });
    const issued = { role, content: text ?? null, tool_calls: exchanges.map(({ call }) => call) };
    return [issued, ...exchanges.map(({ result }) => result)];
  });
  return { messages, lacksResults };
}
