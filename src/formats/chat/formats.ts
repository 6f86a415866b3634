import type { ArchiveFile } from "../archive-file.js";
import { listAt, memberOf } from "../calls/events.js";
import type { Format } from "../format.js";
import { historyOf, replyOf, requestOf, responseOf } from "./bodies.js";
import { messageOfRow, readChatLog, rowsOf } from "./chat-log.js";

const ROLE = /"role"\s*:\s*"(system|developer|user|assistant|tool)"/i;

async function isChatLog(file: ArchiveFile): Promise<boolean> {
  const [first, head] = [await file.first(), await file.head()];
  const holdsMessages = (first === undefined ? [] : rowsOf(first)).some(
    (row) =>
      historyOf(requestOf(row)) ||
      replyOf(responseOf(row) ?? row) ||
      messageOfRow(row) ||
      (memberOf(row, "id") && Array.isArray(memberOf(row, "calls"))) ||
      memberOf(listAt(row, "calls")[0], "tool"),
  );
  if (holdsMessages) return true;
  if (!/^\s*[[{]/.test(head)) return !head.trim() && file.name.endsWith(".jsonl");
  // A broken file, or JSON Lines that open with something else.
  const mayHoldMore = first === undefined || /^\s*\{.*\}\s*\n\s*\{/.test(head);
  return mayHoldMore && (ROLE.test(head) || /"(messages|calls)"\s*:\s*\[/.test(head));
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

export const chatFormats: Format[] = [
  chatFormat("calls", 'JSON Lines of {"id", "calls": [{"tool", "arguments"}]}', /"calls"\s*:\s*\[/),
  chatFormat("anthropic", "Anthropic messages, and Claude Code sessions", /"type"\s*:\s*"\w*tool_(use|result)"/),
  chatFormat(
    "openai-responses",
    "items, requests and responses of OpenAI's Responses API",
    /"type"\s*:\s*"\w+_call(_output)?"|"object"\s*:\s*"response"/,
  ),
  chatFormat("openai-chat", 'OpenAI chat messages, as in JSON Lines of {"id", "messages"}', /^/),
];
