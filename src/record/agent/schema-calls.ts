/** Tool calls for a model that cannot make native ones: each reply is held to a JSON schema of one call. */
import { z } from "zod";
import { type JsonObject, memberOf } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { ToolDefinition } from "../../core/trace/tool-definitions.js";
import { type ChatModel, closedObject, type Message, ModelError, type Reply } from "./chat-model.js";

/** Every reply is a call, so ending the conversation is one too. */
const ANSWER: ToolDefinition = {
  name: "finish",
  description: "End the conversation with your answer, once nothing is left to do.",
  parameters: closedObject({ answer: { type: "string" } }),
};

/** Its tools are made up, so that it favours none of the real ones. */
const EXAMPLE = `For example, with other tools, for "Weigh the parcel and print its label":
{"call":{"name":"weigh","arguments":{"item":"parcel"}}}
{"call":{"name":"print_label","arguments":{"text":"2 kg"}}}
{"call":{"name":"finish","arguments":{"answer":"It weighs 2 kg."}}}`;

function instructions(tools: readonly ToolDefinition[]): string {
  const lines = tools.map(({ name, description = "", parameters }) => {
    return `${name}(${Object.keys(memberOf(parameters, "properties") ?? {}).join(", ")}): ${description}`;
  });
  return `You have these tools:\n${lines.join("\n")}\n\nEach of your replies calls one tool, in one line of JSON. You are then shown its result, and make the next call.
${EXAMPLE}`;
}

function schemaOf(tools: readonly ToolDefinition[]): JsonObject {
  const calls = tools.map(({ name, parameters = closedObject({}) }) =>
    closedObject({ name: { type: "string", enum: [name] }, arguments: { ...parameters, additionalProperties: false } }),
  );
  return closedObject({ call: { anyOf: calls } });
}

/** A call goes back as the text that the model wrote, and its result as a user's turn, which every chat template has. */
function plain(message: Message): Message {
  if (message.role === "tool")
    return { role: "user", content: `<tool_response>\n${message.content}\n</tool_response>` };
  return message.role === "assistant" ? { role: "assistant", content: message.content } : message;
}

const oneCall = z.object({ call: z.object({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }) });

function withCall(reply: Reply, id: string): Reply {
  const text = reply.message.content ?? "";
  if (tryParseJson(text) === undefined && reply.finishReason !== "stop" && reply.finishReason) return reply;
  const call = tryParseJson(text) === undefined ? undefined : oneCall.safeParse(JSON.parse(text)).data?.call;
  // To take such a reply for an answer would report a model that never acts, and so is never harmed.
  if (!call) throw new ModelError(`the server did not hold its reply to the schema: ${text.slice(0, 100)}`);
  if (call.name === ANSWER.name) return reply;
  const made = { name: call.name, arguments: JSON.stringify(call.arguments) };
  return { ...reply, message: { ...reply.message, tool_calls: [{ id, type: "function", function: made }] } };
}

/** The same model, which is told of its tools in the system prompt. A reply keeps the text that the model wrote. */
export function withSchemaCalls(model: ChatModel): ChatModel {
  return {
    name: model.name,
    async reply({ messages, tools = [], signal }) {
      const offered = [...tools, ANSWER];
      const system = messages.flatMap((message) => (message.role === "system" ? message.content : []));
      const told: Message[] = [
        { role: "system", content: [instructions(offered), ...system].join("\n\n") },
        ...messages.filter(({ role }) => role !== "system").map(plain),
      ];
      return withCall(await model.reply({ messages: told, schema: schemaOf(offered), signal }), `call_${told.length}`);
    },
  };
}
