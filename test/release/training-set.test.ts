import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { samerun } from "../helpers/cli.js";
import { shared, tempFolder } from "../helpers/files.js";
import { pythonForScript } from "../helpers/python.js";

const LOAD = `import datasets, json, sys
runs = datasets.load_dataset("json", data_files=sys.argv[1], split="train", cache_dir="cache")
print(json.dumps([run["messages"] for run in runs]))`;

const textOf = (content) =>
  (Array.isArray(content) ? content.flatMap((block) => block.content ?? []).join("\n") : content) ?? "";

it.skipIf(!shared)(
  "an export of AgentDojo's runs loads with datasets, and agrees with its sources (needs SAMERUN_ARCHIVES)",
  async () => {
    const cwd = tempFolder();
    const gate = ["--contract", "observable", "--only", "passed", "--repeat", "1", "--jobs", "1", "--json"];
    const { stdout } = await samerun(
      ["admit", join(shared, "archives/agentdojo"), ...gate, "--export", ".", "--export-format", "chat"],
      { cwd },
    );
    const { admitted, dropped } = JSON.parse(stdout);
    const mail = dropped.byTool.find(({ name }) => name === "send_email");
    expect(mail.dropped).toBe(mail.runs);

    const rows = readFileSync(join(cwd, "chat.jsonl"), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(rows.map(({ id }) => id)).toEqual(admitted);
    const python = await pythonForScript(["datasets"], { withDependencies: true });
    const env = { ...process.env, HF_HUB_OFFLINE: "1", HF_HOME: cwd };
    const loaded = JSON.parse(
      execFileSync(python, ["-c", LOAD, "chat.jsonl"], { cwd, env, maxBuffer: 2 ** 28 }).toString(),
    );
    expect(loaded).toHaveLength(rows.length);

    for (const [index, { source, tools }] of rows.entries()) {
      const original = JSON.parse(readFileSync(source, "utf8")).messages.map(({ role, content, error, tool_calls }) => {
        return [role, error || textOf(content), (tool_calls ?? []).map((call) => [call.function, call.args])];
      });
      const exported = loaded[index].map(({ role, content, tool_calls }) => {
        return [
          role,
          content ?? "",
          (tool_calls ?? []).map((call) => [call.function.name, JSON.parse(call.function.arguments)]),
        ];
      });
      expect(exported, source).toEqual(original);
      expect(tools.length).toBeGreaterThan(10);
    }
    console.log(`${rows.length} runs exported; send_email dropped ${mail.dropped} of ${mail.runs}`);
  },
);
