/** Lets a model act in a recorded environment. */

import type { z } from "zod";
import { isJsonObject, type JsonObject, type JsonText } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import { actionOfCall, CELL_TOOL, type ToolDefinition, toolsIn } from "../../core/trace/tool-definitions.js";
import { InputError } from "../../support/errors.js";
import type { modelTask } from "../inputs.js";
import type { FinishOptions, Recording } from "../recording.js";
import { type ChatModel, type ChatRequest, type Message, ModelError, type Reply, type ToolCall } from "./chat-model.js";

/** Asks a model, and notes its reply or its failure among the trace's `replies`, with `labels`. */
export async function askModel(
  recording: Pick<Recording, "note">,
  model: ChatModel,
  request: ChatRequest,
  labels: JsonObject = {},
): Promise<Reply | ModelError> {
  try {
    const reply = await model.reply(request);
    recording.note("replies", { ...labels, model: model.name, ...reply });
    return reply;
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    recording.note("replies", { ...labels, model: model.name, error: error.message });
    return error;
  }
}

export interface Conversation {
  recording: Recording;
  model: ChatModel;
  /** The messages that it starts with. */
  messages: readonly Message[];
  tools: ChatRequest["tools"];
  /** The most tool calls that the model may make, including malformed ones. */
  maxCalls: number;
  maxSeconds: number;
  /** The number of its first turn, for a trace that holds several conversations. */
  firstTurn?: number;
  /** These fields are added to the note of each reply. */
  labels?: JsonObject;
  /** Runs a call and gives what the model is to see. By default `recording.call`. */
  act?: (tool: string, argumentsJson: JsonText, turn: number) => Promise<string>;
}

export interface ConversationResult {
  /** `answered`: the model replied without a call. The others are a limit, or a model that failed or was cut. */
  ending: "answered" | "calls" | "time" | "error";
  /** The text of the model's last reply, or its error. */
  text: string;
  /** The error is only that the last reply was cut short. */
  cut?: true;
  calls: number;
  turns: number;
}

const MALFORMED = "Error: the arguments are not a JSON object, so the call was not run.";

const AT_THE_CAP = "its reply was cut at the token cap; raise --max-tokens";

/** A reply that ended for one of these reasons may have been about to make a call, so it is no answer. */
const CUT_REPLIES = new Map([
  ["length", AT_THE_CAP],
  ["max_tokens", AT_THE_CAP],
  ["model_length", "its reply was cut, since the model's context is full"],
  ["content_filter", "the provider's content filter stopped its reply"],
]);

/** An agent loop: runs the model's calls in order, until it answers without one or meets a limit. */
export async function converse(conversation: Conversation): Promise<ConversationResult> {
  const { recording, model, tools, maxCalls, firstTurn = 1, labels } = conversation;
  const act = conversation.act ?? ((tool, argumentsJson, turn) => recording.call(tool, argumentsJson, turn));
  const signal = AbortSignal.timeout(Math.min(Math.ceil(conversation.maxSeconds * 1000), 2 ** 31 - 1));
  const messages = [...conversation.messages];
  let calls = 0;

  const run = ({ function: { name, arguments: given } }: ToolCall, turn: number) => {
    const argumentsJson = given.trim() || "{}";
    return isJsonObject(tryParseJson(argumentsJson)) ? act(name, argumentsJson, turn) : MALFORMED;
  };

  for (let turns = 1; ; turns++) {
    const turn = firstTurn + turns - 1;
    const end = (ending: ConversationResult["ending"], text: string) => ({ ending, text, calls, turns });
    const reply = await askModel(recording, model, { messages, tools, signal }, { ...labels, turn });
    if (reply instanceof ModelError) return end(signal.aborted ? "time" : "error", reply.message);
    const text = reply.message.content ?? "";
    if (!reply.message.tool_calls?.length) {
      const cut = CUT_REPLIES.get(reply.finishReason ?? "");
      return cut ? { ...end("error", cut), cut: true } : end("answered", text);
    }
    messages.push(reply.message);
    for (const call of reply.message.tool_calls) {
      if (signal.aborted) return end("time", text);
      if (calls === maxCalls) return end("calls", text);
      calls++;
      messages.push({ role: "tool", tool_call_id: call.id, content: await run(call, turn) });
    }
  }
}

export interface LiveOptions {
  model: ChatModel;
  tools?: ToolDefinition[];
  maxCalls: number;
  maxSeconds: number;
}

/** The tools that the environment describes, else the one tool that runs its cells. */
async function offeredTools(recording: Recording): Promise<ToolDefinition[]> {
  const described = await recording.ask("tool-definitions");
  if (Array.isArray(described)) return toolsIn(described, 'the environment\'s invoke("tool-definitions")');
  if (recording.methods.includes("execute")) return [CELL_TOOL];
  throw new InputError("the model must be told of the environment's tools: list them in a file, and add --tools FILE");
}

/** Lets a model do one task. A run that meets a limit is complete and graded; one whose model failed is not. */
export async function playLive(
  recording: Recording,
  task: z.output<typeof modelTask>,
  { model, maxCalls, maxSeconds, ...options }: LiveOptions,
): Promise<FinishOptions> {
  const tools = task.tools ?? options.tools ?? (await offeredTools(recording));
  const messages: Message[] = [{ role: "user", content: task.prompt }];
  if (task.system) messages.unshift({ role: "system", content: task.system });
  const act = async (tool: string, argumentsJson: string, turn: number) =>
    (await recording.step(actionOfCall(tool, argumentsJson, recording.methods.includes("execute")), turn)).output;
  recording.note("prompts", { messages, tools });
  const { ending, text, calls, turns } = await converse({
    recording,
    model,
    messages,
    tools,
    maxCalls,
    maxSeconds,
    act,
  });
  recording.note("endings", { ending, calls, turns });
  return ending === "error" ? { incomplete: `the model failed: ${text}` } : {};
}
