import { writeLog } from "../benchmarks/appworld/write-log.js";
import { RESULT, row, SCORE, scores } from "../benchmarks/bfcl-files.js";
import { results, simulation } from "../benchmarks/tau2-bench/results.js";
import { answers, asks, user } from "../formats/read.js";
import { jsonLines } from "../helpers/files.js";

const TEXT = "caf\u00e9 \u{1f375}\nready";
const messages = [user("Go."), asks(["c", "brew", '{"cups":2}']), answers("c", TEXT)];
const two = (rowOf: (id: number) => unknown) => jsonLines([1, 2].flatMap(rowOf));
const pretty = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const rpc = (id: number, rest: object) => ({ jsonrpc: "2.0", id, ...rest });

/** A small archive for each reader, by the format's name. */
export const SAMPLES: Record<string, Record<string, string>> = {
  samerun: {
    "runs.jsonl": two((id) => [
      { samerun: 1, type: "run", id: `run-${id}` },
      { type: "step", step: 1, tool: "brew", arguments: { cups: 2 }, output: TEXT },
      { type: "end", steps: 1, verdict: { success: true } },
    ]),
  },
  appworld: {
    "exp/tasks/abc123_2/logs/environment_io.md": writeLog([{ code: "brew(\n2)", output: TEXT }]),
    "exp/tasks/abc123_2/logs/api_calls.jsonl": two((id) => ({ method: "get", url: `/cups/${id}`, data: {} })),
    "exp/tasks/abc123_2/version/code.txt": "0.1.3:abcdef0",
  },
  bfcl: { [RESULT]: two((id) => row(id)), [SCORE]: scores(2, 1) },
  agentdojo: {
    "model/banking/user_task_1/none/none.json": pretty({
      suite_name: "banking",
      pipeline_name: "model",
      user_task_id: "user_task_1",
      injections: {},
      messages: [
        { role: "assistant", content: null, tool_calls: [{ function: "brew", args: { cups: 2 }, id: "c" }] },
        { ...answers("c", TEXT), error: null },
        { role: "assistant", content: "Done.", tool_calls: null },
      ],
      utility: true,
      security: true,
    }),
  },
  "tau-bench": {
    "runs.json": pretty(
      [1, 2].map((task_id) => ({
        task_id,
        reward: 1,
        info: { task: { user_id: "ann" }, reward_info: { reward: 1, info: { r_actions: 1, gt_data_hash: "abc" } } },
        traj: [{ role: "system", content: "# Airline Agent Policy" }, ...messages],
        trial: 0,
      })),
    ),
  },
  "tau2-bench": { "results.json": pretty(results([simulation("a"), simulation(TEXT)])) },
  "mini-swe-agent": {
    "run.traj.json": pretty({
      trajectory_format: "mini-swe-agent-1",
      info: { exit_status: "LimitsExceeded", submission: "", mini_version: "1.15.0" },
      messages: [
        { role: "system", content: "Use bash." },
        { role: "user", content: "Brew." },
        { role: "assistant", content: "```bash\nbrew 2\n```" },
        { role: "user", content: `<returncode>0</returncode>\n<output>\n${TEXT}\n</output>` },
      ],
    }),
  },
  inspect: {
    "log.json": pretty({
      version: 2,
      status: "success",
      eval: { task: "tea" },
      samples: [{ id: 1, events: [{ event: "tool", id: "c", function: "brew", arguments: {}, result: TEXT }] }],
    }),
  },
  otel: {
    "spans.jsonl": two((id) => ({
      name: "execute_tool",
      trace_id: String(id).repeat(32),
      span_id: "1",
      start_time: "1780000000000000000",
      attributes: { "gen_ai.tool.name": "brew", "gen_ai.tool.call.arguments": "{}", "gen_ai.tool.call.result": TEXT },
    })),
  },
  mcp: {
    "session.jsonl": two((id) => [
      rpc(id, { method: "tools/call", params: { name: "brew" } }),
      rpc(id, { result: { content: [{ type: "text", text: TEXT }] } }),
    ]),
  },
  "openai-agents-traces": {
    "traces.jsonl": two((id) => [
      { object: "trace", id: `trace_${id}` },
      {
        ...{ object: "trace.span", id: "span_1", trace_id: `trace_${id}`, started_at: "2026-01-01T00:00:00+00:00" },
        span_data: { type: "function", name: "brew", input: "{}", output: TEXT },
      },
    ]),
  },
  langchain: {
    "chats.jsonl": two((id) => ({
      id,
      messages: [
        { type: "ai", data: { content: "", tool_calls: [{ id: "c", name: "brew", args: { cups: 2 } }] } },
        { type: "tool", data: { content: TEXT, tool_call_id: "c" } },
      ],
    })),
  },
  "pydantic-ai": {
    "chat.json": pretty([
      { kind: "response", parts: [{ part_kind: "tool-call", tool_name: "brew", args: "{}", tool_call_id: "c" }] },
      { kind: "request", parts: [{ part_kind: "tool-return", tool_name: "brew", content: TEXT, tool_call_id: "c" }] },
    ]),
  },
  "ai-sdk": {
    "chats.jsonl": two((id) => ({
      id,
      messages: [
        { role: "assistant", parts: [{ type: "tool-brew", toolCallId: "c", state: "output-available", output: TEXT }] },
      ],
    })),
  },
  calls: { "calls.jsonl": two((id) => ({ id, calls: [{ tool: "brew", arguments: { text: TEXT } }] })) },
  anthropic: {
    "chats.jsonl": two((id) => ({
      id,
      messages: [
        { role: "assistant", content: [{ type: "tool_use", id: "c", name: "brew", input: {} }] },
        { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: TEXT }] },
      ],
    })),
  },
  "openai-responses": {
    "items.jsonl": two((id) => [
      { type: "function_call", call_id: `c${id}`, name: "brew", arguments: "{}" },
      { type: "function_call_output", call_id: `c${id}`, output: TEXT },
    ]),
  },
  "openai-chat": { "chats.jsonl": two((id) => ({ id, messages })) },
};
