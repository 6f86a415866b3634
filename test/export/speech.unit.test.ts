import { join } from "node:path";
import { expect, it } from "vitest";
import { chatMessages } from "../../src/analyses/export/chat-messages.js";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

async function read(rows: object[]) {
  const path = join(tempFolder({ "log.jsonl": jsonLines(rows) }), "log.jsonl");
  for await (const trace of readArchives([path], { problems: noProblems() })) return trace;
}

const ask = { role: "user", content: "Tea?" };
const use = {
  role: "assistant",
  content: [
    { type: "text", text: "Brewing." },
    { type: "tool_use", id: "c", name: "brew", input: {} },
  ],
};
const done = { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "ready" }] };
const last = { role: "assistant", content: "Here." };
const request = (messages: object[]) => ({ model: "m", system: "Be kind.", tools: [{ name: "brew" }], messages });
const items = [
  ask,
  { role: "assistant", content: "Brewing." },
  { type: "function_call", call_id: "c", name: "brew", arguments: "{}" },
  { type: "function_call_output", call_id: "c", output: "ready" },
  last,
];

it.each([
  ["one of Anthropic's runs", [{ id: "a", ...request([ask, use, done, last]) }]],
  [
    "a log of requests",
    [
      { request: request([ask]), response: use },
      { request: request([ask, use, done]), response: last },
    ],
  ],
  [
    "a run of the Responses API",
    [{ id: "a", model: "m", instructions: "Be kind.", tools: [{ name: "brew" }], input: items }],
  ],
])("keeps the words, the model and the tools of %s", async (_, rows) => {
  const trace = await read(rows);
  expect([trace.model, trace.tools]).toEqual(["m", '[{"name":"brew"}]']);
  expect(
    chatMessages(trace).messages.map(({ role, content, tool_calls }) => [role, content, tool_calls?.length]),
  ).toEqual([
    ["system", "Be kind.", undefined],
    ["user", "Tea?", undefined],
    ["assistant", "Brewing.", 1],
    ["tool", "ready", undefined],
    ["assistant", "Here.", undefined],
  ]);
});
