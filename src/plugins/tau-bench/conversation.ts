/** Turns a tau-bench `traj` into the actions that its harness ran. */
import { z } from "zod";
import {
  type ArchivedOutput,
  isJsonObject,
  type Json,
  type Message as Said,
  type Step,
  schemas,
  stringifyJson,
  tryParseJson,
} from "../../plugin.js";

export const message = z.object({
  role: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["system", "developer", "user", "assistant", "tool"])),
  content: z.string().nullish(),
  tool_calls: z
    .array(z.object({ function: z.object({ name: z.string(), arguments: schemas.json }).nullish() }))
    .nullish(),
});

export type Message = z.output<typeof message>;

export interface Conversation {
  steps: Step[];
  /** What the agent said to the user. These change no data, but the grader searches them. */
  replies: string[];
  said: Said[];
  /** Why calls may be missing from `steps`. */
  gap?: string;
}

interface Issued {
  tool: string;
  arguments: Json | undefined;
  result?: string | null;
  /** A message holds its result, even if that is null. */
  answered?: boolean;
}

const REPLY_TOOL = "respond";
const TEXT_AGENT_PROMPT = "\n#Available tools\n";
const TEXT_AGENT_RESULT = "API output: ";

const reply = (content: string): Issued => ({ tool: REPLY_TOOL, arguments: { content } });

/** Call ids repeat, so results pair by position. The harness runs a message's first call and drops the others. */
function nativeCalls(messages: Message[], at: number): Issued[] {
  const calls = messages[at]?.tool_calls ?? [];
  if (!calls[0]?.function) return [reply(messages[at]?.content ?? "")];
  const issued: Issued[] = [];
  for (const [index, { function: call }] of calls.entries()) {
    const next = messages[at + 1 + index];
    const answer = next?.role === "tool" ? next : undefined;
    if (!call || (index > 0 && !answer)) break;
    const parsed = typeof call.arguments === "string" ? tryParseJson(call.arguments) : call.arguments;
    issued.push({ tool: call.name, arguments: parsed, result: answer?.content, answered: answer !== undefined });
    if (!answer) break;
  }
  return issued;
}

function writtenResult(answer: Message | undefined): string | undefined {
  const text = answer?.role === "user" ? answer.content : undefined;
  return text?.startsWith(TEXT_AGENT_RESULT) ? text.slice(TEXT_AGENT_RESULT.length) : undefined;
}

/** The `act` and `react` agents write a call as JSON after "Action:", and get its result as a user message. */
function writtenCalls(messages: Message[], at: number): Issued[] {
  const text = (messages[at]?.content ?? "").split("Action:").at(-1)?.trim() ?? "";
  const action = tryParseJson(text);
  if (!isJsonObject(action) || typeof action.name !== "string") return [reply(text)];
  const result = writtenResult(messages[at + 1]);
  return [{ tool: action.name, arguments: action.arguments, result, answered: result !== undefined }];
}

function stepOf({ tool, arguments: values, result }: Issued, turn: number): Step {
  const output: ArchivedOutput = typeof result === "string" ? { text: result } : { unknown: "it has no result" };
  if (isJsonObject(values)) return { action: { kind: "call", tool, arguments: stringifyJson(values) }, output, turn };
  return { action: { kind: "call", tool, arguments: "{}" }, output, turn, skip: "its arguments are not a JSON object" };
}

export function readConversation(messages: Message[]): Conversation {
  const writesCalls = messages[0]?.role === "system" && messages[0].content?.includes(TEXT_AGENT_PROMPT);
  const conversation: Conversation = { steps: [], replies: [], said: [] };
  let turn = 0;
  let resultsDue = 0;
  for (const [at, { role, content }] of messages.entries()) {
    const isResult = role === "tool" || writtenResult(messages[at]) !== undefined;
    // Later steps would run on another state than they did, so they are left out too.
    if (isResult && resultsDue-- <= 0) return { ...conversation, gap: `message ${at + 1} answers no call` };
    if (isResult) continue;
    const message: Said = { role: role === "developer" ? "system" : role, ...(content && { text: content }) };
    conversation.said.push(message);
    if (role !== "assistant") continue;
    for (const issued of (writesCalls ? writtenCalls : nativeCalls)(messages, at)) {
      if (issued.answered) resultsDue++;
      const said = isJsonObject(issued.arguments) ? issued.arguments.content : undefined;
      if (issued.tool === REPLY_TOOL && typeof said === "string") {
        conversation.replies.push(said);
        // A text agent's message also holds its thoughts, which the user never sees.
        message.text = said;
      } else message.calls = [...(message.calls ?? []), { step: conversation.steps.push(stepOf(issued, turn)) }];
    }
    turn++;
  }
  return conversation;
}
