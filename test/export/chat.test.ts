import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";

const TILL = `export class Environment {
  call(tool, { count }) { return tool === "stamp" ? String(Date.now()) : String(count * 2); }
  verdict() { return { success: true }; }
}`;

const TOOLS = [{ type: "function", function: { name: "double", parameters: { type: "object" } } }];

function messages(tool: string, result: string | null) {
  const call = (step: number) => ({
    id: `call_${step}`,
    type: "function",
    function: { name: tool, arguments: '{"count":2.0}' },
  });
  return [
    { role: "system", content: "Be brief.\n" },
    { role: "user", content: " Double two, twice." },
    { role: "assistant", content: "At once.", tool_calls: [call(1), call(2)] },
    ...[1, 2].map((step) => ({ role: "tool", tool_call_id: `call_${step}`, content: result })),
    { role: "assistant", content: "Four." },
  ];
}

const files = {
  "till.mjs": TILL,
  "runs.jsonl": jsonLines([
    { id: "good", family: "sums", model: "m", tools: TOOLS, messages: messages("double", "4"), verdict: true },
    { id: "failed", family: "sums", messages: messages("double", "4"), verdict: false },
    { id: "timed", family: "mail", messages: messages("stamp", "0"), verdict: true },
    { id: "cut", family: "sums", messages: messages("double", null), verdict: true },
  ]),
};

it("writes the passing runs that replay word for word, and says what it dropped or could not write", async () => {
  const cwd = tempFolder(files);
  const exported = () =>
    readFileSync(join(cwd, "set/chat.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  const options = ["--only", "passed", "--export", "set", "--export-format", "chat"];
  const replay = ["--env", "till.mjs", "--repeat", "1", "--out", "audit", ...sandboxFlags];
  const strict = await samerun(["admit", "runs.jsonl", "--contract", "observable", ...replay, ...options], { cwd });
  expect(exported()).toEqual([
    {
      version: 1,
      id: "runs/good",
      source: "runs.jsonl",
      family: "sums",
      model: "m",
      messages: messages("double", "4"),
      tools: TOOLS,
    },
  ]);
  expect(strict.stdout).toContain(
    "call:\n  stamp: 1 of 1\n  double: 1 of 2\nRuns dropped, by family:\n  mail: 1 of 1\n",
  );

  const loose = await samerun(["admit", "audit", "--contract", "verdict", ...options], { cwd });
  expect(exported().map(({ id }) => id)).toEqual(["runs/good", "runs/timed"]);
  expect(loose.stdout).toMatch(/Not written: 1 admitted run.*\nWithout tool schemas: 1/);
});
