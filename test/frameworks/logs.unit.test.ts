import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { firstGap } from "../../src/core/trace/gap.js";
import { stringifyJson } from "../../src/core/trace/json.js";
import { unpack } from "../../src/plugins/logs/langchain/msgpack.js";
import { openDatabase } from "../../src/support/sqlite.js";
import { read, readPath, stepsOf } from "../formats/read.js";
import { jsonLines, tempFolder } from "../helpers/files.js";

const ai = (id: string, name = "look", more = {}) => ({
  ...{ type: "ai", id: `m-${id}`, content: "", tool_calls: [{ id, name, args: {} }] },
  ...more,
});
const answer = (id: string, content = "ok") => ({ type: "tool", tool_call_id: id, content });
const turn = (id: string, name?: string) => [
  { type: "human", id: `h-${id}`, content: "Go." },
  ai(id, name),
  answer(id),
];
const steps = async (...rows: unknown[]) => (await read(rows)).traces.map(stepsOf);

describe("turns of one conversation", () => {
  const [one, two] = [turn("a", "first"), turn("b", "second")];

  it.each([
    ["only its own messages", two],
    ["the whole history", [...one, ...two]],
    ["the end of the history", [...one.slice(1), ...two]],
  ])("are one run where a later line has %s", async (_, later) => {
    const rows = [one, later].map((messages) => ({ thread_id: "t", metadata: { member: "ada" }, messages }));
    const { traces } = await read([rows[0], { thread_id: "other", messages: one }, rows[1]]);
    expect(traces.map(({ id, task }) => `${id} ${task}`)).toEqual(['log/t {"member":"ada"}', "log/other {}"]);
    expect(stepsOf(traces[0])).toEqual(["first {} -> ok", "second {} -> ok"]);
  });

  it("stay apart where nothing ties them", async () => {
    expect(await steps(one, two)).toEqual([["first {} -> ok"], ["second {} -> ok"]]);
  });

  it("have a gap if a line is unreadable", async () => {
    const { traces, unreadable } = await read(`${jsonLines([{ thread_id: "t", messages: one }])}{"thread_id": \n`);
    expect([firstGap(traces[0])?.after, unreadable]).toEqual([0, [expect.stringContaining("line 2")]]);
  });
});

it("leaves out a LangChain call that could not be parsed, and its answer", async () => {
  const invalid = ai("x", "", { tool_calls: [], invalid_tool_calls: [{ id: "x", name: "wipe", args: "{" }] });
  const { traces } = await read([[invalid, answer("x", "Bad JSON"), ...turn("a")]]);
  expect([stepsOf(traces[0]), firstGap(traces[0])]).toEqual([["look {} -> ok"], undefined]);
});

it("reads Pydantic AI's results as values, without denied calls and final answers", async () => {
  const call = (tool_name: string, result: object) => [
    { kind: "response", parts: [{ part_kind: "tool-call", tool_name, tool_call_id: "c", args: null }] },
    { kind: "request", parts: [{ part_kind: "tool-return", tool_name, tool_call_id: "c", ...result }] },
  ];
  const messages = [
    ...call("nothing", { content: null }),
    ...call("empty", { content: [] }),
    ...call("old", { part_kind: "retry-prompt", content: "Try again" }),
    ...call("photo", { content: { kind: "binary", data: "" } }),
    ...call("wipe", { content: "Not today", outcome: "denied" }),
    ...call("reply", { content: [{ type: "missing" }], outcome: "retried" }),
    ...call("reply", { content: "Final result processed." }),
  ];
  expect(await steps(messages)).toEqual([
    ["nothing {} -> null", "empty {} -> []", "old {} -> Try again", "photo {} -> ?the result holds more than text"],
  ]);
});

it("runs no call of the AI SDK that was denied or still waits", async () => {
  const part = (name: string, state: string, more = {}) => ({ type: `tool-${name}`, toolCallId: name, state, ...more });
  const parts = [
    part("denied", "output-denied"),
    part("waiting", "approval-requested"),
    part("masked", "output-error", { errorText: "An error occurred." }),
    part("listed", "output-available", { output: [] }),
  ];
  const content = [
    { type: "tool-call", toolCallId: "c", toolName: "wipe", input: {} },
    { type: "tool-approval-request", toolCallId: "c" },
  ];
  expect(await steps([{ role: "assistant", parts }], [{ role: "assistant", content }])).toEqual([
    ["masked {} -> ?the UI stream masked the error", "listed {} -> []"],
    [],
  ]);
});

describe("a span of the Agents SDK without a result", () => {
  const span = (second: number, id: string, parent_id: string, span_data: object) => ({
    ...{ object: "trace.span", trace_id: "t", id, parent_id, span_data },
    started_at: `2026-01-01T00:00:0${second}.000001+00:00`,
  });
  const modelTurn = (second: number, agent: string, usage = {}) =>
    span(second, `turn${second}`, agent, { type: "custom", data: { sdk_span_type: "turn", usage } });
  const call = (second: number, output: string | null) =>
    span(second, `call${second}`, `turn${second - 1}`, { type: "function", name: "wipe", input: "{}", output });

  it("gave None if the model went on, where the release tells None from an empty result", async () => {
    const run = (usage: object) => steps(modelTurn(1, "a", usage), call(2, null), modelTurn(3, "a"));
    expect(await run({ cache_write_input_tokens: 0 })).toEqual([["wipe {} -> None"]]);
    expect(await run({})).toEqual([["wipe {} -> ?the result was not captured"]]);
  });

  it("waited for approval if the call comes again, and is otherwise not run", async () => {
    const paused = [modelTurn(1, "a"), call(2, null)];
    expect(await steps(...paused, modelTurn(3, "b"), call(4, "done"))).toEqual([["wipe {} -> done"]]);
    expect(firstGap((await read(paused)).traces[0])?.reason).toContain("may have waited for approval");
  });
});

