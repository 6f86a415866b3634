import { type ArchiveFile, type Format, type Json, memberOf, type Plugin } from "../../plugin.js";
import { aiSdkFormat } from "./ai-sdk/messages.js";
import { exchangeOf } from "./chat/bodies.js";
import { messageOfRow, readChatLog, rowsOf } from "./chat/chat-log.js";
import { inspectFormat } from "./inspect/reader.js";
import { checkpointsFormat } from "./langchain/checkpoints.js";
import { langChainFormat } from "./langchain/messages.js";
import { mcpFormat } from "./mcp.js";
import { sessionsFormat } from "./openai-agents/sessions.js";
import { agentTracesFormat } from "./openai-agents/traces.js";
import { otelFormat } from "./otel/reader.js";
import { pydanticAiFormat } from "./pydantic-ai/messages.js";

const ROLE = /"role"\s*:\s*"(system|developer|user|assistant|tool)"/i;
const CALL_ITEM = /"type"\s*:\s*"function_call_output"/;

function holdsCallsOrMessages(row: Json): boolean {
  const ofBatch = memberOf(row, "custom_id") && (memberOf(row, "params") ?? memberOf(row, "result", "message"));
  const { history, reply } = exchangeOf(ofBatch || row);
  if (history ?? reply ?? messageOfRow(row)) return true;
  const calls = memberOf(row, "calls");
  return Array.isArray(calls) && (memberOf(row, "id") ?? memberOf(calls[0], "tool")) !== undefined;
}

async function isChatLog(file: ArchiveFile): Promise<boolean> {
  const [first, head] = [await file.first(), await file.head()];
  if (first !== undefined && rowsOf(first).some(holdsCallsOrMessages)) return true;
  if (!/^\s*[[{]/.test(head)) return !head.trim() && file.name.endsWith(".jsonl");
  // A broken file, or JSON Lines that open with something else.
  const mayHoldMore = first === undefined || /^\s*\{.*\}[^\S\n]*\n\s*\{/.test(head);
  return mayHoldMore && (ROLE.test(head) || CALL_ITEM.test(head) || /"(messages|calls)"\s*:\s*\[/.test(head));
}

/** One reader serves them all, since a file's first runs may not show its dialect. `sign` only picks the name. */
function chatFormat(name: string, description: string, sign: RegExp): Format {
  return {
    name,
    description,
    detect: async (file) => (sign.test(await file.head()) && (await isChatLog(file)) ? "archive" : undefined),
    read: readChatLog,
  };
}

const chatFormats: Format[] = [
  chatFormat("calls", 'JSON Lines of {"id", "calls": [{"tool", "arguments"}]}', /"calls"\s*:\s*\[/),
  chatFormat("anthropic", "Anthropic messages, and Claude Code sessions", /"type"\s*:\s*"\w*tool_(use|result)"/),
  chatFormat(
    "openai-responses",
    "items, requests and responses of OpenAI's Responses API",
    /"type"\s*:\s*"\w+_call(_output)?"|"object"\s*:\s*"response"/,
  ),
  chatFormat("openai-chat", 'OpenAI chat messages, as in JSON Lines of {"id", "messages"}', /^/),
];

const frameworkFormats: Format[] = [
  checkpointsFormat,
  sessionsFormat,
  agentTracesFormat,
  langChainFormat,
  pydanticAiFormat,
  aiSdkFormat,
];

/** Formats that belong to no benchmark. Chat logs come last, since they take whatever has messages. */
export const logs: Plugin = {
  name: "logs",
  apiVersion: 1,
  formats: [inspectFormat, otelFormat, mcpFormat, ...frameworkFormats, ...chatFormats],
};
