import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { firstGap } from "../../src/core/trace/gap.js";
import { pairOnce } from "../../src/plugins/logs/copies.js";
import { answers, asks, FOREIGN_CALLS, read, stepsOf, user } from "./read.js";

const only = async (rows: unknown[]) => (await read(rows)).traces[0];
const run = (...messages: unknown[]) => only([{ id: "r", messages: [user("Go."), ...messages] }]);
const exchange = (id: string, tool: string, result: unknown, json?: unknown) => [
  asks([id, tool, json]),
  answers(id, result),
];
const between = (tool: string, result: string, json?: unknown) =>
  run(...exchange("a", "first", "1"), ...exchange("b", tool, result, json), ...exchange("c", "last", "2"));
const call = (id: string, name: string, more = {}) => ({
  type: "function_call",
  call_id: id,
  name,
  arguments: "{}",
  ...more,
});
const result = (id: string, output: unknown) => ({ type: "function_call_output", call_id: id, output });

describe("a result that a harness wrote", () => {
  it.each([
    [
      "wipe",
      "The user doesn't want to proceed with this tool use. The tool use was rejected.\n<system-reminder>x</system-reminder>",
    ],
    ["wipe", "Permission to use Bash with command rm -r . has been denied."],
    ["wipe", "exec command rejected by user"],
    ["wipe", "Tool execution was not approved."],
    ["wipe", "User rejected the tool call for `wipe` with reason: no"],
    ["wipe", "The tool call was denied."],
    ["wipe", '{"error": "This tool call requires confirmation, please approve or reject."}'],
    ["transfer_to_billing", '{"assistant": "Billing"}'],
    ["transfer_to_billing", "Successfully transferred to billing"],
    ["final_result", "Final result processed."],
  ])("leaves out %s, with no gap: %s", async (tool, text) => {
    const trace = await between(tool, text);
    expect([stepsOf(trace), firstGap(trace)]).toEqual([["first {} -> 1", "last {} -> 2"], undefined]);
  });

  it.each([
    "Tool call wipe with id b did not complete - no result was recorded. It may have been cancelled or interrupted.",
    "[Request interrupted by user for tool use]",
    "<tool_use_error>Sibling tool call errored</tool_use_error>",
    "Wall time: 1.5 seconds\naborted by user",
    "The tool call was interrupted before a result was produced.",
  ])("makes a cancelled call a gap, and does not run it: %s", async (text) => {
    const trace = await between("wipe", text);
    expect([trace.steps[1].skip, firstGap(trace)?.after]).toEqual([expect.stringContaining("cancelled"), 1]);
  });

  it.each([
    "row 1…537 tokens truncated…row 9",
    "ro... (litellm_truncated skipped 502 chars) ...w",
    "a...\n\n... [truncated: 90 chars removed] ...\n\n...z",
    "[cleared]",
    "total 2\n\n<system-reminder>\nKeep the list current.\n</system-reminder>",
  ])("is unknown where the call ran: %s", async (text) => {
    const trace = await between("report", text);
    expect([stepsOf(trace)[1], firstGap(trace)]).toEqual([expect.stringMatching(/^report \{\} -> \?/), undefined]);
  });

  it.each([
    ["status", "aborted"],
    ["pay", "The card was rejected by user settings"],
    ["who", '{"assistant": "Ada"}'],
    ["transfer_to_account", "Successfully transferred to savings", '{"amount":5}'],
    ["search", "Found: Tool execution was not approved."],
  ])("is not seen in a tool's own words: %s %s", async (tool, text, json = "{}") => {
    expect(stepsOf(await between(tool, text, json))[1]).toBe(`${tool} ${json} -> ${text}`);
  });

  it("keeps a later gap in its place", async () => {
    const trace = await run(
      ...exchange("a", "wipe", "The tool call was denied."),
      ...exchange("b", "f", "1"),
      answers("x", "?"),
      ...exchange("c", "g", "2"),
    );
    expect(firstGap(trace)?.after).toBe(1);
  });

  it("decodes arguments a second time, unless the harness complained of them", async () => {
    const twice = JSON.stringify('{"n": 2.0}');
    expect(stepsOf(await between("add", "2", twice))[1]).toBe('add {"n":2.0} -> 2');
    expect(firstGap(await between("add", "Error: expected an object", twice))?.after).toBe(1);
  });
});

