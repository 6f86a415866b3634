import { join } from "node:path";
import { ArchiveFile } from "../../src/core/archive/archive-file.js";
import type { Trace } from "../../src/core/trace/trace.js";
import { logs } from "../../src/plugins/logs/index.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

export async function readPath(path: string) {
  const file = new ArchiveFile(path);
  const read = { format: "", traces: [] as Trace[], unreadable: [] as string[], warnings: [] as string[] };
  for (const format of logs.formats) {
    if ((await format.detect(file)) !== "archive") continue;
    read.format = format.name;
    for await (const item of format.read(file)) {
      if ("trace" in item) read.traces.push(item.trace);
      else if ("warning" in item) read.warnings.push(item.warning);
      else read.unreadable.push(item.unreadable);
    }
    break;
  }
  return read;
}

/** Reads a file with this content; a list is written as JSON Lines. */
export function read(content: string | Uint8Array | unknown[], name = "log.jsonl") {
  return readPath(join(tempFolder({ [name]: Array.isArray(content) ? jsonLines(content) : content }), name));
}

/** Each step as `tool arguments -> output`, with `?reason` for an unknown output. */
export function stepsOf(trace: Trace | undefined): string[] {
  return (trace?.steps ?? []).map(({ action, output }) => {
    const call = action.kind === "call" ? `${action.tool} ${action.arguments}` : action.code;
    return `${call} -> ${"text" in output ? output.text : `?${output.unknown}`}`;
  });
}

export const user = (content: string) => ({ role: "user", content });

export const asks = (...calls: [id: string | undefined, name: string, json?: unknown][]) => ({
  role: "assistant",
  content: null,
  tool_calls: calls.map(([id, name, json = "{}"]) => ({ id, type: "function", function: { name, arguments: json } })),
});

export const answers = (id: string | undefined, content: unknown, name?: string) => ({
  role: "tool",
  tool_call_id: id,
  name,
  content,
});

/** Calls as other APIs and frameworks write them, in a message that is otherwise harmless. */
export const FOREIGN_CALLS = [
  { content: [{ type: "tool-call", toolCallId: "x", toolName: "wipe", input: {} }] },
  { content: [{ type: "toolCall", id: "x", name: "wipe", arguments: {} }] },
  { content: [{ type: "function_call", name: "wipe", arguments: "{}" }] },
  { content: [{ type: "action", name: "wipe" }] },
  { content: [{ toolUse: { toolUseId: "x", name: "wipe", input: {} } }] },
  { content: { type: "tool_call", name: "wipe", args: {} } },
  { parts: [{ functionCall: { name: "wipe", args: {} } }] },
  { parts: [{ type: "tool-wipe", toolCallId: "x", input: {} }] },
  { content: "", toolCalls: [{ name: "wipe", args: {} }] },
  { content: "", toolInvocations: [{ toolName: "wipe", args: {} }] },
  { content: "", additional_kwargs: { tool_calls: [{ function: { name: "wipe", arguments: "{}" } }] } },
].map((message) => ({ role: "assistant", ...message }));
