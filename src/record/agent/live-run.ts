import type { z } from "zod";
import { isJsonObject, type Json } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";
import { InputError } from "../../support/errors.js";
import { type modelTask, toolsIn } from "../inputs.js";
import type { FinishOptions, Recording } from "../recording.js";
import type { ChatModel, Message, ToolDefinition } from "./chat-model.js";
import { converse } from "./converse.js";

export interface LiveOptions {
  model: ChatModel;
  tools?: ToolDefinition[];
  maxCalls: number;
  maxSeconds: number;
}

const CELL_TOOL: ToolDefinition = {
  name: "execute",
  description: "Runs a cell of code in the environment, and gives what it printed.",
  parameters: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
};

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
  const act = (tool: string, argumentsJson: string, turn: number) => {
    const given: Json = parseJson(argumentsJson);
    const isCell = tool === CELL_TOOL.name && recording.methods.includes("execute");
    const code = isCell && isJsonObject(given) ? given.code : undefined;
    if (typeof code === "string") return recording.execute(code, turn);
    return recording.call(tool, argumentsJson, turn);
  };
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