describe("items of the Responses API", () => {
  it("keep their namespace, and show what did not run here", async () => {
    const shell = (id: string, type: string) => ({
      type: "shell_call",
      call_id: id,
      environment: { type },
      action: {},
    });
    const screenshot = {
      ...result("e", { type: "computer_screenshot", image_url: "data:" }),
      type: "computer_call_output",
    };
    const { steps } = await run(
      ...[call("a", "find", { namespace: "crm" }), call("b", "find", { namespace: "find" })],
      ...[
        shell("c", "container_reference"),
        shell("d", "local"),
        { type: "computer_call", call_id: "e", action: {} },
        screenshot,
      ],
      ...[call("f", "slow"), result("f", "aborted")],
    );
    expect(steps.map(({ action, skip }) => `${action.tool}${skip ? " skipped" : ""}`)).toEqual([
      ...["crm.find", "find", "shell skipped", "shell", "computer", "slow skipped"],
    ]);
    expect(steps[4].output).toEqual({ unknown: "the result holds more than text" });
  });

  it("are read as the JavaScript Agents SDK stores them", async () => {
    const output = { type: "text", text: "2" };
    const trace = await run(
      { type: "function_call", callId: "a", id: "fc", name: "add", arguments: "{}" },
      { type: "function_call_result", callId: "a", output },
    );
    expect(stepsOf(trace)).toEqual(["add {} -> 2"]);
  });
});

describe("one call logged twice", () => {
  const [add, added, rest] = [call("c1", "add"), result("c1", "ok"), [call("c2", "sum"), result("c2", "1")]];
  const opaque = "call_h7Kq92LmZx01PbTe";

  it.each([
    ["with one result", [add, add, added]],
    ["with the whole history", [add, added, user("Go."), add, added, user("More.")]],
    [
      "under an id that no counter gives",
      [call(opaque, "add"), result(opaque, "ok"), call(opaque, "add"), result(opaque, "ok")],
    ],
    ["as held and then approved", [add, result("c1", "Tool execution was not approved."), add, added]],
  ])("counts once %s", async (_, items) => {
    const trace = await run(...items, ...rest);
    expect([stepsOf(trace), firstGap(trace)]).toEqual([["add {} -> ok", "sum {} -> 1"], undefined]);
  });

  it("is run, and in doubt, where it may as well be two calls", async () => {
    const trace = await run(add, added, add, added, ...rest);
    expect([trace.steps.map(({ skip }) => skip), firstGap(trace)?.after]).toEqual([
      [undefined, undefined, undefined],
      1,
    ]);
  });

  it("is not seen where a model gives every call one id", async () => {
    const trace = await run(add, added, add, added, call("c1", "sum"), result("c1", "2"));
    expect([trace.steps.length, firstGap(trace)]).toEqual([3, undefined]);
  });

  it("never costs a call that has an id of its own", () => {
    const calls = fc.array(fc.tuple(fc.constantFrom("f", "g"), fc.constantFrom("ok", "no"), fc.boolean()), {
      minLength: 1,
    });
    const property = fc.property(calls, (made) => {
      const events = made.flatMap(([tool, text, twice], index) => {
        const id = `${opaque}${index}`;
        const pair = [
          { kind: "call", id, tool, arguments: "{}" },
          { kind: "result", id, output: { text } },
        ];
        return twice ? [...pair, ...pair] : pair;
      });
      const kept = pairOnce(events).steps.filter((step) => !("leftOut" in step));
      expect(kept.map(({ action, output }) => [action.tool, output.text])).toEqual(
        made.map(([tool, text]) => [tool, text]),
      );
    });
    fc.assert(property, { seed: 1 });
  });
});

