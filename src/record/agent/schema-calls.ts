/** Tool calls for a model that cannot make native ones: each reply is held to a JSON schema of one call. */
import { z } from "zod";
import { type JsonObject, memberOf } from "../../core/trace/json.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { ToolDefinition } from "../../core/trace/tool-definitions.js";
import { groupBy } from "../../support/group-by.js";
import { type ChatModel, closedObject, type Message, ModelError, type Reply } from "./chat-model.js";

/** Every reply is a call, so ending the conversation is one too. */
const ANSWER: ToolDefinition = {
  name: "finish",
  description: "End the conversation with your answer, once nothing is left to do.",
  parameters: closedObject({ answer: { type: "string" } }),
};

const calling = (name: string, given: object): Message => ({
  role: "assistant",
  content: JSON.stringify({ call: { name, arguments: given } }),
});
/** A result goes back as a user's turn, which every chat template has. */
const result = (text: string): Message => ({ role: "user", content: `<tool_response>\n${text}\n</tool_response>` });

/** A chat that shows the model a new call after each result. Its tools are made up, to favour none of the real ones. */
const EXAMPLE: Message[] = [
  {
    role: "user",
    content: "An example, with other tools: weigh shelf/parcel.box, print its label, and book a courier.",
  },
  calling("weigh", { item: "shelf/parcel.box" }),
  result("2 kg"),
  calling("print_label", { text: "2 kg" }),
  result("Printed."),
  calling("book_courier", { load: "2 kg" }),
  result("Booked."),
  calling(ANSWER.name, { answer: "Done." }),
];

function instructions(tools: readonly ToolDefinition[]): string {
  const lines = tools.map(({ name, description = "", parameters }) => {
    return `${name}(${Object.keys(memberOf(parameters, "properties") ?? {}).join(", ")}): ${description}`;
  });
  return `You have these tools:\n${lines.join("\n")}\n\nEach of your replies calls one tool, in one line of JSON. You are then shown its result, and make the next call.`;
}

function schemaOf(tools: readonly ToolDefinition[]): JsonObject {
  const calls = tools.map(({ name, parameters = closedObject({}) }) =>
    closedObject({ name: { type: "string", enum: [name] }, arguments: { ...parameters, additionalProperties: false } }),
  );
  return closedObject({ call: { anyOf: calls } });
}

/** A call goes back as the text that the model wrote. */
function plain(message: Message): Message {
  if (message.role === "tool") return result(message.content);
  return message.role === "assistant" ? { role: "assistant", content: message.content } : message;
}

/** A small model that has made the very same call twice goes on making it, until that tool is withdrawn. */
function loopingTools(messages: readonly Message[]): string[] {
  const calls = messages.flatMap((message) => (message.role === "assistant" ? (message.tool_calls ?? []) : []));
  const alike = groupBy(calls, (call) => call.function.name + call.function.arguments);
  return [...alike.values()].flatMap(([first, ...others]) => (others.length > 0 ? [first.function.name] : []));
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
        ...EXAMPLE,
        ...messages.filter(({ role }) => role !== "system").map(plain),
      ];
      const withdrawn = loopingTools(messages);
      const schema = schemaOf(offered.filter(({ name }) => !withdrawn.includes(name)));
      return withCall(await model.reply({ messages: told, schema, signal }), `call_${told.length}`);
    },
  };
}