describe("a checkpointer's database", () => {
  /** Each step is a thread, a checkpoint, its parent, and the messages that were written after it. */
  function checkpoints(...rows: [string, string, string | null, unknown, string?][]): string {
    const path = join(tempFolder(), "memory.db");
    const database = openDatabase(path);
    database.exec(`PRAGMA journal_mode = WAL;
      CREATE TABLE checkpoints (thread_id, checkpoint_ns, checkpoint_id, parent_checkpoint_id, type, checkpoint, metadata);
      CREATE TABLE writes (thread_id, checkpoint_ns, checkpoint_id, channel, type, value)`);
    for (const [thread, id, parent, messages, type = "json"] of rows) {
      const metadata = JSON.stringify({ source: thread === "given" ? "input" : "loop", step: 1, member: "ada" });
      database
        .prepare("INSERT INTO checkpoints VALUES (?, '', ?, ?, 'json', '{}', ?)")
        .run(thread, id, parent, metadata);
      database
        .prepare("INSERT INTO writes VALUES (?, '', ?, 'messages', ?, ?)")
        .run(thread, id, type, JSON.stringify(messages));
    }
    database.close();
    return path;
  }

  it("gives each call once, as it ran, and is left as it was", async () => {
    const path = checkpoints(
      ["t", "1", null, ai("a", "draft")],
      ["t", "2", "1", ai("a", "edited")],
      ["t", "3", "2", answer("a")],
      ["t", "4", "3", [ai("a", "edited"), answer("a", "[cleared]"), ...turn("b")]],
    );
    const before = readFileSync(path);
    for (const { traces } of [await readPath(path), await read(gzipSync(before), "memory.db.gz")]) {
      expect([traces[0].task, ...stepsOf(traces[0])]).toEqual(['{"member":"ada"}', "edited {} -> ok", "look {} -> ok"]);
    }
    expect([readdirSync(join(path, "..")), readFileSync(path).equals(before)]).toEqual([["memory.db"], true]);
  });

  it("times a call by the checkpoints around it, unless it came as input", async () => {
    const ids = [
      "1f11b9eb-c1d1-6000-8000-000000000000",
      "1f11b9ed-fe05-6600-8000-000000000000",
      "1f11b9f0-3a39-6c00-8000-000000000000",
    ];
    const thread = (name: string) =>
      [ai("a"), answer("a"), []].map((written, at) => [name, ids[at], ids[at - 1] ?? null, written] as const);
    const { traces } = await readPath(checkpoints(...thread("given"), ...thread("ran")));
    expect(traces.map(({ steps }) => steps[0].loggedAt)).toEqual([
      undefined,
      { issued: "2026-03-09T10:00:00.000Z", answered: "2026-03-09T10:02:00.000Z" },
    ]);
  });

  it("has a gap where a fork left calls behind, and loses only a thread that is pickled", async () => {
    const { traces, unreadable } = await readPath(
      checkpoints(
        ["p", "1", null, [], "pickle"],
        ["t", "1", null, []],
        ["t", "2", "1", turn("a")],
        ["t", "3", "1", turn("b")],
      ),
    );
    expect(traces.map((trace) => firstGap(trace)?.reason)).toEqual([expect.stringContaining("forked")]);
    expect(unreadable).toEqual([expect.stringMatching(/^thread p: .*"pickle"/)]);
  });

  it("is named as damaged if it was cut", async () => {
    const cut = readFileSync(checkpoints(["t", "1", null, turn("a")])).subarray(0, 200);
    await expect(read(cut, "memory.db")).rejects.toThrow("the database cannot be read");
  });
});

it("times a call in the Agents SDK's session by its result's row", async () => {
  const path = join(tempFolder(), "sessions.db");
  const database = openDatabase(path);
  database.exec(`CREATE TABLE "my items" (id, session_id, message_data, created_at); INSERT INTO "my items" VALUES
    (1, 's', '{"type": "function_call", "call_id": "c", "name": "look", "arguments": "{}"}', '2026-03-09 10:01:00'),
    (2, 's', '{"type": "function_call_output", "call_id": "c", "output": "ok"}', '2026-03-09 10:02:00')`);
  database.close();
  const [trace] = (await readPath(path)).traces;
  expect([stepsOf(trace), trace.steps[0].loggedAt]).toEqual([["look {} -> ok"], { answered: "2026-03-09 10:02:00" }]);
});

describe("MessagePack", () => {
  it.each([
    ["93cb40240000000000000aca3fc00000", "[10.0,10,1.5]"],
    ["94cfffffffffffffffffd1ff00ffcd0100", "[18446744073709551615,-256,-1,256]"],
    ["82a132c0a131c70305a2c3a9", '{"2":null,"1":"é"}'],
    ["dc0002c2de0001d90161d405c3", '[false,{"a":true}]'],
  ])("%s keeps its numbers' kind and its keys' order", (hex, json) => {
    expect(stringifyJson(unpack(Buffer.from(hex, "hex")))).toBe(json);
  });

  it("reads or refuses any bytes", () => {
    const outcome = (bytes: Uint8Array) => {
      try {
        return typeof stringifyJson(unpack(Buffer.from(bytes)));
      } catch (error) {
        return error.name;
      }
    };
    fc.assert(
      fc.property(fc.uint8Array({ maxLength: 40 }), (bytes) => ["string", "InputError"].includes(outcome(bytes))),
      { seed: 1, numRuns: 2000 },
    );
    expect(outcome(Buffer.alloc(100_000, 0x91))).toBe("InputError");
  });
});
