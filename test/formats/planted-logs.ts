/** Plants one change at a time in the files of every reader, and audits them all, with their unchanged twins, at once. */

import { join, relative, sep } from "node:path";
import seedrandom from "seedrandom";
import { writeLog } from "../benchmarks/appworld/write-log.js";
import { auditJson } from "../helpers/cli.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { FOREIGN_CALLS } from "./read.js";

/** Each output shows the tool and the sum so far, so a change to any call shows in what follows. */
const ENVIRONMENT = `import json

class Environment:
    def __init__(self, task):
        self.total = 0
    def call(self, tool, arguments):
        self.total += arguments.get("n", 0)
        return f"{tool} made it {self.total}\\nok"
    def execute(self, code):
        tool, _, n = code.rstrip(")").partition("(")
        return self.call(tool, {"n": int(n)})
    def verdict(self):
        parts = {"reward": 1, "security": True}
        return {"success": True, "tests": {"a": True, "b": True}, "parts": parts, "diagnostics": json.dumps({"r_outputs": 1})}
`;

interface Call {
  id: string;
  tool: string;
  n: number;
  text: string;
}

/** Marks a place in a file. It gives the true value, unless one of `changes` is the one being planted. */
type At = (place: string, value: unknown, ...changes: unknown[]) => unknown;

const output = (at: At, { text }: Call) =>
  at(
    "output",
    text,
    `${text}.`,
    text.slice(1),
    text.toUpperCase(),
    text.replace(/\d/, "$&0"),
    text.replace("\n", " "),
    "",
  );
const result = (at: At, call: Call) =>
  at("result", output(at, call), null, [call.text], { text: call.text }, [{ type: "text", text: call.text, score: 1 }]);
const parts = (at: At, call: Call) => [
  { type: "text", text: output(at, call) },
  ...at("part", [], [{ type: "text", text: "more" }], [{ type: "image", data: "AA==", mimeType: "image/png" }]),
];
const tool = (at: At, call: Call) => at("tool", call.tool, `${call.tool}s`, call.tool.toUpperCase());
const input = (at: At, { n }: Call) => at("arguments", { n }, { n: n + 1 }, { n: -n }, { m: n }, {});
const inputText = (at: At, call: Call) => {
  const text = JSON.stringify(input(at, call));
  return at("arguments' text", text, text.slice(0, -1), text.replace("}", ".0}"));
};
const code = (at: At, call: Call) => `${tool(at, call)}(${at("arguments", call.n, call.n + 1, -call.n)})`;
const pair = (at: At, asked: object, answered: object) => at("lost half", [asked, answered], [asked], [answered]);

const verdict = (at: At) => ({
  success: at("success", true, false),
  passed: at("count", 2, 1),
  failed: at("count", 0, 1),
  total: at("count", 2, 3),
  parts: { reward: at("reward", 1, 0.25, "1"), security: at("flag", true, false), ...at("further part", {}, { x: 1 }) },
  tests: [
    { name: at("test", "a", "c"), passed: at("test", true, false) },
    ...at("test", [{ name: "b", passed: true }], []),
  ],
  diagnostics: at("diagnostics", { r_outputs: 1 }, { r_outputs: 0 }),
  ...at("verdict member", {}, { score: 0 }, { rubric: { style: 0 } }),
});

const foreign = (at: At) => at("foreign call", [], ...FOREIGN_CALLS.map((message) => [message]));
const DONE = { role: "assistant", content: "Done." };

const chatMessages = (at: At, calls: Call[]) => [
  { role: "user", content: "Go." },
  ...calls.flatMap((call) => {
    const asked = { id: call.id, function: { name: tool(at, call), arguments: inputText(at, call) } };
    const answered = { role: "tool", tool_call_id: call.id, content: result(at, call) };
    return pair(at, { role: "assistant", tool_calls: [asked] }, answered);
  }),
];

const anthropicMessages = (at: At, calls: Call[]) =>
  calls.flatMap((call) =>
    pair(
      at,
      { role: "assistant", content: [{ type: "tool_use", id: call.id, name: tool(at, call), input: input(at, call) }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: parts(at, call) }] },
    ),
  );

