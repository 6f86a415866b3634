import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, it } from "vitest";
import { noProblems, readArchives } from "../../src/audit/read-archives.js";
import { firstGap } from "../../src/core/trace/gap.js";
import { limitOf, setLimit } from "../../src/support/input-limits.js";
import { writeLog } from "../benchmarks/appworld/write-log.js";
import { reply, row, turn } from "../benchmarks/bfcl-files.js";
import { jsonLines, tempFolder } from "../helpers/files.js";
import { answers, asks, FOREIGN_CALLS, read, stepsOf, user } from "./read.js";

const messages = [user("Go."), asks(["a", "look"]), answers("a", "ok")];
const look = { tool: "look", arguments: {}, output: "ok" };

async function readFolder(files: Record<string, string | Uint8Array>) {
  const problems = noProblems();
  const traces = [];
  for await (const trace of readArchives([tempFolder(files)], { problems })) traces.push(trace);
  return { traces, ...problems };
}

describe("a run's own fields", () => {
  it("keeps every member of a verdict", async () => {
    const verdict = {
      success: true,
      parts: { reward: 0.5 },
      diagnostics: { why: 1 },
      score: 3,
      rubric: { a: 1 },
      note: null,
    };
    const { traces } = await read([{ id: "r", messages, verdict }]);
    expect(traces.map(({ archived }) => archived.verdict)).toEqual([
      { success: true, parts: { reward: 0.5, score: 3, rubric: '{"a":1}' }, diagnostics: '{"why":1}' },
    ]);
  });

  it.each([[[]], [[{ type: "text", text: "a", score: 1 }]], [[{ type: "file", name: "a" }]]])(
    "takes the output %j of a listed call as a value",
    async (output) => {
      const { traces } = await read([{ id: "r", calls: [{ tool: "look", output }] }]);
      expect(traces.map(stepsOf)).toEqual([[`look {} -> ${JSON.stringify(output)}`]]);
    },
  );

  it.each([
    { messages: [user("Go.")], calls: [look] },
    { messages, calls: [look] },
    { messages, calls: [{ tool: "look" }] },
    { messages, calls: [] },
  ])("reads calls beside messages that do not contradict them: %#", async (run) => {
    expect((await read([run])).traces.map(stepsOf)).toEqual([["look {} -> ok"]]);
  });

  it.each([{ calls: [look, look] }, { calls: [{ ...look, output: "no" }] }, { tool_calls: [{}, {}] }])(
    "refuses %j beside messages that say otherwise",
    async (more) => {
      expect(await read([{ id: "r", messages, ...more }])).toMatchObject({
        traces: [],
        unreadable: [expect.stringContaining("calls")],
      });
    },
  );
});

describe("calls in other dialects", () => {
  // The AI SDK's calls are foreign only to the benchmarks' logs.
  const unread = FOREIGN_CALLS.filter((message) => !JSON.stringify(message).includes("toolCallId"));

  it.each(unread)("leave a gap after the steps before them: %j", async (foreign) => {
    const { traces } = await read([{ id: "r", messages: [...messages, foreign, ...messages] }]);
    expect(traces.map((trace) => [firstGap(trace)?.after, stepsOf(trace)[2]])).toEqual([[1, "look {} -> ok"]]);
  });

  it("are not seen in thoughts, pictures, a tool's own data or a second copy of a call", async () => {
    const content = [{ type: "thinking" }, { type: "image_url" }, { type: "tool_call", id: "a", name: "look" }];
    const asked = { ...asks(["a", "look"]), content, additional_kwargs: { tool_calls: [{ id: "a" }] } };
    const { traces } = await read([{ id: "r", messages: [asked, answers("a", [{ type: "tool-call" }])] }]);
    expect(traces.map(stepsOf)).toEqual([['look {} -> [{"type":"tool-call"}]']]);
  });
});

