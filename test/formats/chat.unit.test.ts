import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { jsonLines } from "../helpers/files.js";
import { answers, asks, read, stepsOf, user } from "./read.js";

const NO_RESULT = "?the log has no result for this call";
const run = async (...messages: unknown[]) => (await read([{ id: "r", messages }])).traces[0];
const steps = async (...messages: unknown[]) => stepsOf(await run(...messages));

describe("the JSON Lines archives", () => {
  it("keeps the task, settings and verdict, with number spellings and key order", async () => {
    const call = JSON.stringify(asks(["a", "pay", '{"z": 25.0, "2": 1e3, "1": 12345678901234567890}']));
    const { traces } = await read(
      `{"id":7,"task":{"b":1.0,"1":2},"settings":{"seed":5,"timezone":"Asia/Tokyo","clock":null},"messages":[${call}],` +
        `"verdict":{"success":false,"tests":{"paid":true,"1":false}}}`,
    );
    expect(traces[0]).toMatchObject({ id: "log/7", task: '{"b":1.0,"1":2}' });
    expect(traces[0]?.settings).toEqual({ seed: 5, timezone: "Asia/Tokyo" });
    expect(traces[0]?.archived.verdict).toEqual({
      success: false,
      tests: [
        { name: "paid", passed: true },
        { name: "1", passed: false },
      ],
    });
    expect(stepsOf(traces[0])).toEqual([`pay {"z":25.0,"2":1e3,"1":12345678901234567890} -> ${NO_RESULT}`]);
  });

  it("ignores other fields, even with the names that request logs use", async () => {
    const messages = [asks(["a", "f"]), answers("a", "1")];
    const { traces } = await read([{ id: "r", messages, request: "Pay", response: "Paid", body: 1, output: messages }]);
    expect(traces.map((trace) => [trace.id, ...stepsOf(trace)])).toEqual([["log/r", "f {} -> 1"]]);
  });

  it("reads the calls form, whose outputs are unknown", async () => {
    const { traces, format } = await read('{"id":"a","calls":[{"tool":"pay","arguments":{"n":25.0}},{"tool":"b"}]}');
    expect(format).toBe("calls");
    expect(stepsOf(traces[0])).toEqual(['pay {"n":25.0} -> ?not archived', "b {} -> ?not archived"]);
    expect(traces.map(({ stepsUnknown }) => stepsUnknown)).toEqual([undefined]);
  });

  it("keeps an empty list that a call returned, and the family of a run without an id", async () => {
    const { traces } = await read([
      { id: "a", calls: [{ tool: "list", output: [] }] },
      { family: "refunds", messages: [asks(["a", "f"]), answers("a", "1")] },
    ]);
    expect([stepsOf(traces[0]), traces[1]?.family]).toEqual([["list {} -> []"], "refunds"]);
  });

  it.each([
    ['"calls": [{"tool": "f", "args": {"n": 1}}]', 'field "calls[0].args": name it "arguments"'],
    ['"calls": [], "verdict": 1.0', 'field "verdict": expected true, false or an object'],
    ['"calls": [], "family": 2.50', 'field "family": Invalid input: expected string, received number'],
    ['"calls": [], "settings": {"clock": "2025-02-30"}', 'field "settings.clock": expected an ISO 8601 time'],
  ])("refuses %s", async (fields, message) => {
    expect((await read(`{"id": "a", ${fields}}\n`)).unreadable).toEqual([expect.stringContaining(message)]);
  });

  it("warns of a run without calls, and leaves its steps unknown", async () => {
    const { traces, warnings } = await read([
      { id: "a", messages: [] },
      { id: "b", messages: [user("hi")] },
    ]);
    expect(traces.map((trace) => trace.stepsUnknown)).toEqual([expect.any(String), expect.any(String)]);
    expect(warnings).toEqual([expect.stringContaining("no tool calls in 2 of 2 runs")]);
  });

  it.each([
    ['{"id":"x","messages":[', "line 2, column 23"],
    ['{"id":"x"}', 'line 2: expected an object with a list of "messages"'],
    ['{"id":"x","messages":"hi"}', 'line 2: expected an object with a list of "messages"'],
    ['{"id":"x","messages":[3]}', 'line 2: field "messages[0]"'],
    ['{"id":"x","messages":[{"role":"assistant","tool_calls":[{}]}]}', "names no tool"],
    ['{"id":"x","messages":[],"settings":{"seed":"a"}}', 'line 2: field "settings.seed"'],
    ['{"id":"x","messages":[],"settings":{"clock":"noon"}}', 'field "settings.clock"'],
    ['{"id":"x","messages":[],"settings":{"timezone":"Mars/Base"}}', 'field "settings.timezone"'],
    ['{"id":"x","messages":[],"verdict":{"success":"yes"}}', 'field "verdict.success"'],
    ['{"id":"x","calls":[{"tool":"a","arguments":[1]}]}', 'field "calls[0].arguments"'],
  ])("loses only the run on the bad line %s", async (line, message) => {
    const good = (id: string) => JSON.stringify({ id, messages: [asks(["a", "f"]), answers("a", "1")] });
    const { traces, unreadable } = await read([good("a"), line, good("b")].join("\n"));
    expect(traces.map((trace) => [trace.id, trace.stepsUnknown])).toEqual([
      ["log/a", undefined],
      ["log/b", undefined],
    ]);
    expect(unreadable).toEqual([expect.stringContaining(message)]);
  });

  it("reads the same from gzip, CRLF with a byte order mark, and one array", async () => {
    const rows = ["a", "b"].map((id) => ({ id, messages: [asks(["a", "f"]), answers("a", id)] }));
    const text = jsonLines(rows);
    for (const content of [
      gzipSync(text),
      `\ufeff${text.replaceAll("\n", "\r\n\r\n")}`,
      JSON.stringify(rows, null, 1),
    ]) {
      expect((await read(content)).traces.map(stepsOf)).toEqual([["f {} -> a"], ["f {} -> b"]]);
    }
  });
});