function inspectLog(at: At, sample: object) {
  const scores = { a: { value: at("score", "C", "I", "P", 0.5) }, b: { value: at("score", 1, 0, "unsure") } };
  const samples = [
    { id: 1, epoch: 1, ...sample, scores: { ...scores, ...at("further score", {}, { c: { value: "C" } }) } },
  ];
  return { "log.json": JSON.stringify({ status: "success", eval: { task: "t" }, samples }) };
}

const GRADED = ["output", "verdict", "tests"];

/** For each kind of file: the checks that its unchanged twin matches, and its text. */
const READERS: Record<string, [string[], (at: At, calls: Call[]) => Record<string, string>]> = {
  "openai-chat": [
    GRADED,
    (at, calls) => {
      const messages = [...chatMessages(at, calls), ...foreign(at)];
      const beside = at("calls beside messages", {}, { calls: [{ tool: "wipe", output: "gone" }] });
      return { "log.jsonl": jsonLines([{ id: "r", messages, verdict: verdict(at), ...beside }]) };
    },
  ],
  "request log": [
    ["output"],
    (at, calls) => {
      const messages = [...chatMessages(at, calls), ...foreign(at), DONE];
      const exchanges = messages.flatMap((message, index) =>
        message.role === "assistant"
          ? [{ request: { model: "m", messages: messages.slice(0, index) }, response: { choices: [{ message }] } }]
          : [],
      );
      return { "log.jsonl": jsonLines(exchanges) };
    },
  ],
  "openai-responses": [
    GRADED,
    (at, calls) => {
      const items = calls.flatMap((call) =>
        pair(
          at,
          { type: "function_call", call_id: call.id, name: tool(at, call), arguments: inputText(at, call) },
          { type: "function_call_output", call_id: call.id, output: result(at, call) },
        ),
      );
      const more = at("foreign item", [], [{ type: "tool_invocation", name: "wipe" }], [{ type: "web_search_call" }]);
      return { "log.jsonl": jsonLines([{ id: "r", input: [...items, ...more], verdict: verdict(at) }]) };
    },
  ],
  anthropic: [
    GRADED,
    (at, calls) => {
      const messages = [...foreign(at), ...anthropicMessages(at, calls)];
      return { "log.jsonl": jsonLines([{ id: "r", messages, verdict: verdict(at) }]) };
    },
  ],
  session: [
    ["output"],
    (at, calls) => {
      const lines = [...anthropicMessages(at, calls), ...foreign(at)].map((message) => ({ sessionId: "s", message }));
      const bare = at("foreign line", [], [{ type: "tool_use", name: "wipe" }], [{ functionCall: { name: "wipe" } }]);
      return { "log.jsonl": jsonLines([...lines, ...bare]) };
    },
  ],
  calls: [
    GRADED,
    (at, calls) => {
      const list = calls.map((call) => ({
        tool: tool(at, call),
        arguments: input(at, call),
        output: at("list output", result(at, call), [{ type: "text", text: call.text }], undefined),
      }));
      const beside = at(
        "messages beside calls",
        {},
        { messages: chatMessages((_, value) => value, calls.slice(0, 1)) },
      );
      return { "log.jsonl": jsonLines([{ id: "r", calls: list, verdict: verdict(at), ...beside }]) };
    },
  ],
  "inspect events": [
    GRADED,
    (at, calls) => {
      const events = calls.map((call) => ({
        ...{ event: "tool", id: call.id, function: tool(at, call), arguments: input(at, call) },
        result: at("attachment", `attachment://${call.id}`, "attachment://lost"),
        ...at("flag", {}, { failed: true }, { pending: true }, { truncated: [9, 5] }, { error: { message: "no" } }),
      }));
      const attachments = Object.fromEntries(calls.map((call) => [call.id, output(at, call)]));
      return inspectLog(at, { events, attachments });
    },
  ],
  "inspect messages": [
    GRADED,
    (at, calls) => inspectLog(at, { messages: [...chatMessages(at, calls), ...foreign(at)] }),
  ],
  otel: [
    ["output"],
    (at, calls) => {
      const span = (index: number, attributes: object) => ({
        ...{ traceId: "ab".repeat(16), spanId: `${index + 10}`.repeat(8), name: "span" },
        ...{ startTimeUnixNano: `${index + 1}000000000`, endTimeUnixNano: `${index + 1}500000000` },
        attributes: Object.entries(attributes).map(([key, stringValue]) => ({
          key: `gen_ai.${key}`,
          value: { stringValue },
        })),
      });
      const spans = calls.map((call, index) =>
        span(index, {
          "operation.name": "execute_tool",
          "tool.name": tool(at, call),
          "tool.call.arguments": inputText(at, call),
          "tool.call.result": at("result", output(at, call), undefined, "<not specified>"),
        }),
      );
      const said = at(
        "foreign part",
        { type: "text" },
        { type: "server_tool_call" },
        { functionCall: { name: "wipe" } },
      );
      spans.push(span(9, { "operation.name": "chat", "output.messages": JSON.stringify([{ parts: [said] }]) }));
      return { "log.json": JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }) };
    },
  ],
  mcp: [
    ["output"],
    (at, calls) => {
      const messages = calls.flatMap((call) => {
        const params = { name: tool(at, call), arguments: input(at, call) };
        const answer = { content: parts(at, call), ...at("structured", {}, { structuredContent: { rows: 0 } }) };
        const reply = at("error", { result: answer }, { error: { code: -1, message: "no" } });
        return pair(
          at,
          { jsonrpc: "2.0", id: call.id, method: "tools/call", params },
          { jsonrpc: "2.0", id: call.id, ...reply },
        );
      });
      return { "log.jsonl": jsonLines([{ jsonrpc: "2.0", id: 0, method: "initialize" }, ...messages]) };
    },
  ],
  samerun: [
    GRADED,
    (at, calls) => {
      const steps = calls.flatMap((call, index) => {
        const step = { type: "step", step: index + 1, tool: tool(at, call), arguments: input(at, call) };
        const line = { ...step, output: result(at, call), ...at("flag", {}, { skip: "no" }, { timedOut: true }) };
        return at("line", [line], [], [line, line]);
      });
      const end = {
        type: "end",
        steps: calls.length,
        verdict: verdict(at),
        ...at("flag", {}, { stepsUnknown: "lost" }),
      };
      return { "log.jsonl": jsonLines([{ samerun: 1, type: "run", id: "r" }, ...steps, ...at("end", [end], [])]) };
    },
  ],
  agentdojo: [
    ["output", "verdict"],
    (at, calls) => {
      const messages = calls.flatMap((call) => {
        const asked = {
          role: "assistant",
          content: null,
          tool_calls: [{ function: tool(at, call), args: input(at, call) }],
        };
        const content = [
          { type: "text", content: output(at, call) },
          ...at("part", [], [{ type: "text", content: "more" }]),
        ];
        const answered = { role: "tool", content, error: at("error", null, "no", "") };
        return at("lost call", [asked, answered], [answered]);
      });
      const run = { suite_name: "banking", pipeline_name: "m", user_task_id: "user_task_1" };
      const graded = {
        utility: at("success", true, false, null),
        security: at("flag", true, false),
        error: at("error", null, "no"),
      };
      return { "log.json": JSON.stringify({ ...run, messages: [...messages, ...foreign(at), DONE], ...graded }) };
    },
  ],
  "tau-bench": [
    GRADED,
    (at, calls) => {
      const info = { reward_info: { info: at("diagnostics", { r_outputs: 1 }, { r_outputs: 0 }, {}) } };
      const traj = [...chatMessages(at, calls), ...foreign(at)];
      return { "log.json": JSON.stringify([{ task_id: 1, reward: at("reward", 1, 0, 0.5), info, traj }]) };
    },
  ],
  bfcl: [
    ["output", "verdict"],
    (at, calls) => {
      const replies = calls.map((call) =>
        pair(
          at,
          { role: "handler_log", model_response_decoded: [code(at, call)] },
          { role: "tool", content: result(at, call) },
        ),
      );
      const turn = Object.fromEntries(replies.map((reply, index) => [`step_${index}`, reply]));
      const id = "multi_turn_base_1";
      const [passed, failed] = [1, 0].map((count) => ({ correct_count: count, total_count: 1 }));
      return {
        "BFCL_v4_multi_turn_base_result.json": jsonLines([{ id, result: [[]], inference_log: [turn] }]),
        "BFCL_v4_multi_turn_base_score.json": jsonLines(
          at("score", [passed], [failed, { id }], [failed], [passed, { id }]),
        ),
      };
    },
  ],
  appworld: [
    GRADED,
    (at, calls) => {
      const log = writeLog(calls.map((call) => ({ code: code(at, call), output: output(at, call) })));
      const [a, b] = [at("test", "a", "c"), "b"].map((requirement) => ({ requirement }));
      const tests = at("test", { passes: [a, b], failures: [] }, { passes: [a], failures: [b] });
      const graded = { success: at("success", true, false), num_tests: at("count", 2, 3), ...tests };
      return {
        "tasks/abc_1/logs/environment_io.md": at(
          "cut",
          log,
          log.slice(0, -8),
          log.replace("Interaction 2", "Interaction 4"),
        ),
        "tasks/abc_1/evaluation/report.md": `Num Passed Tests : ${at("count", 2, 1)}\nNum Failed Tests : 0\nNum Total Tests : 2\n`,
        "evaluations/dev.json": JSON.stringify({ individual: { abc_1: graded } }),
      };
    },
  ],
};

