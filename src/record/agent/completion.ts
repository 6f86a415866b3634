/** Reads the body of a chat completion, as OpenAI and the servers that imitate it write one. */
import { APIError } from "openai";
import { z } from "zod";
import { validate } from "../../support/validate.js";
import type { Reply } from "./chat-model.js";

const returned = z.json().optional();

/** DeepSeek's, OpenRouter's, LiteLLM's and Gemini's, in that order. A later request may be refused without them. */
const providerFields = {
  reasoning_content: returned,
  reasoning_details: returned,
  thinking_blocks: returned,
  extra_content: returned,
};

const toolCall = z.object({
  id: z.string().nullish(),
  // Some local servers send the arguments as an object.
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
  extra_content: returned,
});

/** Mistral's reasoning models answer in parts, of which only the text is the answer. */
const parts = z
  .array(z.object({ type: z.string(), text: z.string().optional() }))
  .transform((all) => all.flatMap(({ type, text }) => (type === "text" && text ? text : [])).join(""));

const choice = z.object({
  message: z.object({
    content: z.union([z.string(), parts]).nullish(),
    refusal: z.string().nullish(),
    tool_calls: z.array(toolCall).nullish(),
    ...providerFields,
  }),
  finish_reason: z.string().nullish(),
});

const completion = z.object({
  choices: z.tuple([choice], choice),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish().catch(undefined),
});

const reported = z.union([
  z
    .string()
    .min(1)
    .transform((message) => ({ message, code: undefined })),
  z.object({ message: z.string().min(1), code: z.coerce.number().int().min(400).max(599).optional().catch(undefined) }),
]);
const withError = z.object({ error: reported });
const firstChoice = z.object({ choices: z.tuple([z.looseObject({})], z.unknown()) });

/** The provider broke off, whatever text it had written by then. */
const FAILED_FINISH = /^(error|abort|insufficient_system_resource|network_error|.*malformed_function_call)$/i;

/** A router has sent 200 before its provider fails, so it reports the failure in the body, with the real status. */
function throwIfFailed(body: unknown): void {
  const [first] = firstChoice.safeParse(body).data?.choices ?? [];
  const error = (withError.safeParse(body).data ?? withError.safeParse(first).data)?.error;
  if (error) throw new APIError(error.code, undefined, error.message, undefined);
  const reason = String(first?.finish_reason);
  if (FAILED_FINISH.test(reason)) throw new Error(`the provider broke off its reply (${reason})`);
}

const present = <Fields extends object>(fields: Fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value != null)) as Fields;

export function replyOf(body: unknown): Reply {
  throwIfFailed(body);
  const { choices, usage } = validate(completion, body, "the reply is not a chat completion");
  const [{ message, finish_reason }] = choices;
  const { content, refusal, tool_calls, ...kept } = message;
  const calls = (tool_calls ?? []).map(({ id, function: { name, arguments: given }, ...keptOfCall }, index) => ({
    id: id || `call_${index + 1}`,
    type: "function" as const,
    function: { name, arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}) },
    ...present(keptOfCall),
  }));
  return {
    message: {
      role: "assistant",
      content: content ?? refusal ?? null,
      ...(calls.length > 0 && { tool_calls: calls }),
      ...present(kept),
    },
    ...(usage && { tokens: { input: usage.prompt_tokens, output: usage.completion_tokens } }),
    ...(finish_reason && { finishReason: finish_reason }),
  };
}
