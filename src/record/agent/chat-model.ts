import type { Json, JsonObject } from "../../core/trace/json.js";
import type { ToolDefinition } from "../../core/trace/tool-definitions.js";

/** What a provider adds to a reply and needs back unchanged, such as its reasoning or a signature. */
type ProviderFields = Partial<
  Record<"reasoning_content" | "reasoning_details" | "thinking_blocks" | "extra_content", Json>
>;

export type ToolCall = { id: string; type: "function"; function: { name: string; arguments: string } } & ProviderFields;

export type AssistantMessage = { role: "assistant"; content: string | null; tool_calls?: ToolCall[] } & ProviderFields;

/** A message in the shape of OpenAI's chat API. */
export type Message =
  | { role: "system"; content: string }
  | { role: "user"; content: string }
  | AssistantMessage
  | { role: "tool"; tool_call_id: string; content: string };

export type Tokens = { input: number; output: number };

export type Reply = {
  message: AssistantMessage;
  /** Absent if the server does not count them. */
  tokens?: Tokens;
  /** Such as `stop`, or `length` for a reply that was cut. */
  finishReason?: string;
};

export interface ChatRequest {
  messages: readonly Message[];
  tools?: readonly ToolDefinition[];
  /** A JSON Schema that the server is to hold the reply's text to. */
  schema?: JsonObject;
  signal?: AbortSignal;
}

/** The schema of an object with just these members, which is the only kind that OpenAI's strict mode takes. */
export function closedObject(properties: Record<string, JsonObject>): JsonObject {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** A model behind an endpoint, or a script that stands in for one. */
export interface ChatModel {
  readonly name: string;
  /** Rejects with a ModelError, or with an InputError if no later call could succeed either. */
  reply(request: ChatRequest): Promise<Reply>;
}

/** One call to a model failed, retries included. Only that run or step fails, and the others go on. */
export class ModelError extends Error {
  override readonly name = "ModelError";
}