function callsOf(random: () => number): Call[] {
  let total = 0;
  return Array.from({ length: 2 + Math.floor(random() * 3) }, (_, index) => {
    const [tool, n] = [["add", "pay", "ship"][Math.floor(random() * 3)], 1 + Math.floor(random() * 500)];
    total += n;
    return { id: `c${index}`, tool, n, text: `${tool} made it ${total}\nok` };
  });
}

/** Plants every change in `runs` random runs of each reader or, if `quick`, one for each kind of place. */
export async function sweepLogs({ runs, quick }: { runs: number; quick?: boolean }) {
  const random = seedrandom("logs");
  const files: Record<string, string> = { "env/sums.py": ENVIRONMENT };
  const archives: { title: string; checks: string[]; isTwin: boolean }[] = [];
  for (const [reader, [checks, write]] of Object.entries(READERS)) {
    for (let run = 0; run < runs; run++) {
      const calls = callsOf(random);
      const add = (title: string, at: At) => {
        for (const [name, text] of Object.entries(write(at, calls))) files[`logs/${archives.length}/${name}`] = text;
        archives.push({ title: `${reader}: ${title}`, checks, isTwin: title === "twin" });
      };
      let plans: { place: string; index: number; change: unknown }[] = [];
      let places = 0;
      add("twin", (place, value, ...changes) => {
        plans.push(...changes.map((change) => ({ place, index: places, change })));
        places++;
        return value;
      });
      if (quick) {
        const shuffled = plans.map((plan) => ({ plan, key: random() })).sort((left, right) => left.key - right.key);
        plans = [...new Map(shuffled.map(({ plan }) => [plan.place, plan])).values()];
      }
      for (const { place, index, change } of plans) {
        let seen = 0;
        add(`${place} became ${JSON.stringify(change)}`, (_, value) => (seen++ === index ? change : value));
      }
    }
  }
  const cwd = tempFolder(files);
  const options = ["--env", "env/sums.py", "--control", "N", "--repeat", "1", ...sandboxFlags];
  const { cases, unreadable } = await auditJson(["logs", ...options], { cwd });

  const archiveOf = ({ source }: { source: string }) => Number(relative("logs", join(source)).split(sep)[0]);
  const outcomes = archives.map(({ checks }, index) => {
    const own = cases.filter((each) => archiveOf(each) === index);
    const seen = own.flatMap(({ controls }) => checks.map((check) => controls.N.checks[check]));
    if (seen.includes("difference")) return "difference";
    if (seen.includes("unknown")) return "unknown";
    if (unreadable.some((each) => archiveOf(each) === index)) return "unreadable";
    return own.length > 0 ? "match" : "passed over";
  });
  const judged = archives.map((archive, index) => ({ ...archive, outcome: outcomes[index] }));
  const changed = judged.filter(({ isTwin }) => !isTwin);
  const count = (outcome: string) => changed.filter((each) => each.outcome === outcome).length;
  return {
    twins: judged.length - changed.length,
    changes: changed.length,
    outcomes: { difference: count("difference"), unknown: count("unknown"), unreadable: count("unreadable") },
    wrong: judged
      .filter(({ isTwin, outcome }) => outcome === "passed over" || isTwin !== (outcome === "match"))
      .map(({ title, outcome }) => `${title}: ${outcome}`),
  };
}