describe("a file in a folder that no format reads", () => {
  const runs = [{ id: "r", messages }];
  const bytes = (hex: string) => Buffer.from(hex.padEnd(80, "0"), "hex");
  const tar = Buffer.concat([Buffer.from("runs.jsonl".padEnd(257, "\0")), Buffer.from("ustar".padEnd(255, "\0"))]);

  it.each(
    Object.entries({
      "a.jsonl.xz": bytes("fd377a585a00"),
      "a.jsonl.bz2": bytes("425a6839314159265359"),
      "a.JSONL.ZST": bytes("28b52ffd"),
      "a.zip": bytes("504b0304"),
      "a.tar.gz": gzipSync(tar),
      xz: bytes("fd377a585a00"),
      bzip2: bytes("425a6839314159265359"),
      zstd: bytes("28b52ffd"),
      tar,
      "wrapped.json": JSON.stringify({ runs }),
      "by-id.json": JSON.stringify({ r: { calls: [look] } }, null, 2),
      "late.json": JSON.stringify({ notes: "x".repeat(200_000), runs }),
      "wrapped.out": JSON.stringify({ runs }),
      "table.csv": `id,messages\nr,"${JSON.stringify(messages).replaceAll('"', '""')}"\n`,
      "chat.yaml": "messages:\n- role: assistant\n  tool_calls:\n  - id: a\n",
    }),
  )("is unreadable if it may hold runs: %s", async (name, content) => {
    const { traces, unreadable } = await readFolder({ [name]: content });
    expect([traces, unreadable.map(({ message }) => message)]).toEqual([
      [],
      [expect.stringMatching(/packed|seems to hold runs/)],
    ]);
  });

  it("is skipped otherwise", async () => {
    const files = {
      "users.json": '[{"user": {"role": "admin"}}]',
      "notes.txt": "Tool calls: 3",
      "a.png": bytes("89504e47"),
    };
    expect(await readFolder(files)).toMatchObject({ traces: [], unreadable: [], skippedFiles: 3 });
  });
});

describe("the limit on steps", () => {
  const before = limitOf("steps");
  afterEach(() => void setLimit("steps", before));
  const thrice = (...items: unknown[]) => [...items, ...items, ...items];
  const chat = thrice(asks(["a", "look"]), answers("a", "ok"));
  const dojo = thrice(
    { role: "assistant", content: null, tool_calls: [{ function: "f", args: {} }] },
    { role: "tool", content: "" },
  );
  const span = (_, spanId: number) => ({ traceId: "a", spanId, name: "execute_tool f", startTime: 1 });

  // Where a fault follows the steps, it would be the message if they were all parsed first.
  it.each(
    Object.entries({
      "calls.jsonl": jsonLines([{ id: "r", calls: [...thrice(look), "fault"] }]),
      "chat.jsonl": jsonLines([{ id: "r", messages: [...chat, "fault"] }]),
      "one-turn.jsonl": jsonLines([{ id: "r", messages: [{ role: "assistant", tool_calls: thrice("fault") }] }]),
      "session.jsonl": jsonLines(chat),
      "mcp.jsonl": jsonLines(thrice({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "f" } })),
      "otel.jsonl": jsonLines(Array.from({ length: 3 }, span)),
      "inspect.json": jsonLines([
        { status: "success", eval: { task: "t" }, samples: [{ id: 1, events: thrice({ event: "tool" }) }] },
      ]),
      "dojo.json": jsonLines([{ suite_name: "s", user_task_id: "u", messages: [...dojo, "fault"] }]),
      "tau.json": jsonLines([{ task_id: 1, traj: [...chat, "fault"] }]),
      "bfcl.json": jsonLines([row(1, [turn(...thrice(reply(["f()", "ok"])), "fault")])]),
      "abc_1/logs/environment_io.md": writeLog(thrice({ code: "f()", output: "ok" })),
    }),
  )("stops the reader of %s", async (name, content) => {
    setLimit("steps", 2);
    const { traces, unreadable } = await readFolder({ [name]: content });
    expect([traces, unreadable.map(({ message }) => message)]).toEqual([
      [],
      [expect.stringContaining("the limit of 2 steps")],
    ]);
  });
});