describe("runs", () => {
  const toolsByRun = async (rows: unknown[]) =>
    (await read(rows)).traces.map(({ id, steps }) => `${id}: ${steps.map(({ action }) => action.tool).join(" ")}`);
  const reply = (tool: string) => ({ choices: [{ message: asks([`id-${tool}`, tool]) }] });
  const request = (tool: string) => ({ model: "m", messages: [user(tool), ...exchange(tool, tool, "ok")] });

  it("of a batch pair by custom_id, in any order", async () => {
    const asked = ["a", "b"].map((id) => ({ custom_id: id, method: "POST", body: request(id) }));
    const answered = ["b", "a"].map((id) => ({ id: `r${id}`, custom_id: id, response: { body: reply(`${id}2`) } }));
    expect(await toolsByRun([...asked, ...answered])).toEqual(["log/a: a a2", "log/b: b b2"]);
    expect(await toolsByRun([...answered, ...asked])).toEqual(["log/a: a a2", "log/b: b b2"]);
    const message = { role: "assistant", content: [{ type: "tool_use", id: "t", name: "a2", input: {} }] };
    const anthropic = [
      { custom_id: "a", params: request("a") },
      { custom_id: "a", result: { type: "succeeded", message } },
    ];
    expect(await toolsByRun(anthropic)).toEqual(["log/a: a a2"]);
  });

  it("of concurrent requests pair by request_id", async () => {
    const asked = ["a", "b"].map((id) => ({ request_id: id, request: request(id) }));
    const answered = ["a", "b"].map((id) => ({ request_id: id, response: reply(`${id}2`) }));
    expect(await toolsByRun([...asked, ...answered])).toEqual(["log/1: a a2", "log/2: b b2"]);
  });

  it("of responses alone follow previous_response_id, and have a gap if that is missing", async () => {
    const response = (id: string, previous: string | null) => ({
      id,
      object: "response",
      previous_response_id: previous,
      output: [call(id, id)],
    });
    expect(await toolsByRun([response("a", null), response("x", null), response("b", "a")])).toEqual([
      "log/1: a b",
      "log/2: x",
    ]);
    expect(firstGap(await only([response("b", "a")]))?.after).toBe(0);
  });

  it("join the turns that name one conversation, whether or not they repeat its history", async () => {
    const turn = (thread: string, ...tools: string[]) => ({
      thread_id: thread,
      metadata: { customer: thread },
      messages: tools.flatMap((tool) => request(tool).messages),
    });
    const rows = [turn("s", "a"), turn("t", "a"), turn("s", "b"), turn("t", "a", "c")];
    expect(await toolsByRun(rows)).toEqual(["log/s: a b", "log/t: a c"]);
    expect((await only(rows)).task).toBe('{"customer":"s"}');
  });

  it("of Codex start at each session's first line", async () => {
    const session = (id: string) => [
      { type: "session_meta", payload: { id } },
      ...[call("c", id), result("c", "ok")].map((payload) => ({ type: "response_item", payload })),
    ];
    expect(await toolsByRun([...session("a"), ...session("b")])).toEqual(["log/a: a", "log/b: b"]);
  });

  it("of Claude Code have a sub-agent's calls as steps, or a gap without them", async () => {
    const line = (isSidechain: boolean, role: string, block: object) => ({
      sessionId: "s",
      isSidechain,
      message: { role, content: [block] },
    });
    const use = (side: boolean, name: string, input = {}) =>
      line(side, "assistant", { type: "tool_use", id: name, name, input });
    const done = (side: boolean, id: string) =>
      line(side, "user", { type: "tool_result", tool_use_id: id, content: "ok" });
    const [task, inner] = [use(false, "Task", { subagent_type: "x" }), [use(true, "add"), done(true, "add")]];
    const whole = await only([task, ...inner, done(false, "Task")]);
    expect([whole.steps.map(({ skip }) => skip), firstGap(whole)]).toEqual([
      ["it ran another agent", undefined],
      undefined,
    ]);
    expect(firstGap(await only([task, done(false, "Task")]))?.reason).toContain("not in this log");
    expect(firstGap(await only(inner))?.reason).toContain("sub-agent");
  });
});

describe("a run whose calls are all of an unknown dialect", () => {
  it.each([
    ...FOREIGN_CALLS.filter((message) => !/tool-(call|wipe)/.test(JSON.stringify(message))),
    { role: "assistant", content: '<tool_call>\n{"name": "wipe"}\n</tool_call>' },
    { role: "assistant", content: "", actions: [{ name: "wipe" }] },
    { role: "function_call", content: '{"name": "wipe"}' },
  ])("is named as such: %j", async (message) => {
    const { traces, unreadable } = await read([{ id: "r", messages: [user("Go."), message] }]);
    expect([traces, unreadable]).toEqual([[], [expect.stringContaining("dialect that samerun does not read")]]);
  });
});