describe("pairing", () => {
  it("follows ids, whatever the order of the results", () =>
    fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(["a", "b", "c", "d"]), async (answered) => {
        const ids = ["a", "b", "c", "d"];
        const calls = asks(...ids.map((id): [string, string] => [id, id]));
        expect(await steps(calls, ...answered.map((id) => answers(id, id)))).toEqual(
          ids.map((id) => `${id} {} -> ${answered.includes(id) ? id : NO_RESULT}`),
        );
      }),
      { numRuns: 25 },
    ));

  it.each([[""], ["same"], [undefined]])("pairs in order when every id is %j", async (id) => {
    const messages = [
      asks([id, "f"], [id, "g"]),
      answers(id, "1"),
      answers(id, "2"),
      asks([id, "h"]),
      answers(id, "3"),
    ];
    expect(await steps(...messages)).toEqual(["f {} -> 1", "g {} -> 2", "h {} -> 3"]);
    expect(await steps(asks([id, "f"]), asks([id, "g"]), answers(id, "1"), answers(id, "2"))).toEqual([
      "f {} -> 1",
      "g {} -> 2",
    ]);
  });

  it("does not give a result to an earlier turn's unanswered call of the same id", async () => {
    expect(await steps(asks(["0", "f"]), user("stop"), asks(["0", "g"]), answers("0", "2"))).toEqual([
      `f {} -> ${NO_RESULT}`,
      "g {} -> 2",
    ]);
  });

  it("uses tool names, and position when only one side has ids", async () => {
    const expected = ["f {} -> 1", "g {} -> 2"];
    expect(await steps(asks(["", "f"], ["", "g"]), answers("", "2", "g"), answers("", "1", "f"))).toEqual(expected);
    expect(await steps(asks(["a", "f"], ["b", "g"]), answers("", "2"), answers("a", "1"))).toEqual(expected);
    expect(await steps(asks(["", "f"], ["", "g"]), answers("a", "1"), answers("b", "2"))).toEqual(expected);
    expect(await steps(answers("b", "2"), asks(["a", "f"], ["b", "g"]), answers("a", "1"))).toEqual(expected);
  });

  it("does not trust a run that has a result without a call, or two for one", async () => {
    expect((await run(asks(["a", "f"]), answers("a", "1"), answers("z", "2")))?.stepsUnknown).toMatch(/without a call/);
    expect(await steps(asks(["a", "f"]), answers("a", "1"), answers("a", "2"))).toEqual([
      "f {} -> ?the log has two different results for this call",
    ]);
  });

  it("keeps missing, uncaptured, truncated and empty results apart", async () => {
    const cut = "\nThe output of your call to f was too long to be displayed.\nHere is a truncated version";
    const calls = asks(...["a", "b", "c", "d", "e"].map((id): [string, string] => [id, "f"]));
    const image = [{ type: "image_url", image_url: {} }];
    expect(await steps(calls, answers("b", null), answers("c", cut), answers("d", ""), answers("e", image))).toEqual([
      `f {} -> ${NO_RESULT}`,
      "f {} -> ?the result was not captured",
      "f {} -> ?the result was truncated",
      "f {} -> ",
      "f {} -> ?the result holds more than text",
    ]);
  });

  it("takes arguments that are blank or an object, and does not replay broken ones", async () => {
    const trace = await run(asks(["a", "f", ""], ["b", "f", { n: 1 }], ["c", "f", '{"n":']));
    expect(trace?.steps.map((step) => [step.action.kind === "call" && step.action.arguments, step.skip])).toEqual([
      ["{}", undefined],
      ['{"n":1}', undefined],
      ['{"unparsed":"{\\"n\\":"}', "its arguments are not a JSON object"],
    ]);
  });
});
