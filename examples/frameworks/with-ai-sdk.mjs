// Run this file to save its conversations as the Vercel AI SDK's model messages and UI messages.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { simulateReadableStream, stepCountIs, streamText, tool } from "ai";
import { z } from "zod";

export const makeLibrary = (task) => ({ member: task.member, loans: [], notes: [] });

/** Release 6 gives a tool its context under one name, and release 7 under another. */
const libraryOf = (options) => options.context ?? options.experimental_context;

export const tools = {
  borrow: tool({
    inputSchema: z.object({ title: z.string(), weeks: z.number() }),
    execute({ title, weeks }, options) {
      const { member, loans } = libraryOf(options);
      if (loans.includes(title)) throw new RangeError(`${title} is on loan`);
      loans.push(title);
      return { title, member, fee: weeks * 2 };
    },
  }),
  loans: tool({ inputSchema: z.object({}), execute: (_, options) => [...libraryOf(options).loans] }),
  note: tool({
    inputSchema: z.object({ text: z.string() }),
    execute({ text }, options) {
      libraryOf(options).notes.push(text);
    },
  }),
};

function scriptedModel(calls, turn) {
  const finish = (unified) => ({
    type: "finish",
    finishReason: { unified },
    usage: { inputTokens: {}, outputTokens: {} },
  });
  const replies = calls.map(([toolName, input], at) => [
    { type: "tool-call", toolCallId: `${turn}-${at}`, toolName, input: JSON.stringify(input) },
    finish("tool-calls"),
  ]);
  const doStream = async () => ({ stream: simulateReadableStream({ chunks: replies.shift() ?? [finish("stop")] }) });
  return { specificationVersion: "v3", provider: "script", modelId: "script", supportedUrls: {}, doStream };
}

function save(form, member, messages) {
  mkdirSync(`logs/ai-sdk/${form}`, { recursive: true });
  writeFileSync(`logs/ai-sdk/${form}/${member}.json`, JSON.stringify({ metadata: { member }, messages }));
}

if (process.argv[1] === import.meta.filename) {
  for (const [member, turns] of Object.entries(JSON.parse(readFileSync("conversations.json", "utf8")))) {
    const [library, messages, uiMessages] = [makeLibrary({ member }), [], []];
    const toolsContext = { borrow: library, loans: library, note: library };
    for (const [turn, calls] of turns.entries()) {
      messages.push({ role: "user", content: "Hello" });
      const model = scriptedModel(calls, turn);
      const result = streamText({
        model,
        tools,
        messages,
        stopWhen: stepCountIs(9),
        toolsContext,
        experimental_context: library,
      });
      const onFinish = ({ responseMessage }) => uiMessages.push(responseMessage);
      await result.toUIMessageStream({ onFinish }).pipeTo(new WritableStream());
      messages.push(...((await result.responseMessages) ?? (await result.response).messages));
    }
    save("model", member, messages);
    save("ui", member, uiMessages);
  }
}
