import { crc32, deflateRawSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { read, stepsOf } from "./read.js";

interface Member {
  name: string;
  text: string;
  size?: number;
}

function zip(members: Member[]): Buffer {
  const numbers = (bytes: number, ...values: number[]) =>
    values.map((value) => Buffer.from(Uint32Array.of(value).buffer, 0, bytes));
  const [files, directory]: Buffer[][] = [[], []];
  for (const { name, text, size = text.length } of members) {
    const data = deflateRawSync(text);
    const common = [
      ...numbers(2, 20, 0, 8, 0, 0),
      ...numbers(4, crc32(text), data.length, size),
      ...numbers(2, name.length, 0),
    ];
    const offset = Buffer.concat(files).length;
    files.push(...numbers(4, 0x04034b50), ...common, Buffer.from(name), data);
    directory.push(...numbers(4, 0x02014b50), ...numbers(2, 20), ...common, ...numbers(2, 0, 0, 0));
    directory.push(...numbers(4, 0, offset), Buffer.from(name));
  }
  const [body, index] = [Buffer.concat(files), Buffer.concat(directory)];
  const counts = numbers(2, 0, 0, members.length, members.length);
  return Buffer.concat([
    body,
    index,
    ...numbers(4, 0x06054b50),
    ...counts,
    ...numbers(4, index.length, body.length),
    ...numbers(2, 0),
  ]);
}

const event = (id: string, more: object) => ({ event: "tool", id, function: id, arguments: {}, result: "", ...more });
const sample = (more: object) => ({ id: "s", epoch: 1, ...more });
const readSample = async (more: object) =>
  read(JSON.stringify({ version: 2, status: "success", eval: { task: "t" }, samples: [sample(more)] }), "log.json");
const member = (id: string, result: string): Member => ({
  name: `samples/${id}_epoch_1.json`,
  text: JSON.stringify(sample({ id, events: [event("f", { result })] })),
});

describe("an Inspect sample", () => {
  it("merges the calls that only its messages or only its events have", async () => {
    const said = (id: string) => [
      { role: "assistant", tool_calls: [{ id, function: id, arguments: {} }] },
      { role: "tool", tool_call_id: id, function: id, content: id },
    ];
    const events = [event("b", { result: "b", events: [event("c", { result: "c" })] })];
    const { traces } = await readSample({ messages: [...said("a"), ...said("b"), ...said("d")], events });
    expect(stepsOf(traces[0])).toEqual(["a {} -> a", "b {} -> b", "c {} -> c", "d {} -> d"]);
  });

  it("never takes the empty result of a failed, pending or cut call for an output", async () => {
    const { traces } = await readSample({
      events: [
        event("a", { failed: true }),
        event("b", { pending: true }),
        event("c", { truncated: [9, 1] }),
        event("d", { error: { type: "permission", message: "No." } }),
        event("e", { result: "attachment://gone" }),
        event("f", { error: { type: "timeout" } }),
        event("g", {}),
      ],
    });
    expect(traces[0]?.steps.map((step) => "text" in step.output)).toEqual([...Array(6).fill(false), true]);
    expect(traces[0]?.steps[5]?.timedOut).toBe(true);
  });

  it.each([
    [{ a: { value: "C" } }, { success: true }],
    [{ a: { value: 0 } }, { success: false }],
    [{ a: { value: "P" } }, undefined],
    [{ a: { value: "excellent" } }, undefined],
    [
      { a: { value: { x: true, y: "no" } } },
      {
        success: false,
        tests: [
          { name: "a.x", passed: true },
          { name: "a.y", passed: false },
        ],
      },
    ],
  ])("reads the scores %j", async (scores, verdict) => {
    expect((await readSample({ scores })).traces[0]?.archived.verdict).toEqual(verdict);
  });
});

describe("an .eval file", () => {
  it("takes the last member of a name, and warns of an unfinished log", async () => {
    const { traces, warnings } = await read(zip([member("a", "old"), member("a", "new")]), "log.eval");
    expect(traces.map((trace) => [trace.id, ...stepsOf(trace)])).toEqual([["log/epoch-1/a", "f {} -> new"]]);
    expect(warnings).toEqual([expect.stringContaining('status is "started"')]);
  });

  it("loses only the members that are broken, too large or chunked", async () => {
    const { traces, unreadable } = await read(
      zip([
        { ...member("a", "1"), text: "{" },
        { ...member("b", "x".repeat(10_000)), size: 10 },
        { ...member("c", "1"), size: 2 ** 31 },
        { name: "samples/d_epoch_1/sample.json", text: "{}" },
        { name: "../outside.json", text: "{}" },
        member("e", "1"),
      ]),
      "log.eval",
    );
    expect(traces.map((trace) => trace.id)).toEqual(["log/epoch-1/e"]);
    expect(unreadable).toEqual(
      [/chunked/, /ends early/, /damaged/, /--limit document=N/].map((each) => expect.stringMatching(each)),
    );
  });

  it("says when it is truncated", async () => {
    await expect(read(zip([member("a", "1")]).subarray(0, 60), "log.eval")).rejects.toThrow(/not a whole zip file/);
  });
});

describe("Inspect's calls that are not the environment's", () => {
  const ran = (name: string, more = {}) => ({
    event: "tool",
    id: name,
    function: name,
    arguments: {},
    result: "ok",
    ...more,
  });
  const asked = (...names: string[]) => ({
    role: "assistant",
    tool_calls: names.map((id) => ({ id, function: id, arguments: {} })),
  });
  const toolsOf = async (sample: object) => {
    const { traces } = await read([{ status: "success", eval: { task: "t" }, samples: [{ id: 1, ...sample }] }]);
    return traces[0].steps.map(({ action, skip }) => `${action.tool}${skip ? " skipped" : ""}`);
  };

  it("include an agent used as a tool, and a submit under any name", async () => {
    const finish = ran("finish", { arguments: { answer: "ok" } });
    expect(await toolsOf({ events: [ran("helper", { agent_span_id: "s" }), ran("add"), finish, ran("sum")] })).toEqual([
      "add",
      "sum",
    ]);
  });

  it("include a call that never started, unless the sample has no events to show it", async () => {
    const messages = [asked("boom", "add")];
    expect(await toolsOf({ messages, events: [ran("boom", { failed: true })] })).toEqual(["boom"]);
    expect(await toolsOf({ messages })).toEqual(["boom", "add"]);
  });

  it("include a cancelled call, which is a gap", async () => {
    const error = { type: "cancelled", message: "Tool call was cancelled." };
    expect(await toolsOf({ events: [ran("slow", { error })] })).toEqual(["slow skipped"]);
  });
});
