import { describe, expect, it } from "vitest";
import { firstGap } from "../../src/core/trace/gap.js";
import { read, stepsOf } from "./read.js";

const json = JSON.stringify;
let made = 0;

/** A span from `start` to `end`, in milliseconds. By default it follows the one made before it. */
function span(attributes: object, { start = ++made * 10, end = start + 5, trace = "a", name = "span", ...more } = {}) {
  const nanoseconds = (time: number) => `${1_700_000_000_000 + time}000000`;
  return {
    name,
    trace_id: trace.repeat(32),
    span_id: `s${++made}`,
    start_time: nanoseconds(start),
    end_time: nanoseconds(end),
    attributes,
    ...more,
  };
}

const standard = (tool: string, id: string | undefined, result?: string) => ({
  "gen_ai.operation.name": "execute_tool",
  "gen_ai.tool.name": tool,
  "gen_ai.tool.call.id": id,
  "gen_ai.tool.call.arguments": "{}",
  "gen_ai.tool.call.result": result,
});
const inference = (input: unknown, output: unknown, more = {}) => ({
  "openinference.span.kind": "TOOL",
  "tool.name": "add",
  "input.value": typeof input === "string" ? input : json(input),
  "output.value": typeof output === "string" ? output : json(output),
  ...more,
});
const request = (input: unknown[], ...ids: string[]) => ({
  "gen_ai.operation.name": "chat",
  "gen_ai.input.messages": json(input),
  "gen_ai.output.messages": json([
    { role: "assistant", parts: ids.map((id) => ({ type: "tool_call", id, name: id, arguments: {} })) },
  ]),
});
const answered = (id: string, response: unknown) => ({
  role: "tool",
  parts: [{ type: "tool_call_response", id, response }],
});
const runs = async (...spans: unknown[]) => (await read(spans)).traces;
const outcome = async (...spans: unknown[]) => {
  const [trace] = await runs(...spans);
  return [stepsOf(trace), firstGap(trace)?.after];
};

describe("envelopes", () => {
  const message = { type: "tool", content: "total 2", tool_call_id: "c1" };
  const dump = { lc: 1, type: "constructor", id: ["langchain", "ToolMessage"], kwargs: message };
  const llmetry = (input: unknown, output: unknown) => ({
    "traceloop.span.kind": "tool",
    "traceloop.entity.name": "add",
    "traceloop.entity.input": json(input),
    "traceloop.entity.output": json(output),
  });
  const parameters = { "tool.parameters": json({ n: { type: "integer" } }) };
  const events = [
    { name: "gen_ai.tool.message", attributes: { content: '{"n": 2}' } },
    { name: "gen_ai.choice", attributes: { message: json([{ text: "total 2" }]) } },
  ];

  it.each([
    ["a dumped ToolMessage", inference({ n: 2 }, { type: "tool", data: message })],
    ["a serialised ToolMessage", inference({ n: 2 }, dump)],
    ["a printed ToolMessage", inference({ n: 2 }, "content='total 2' name='add' tool_call_id='c1'")],
    [
      "a Command",
      inference({ type: "tool_call", name: "add", args: { n: 2 } }, { goto: [], update: { messages: [message] } }),
    ],
    ["smolagents' call", inference({ args: [], sanitize_inputs_outputs: true, kwargs: { n: 2 } }, "total 2")],
    ["a call by position", inference({ args: [2], kwargs: {} }, "total 2", parameters)],
    ["a call with one dictionary", inference({ args: [{ n: 2 }], kwargs: {} }, "total 2", parameters)],
    [
      "LlamaIndex's",
      inference({ kwargs: { n: 2 } }, { blocks: [{ text: "total 2" }], tool_name: "add", raw_input: {} }),
    ],
    ["arguments encoded twice", inference(json(json({ n: 2 })), "total 2")],
    [
      "OpenLLMetry's callback",
      llmetry({ input_str: "{'n': 2}", tags: [], inputs: { n: 2 }, kwargs: {} }, { output: dump, kwargs: {} }),
    ],
    ["OpenLLMetry's decorator", llmetry({ args: [], kwargs: { n: 2 } }, "total 2")],
    [
      "the AI SDK's quotes",
      { "ai.toolCall.name": "add", "ai.toolCall.args": '{"n":2}', "ai.toolCall.result": '"total 2"' },
    ],
    ["MLflow's", { "mlflow.spanType": '"TOOL"', "mlflow.spanInputs": '{"n":2}', "mlflow.spanOutputs": '"total 2"' }],
    ["Strands' events", { "gen_ai.tool.name": "add", "gen_ai.tool.status": "success" }],
  ])("are taken off: %s", async (_, attributes) => {
    expect(
      await outcome(span(attributes, { name: "add", events: "gen_ai.tool.status" in attributes ? events : [] })),
    ).toEqual([['add {"n":2} -> total 2'], undefined]);
  });

  it("are not seen in a tool's own values", async () => {
    const own = {
      ...standard("run", "a", '{"output":1,"kwargs":{}}'),
      "gen_ai.tool.call.arguments": '{"args":[],"kwargs":{}}',
    };
    expect(await outcome(span(own))).toEqual([['run {"args":[],"kwargs":{}} -> {"output":1,"kwargs":{}}'], undefined]);
  });

  it("leave a gap where an argument has no name, unless the model's span gives it", async () => {
    const call = "llm.output_messages.0.message.tool_calls.0.tool_call";
    const asked = span({
      "openinference.span.kind": "LLM",
      [`${call}.id`]: "c1",
      [`${call}.function.arguments`]: '{"who":"Ada"}',
    });
    const bare = span(inference("Ada", message));
    expect((await outcome(bare))[1]).toBe(0);
    expect((await outcome(span(inference({ args: [2], kwargs: {} }, "2"))))[1]).toBe(0);
    expect(await outcome(asked, bare)).toEqual([['add {"who":"Ada"} -> total 2'], undefined]);
  });

  it("have quotes that are unknown, unless something shows whose they are", async () => {
    const outputs = async (...spans: unknown[]) => (await runs(...spans))[0].steps[0].output;
    const [asked, quoted] = [span(request([], "a")), span(standard("a", "a", '"ok"'))];
    expect(await outputs(quoted)).toHaveProperty("unknown");
    expect(await outputs(quoted, span(standard("b", "b", "bare")))).toEqual({ text: '"ok"' });
    expect(await outputs(asked, quoted, span(request([answered("a", "ok")])))).toEqual({ text: "ok" });
    expect(await outputs({ ...quoted, instrumentationScope: { name: "gen_ai" } })).toEqual({ text: "ok" });
  });
});

describe("spans that are no step", () => {
  const failed = (type: string) => ({
    status: { code: 2 },
    events: [{ name: "exception", attributes: { "exception.type": type, "exception.message": "x" } }],
  });

  it("include a pause for approval, but not a failure that was tried again", async () => {
    const after = (type: string) => outcome(span(standard("f", "a"), failed(type)), span(standard("f", "a", "ok")));
    expect(await after("langgraph.errors.GraphInterrupt")).toEqual([["f {} -> ok"], undefined]);
    expect(await after("OSError")).toEqual([["f {} -> OSError: x", "f {} -> ok"], undefined]);
  });

  it("include a second layer's span of one call, but not a parallel call", async () => {
    const both = (left: object, right: object) =>
      outcome(span(left, { start: 1, end: 9 }), span(right, { start: 2, end: 8 }));
    expect(await both(standard("add", "a"), standard("add", "a", "1"))).toEqual([["add {} -> 1"], undefined]);
    expect(await both(standard("add", "a", "1"), inference({}, "1"))).toEqual([["add {} -> 1"], undefined]);
    expect((await both(standard("add", "a", "1"), standard("add", "b", "1")))[0]).toHaveLength(2);
    expect((await both(inference({}, "1"), inference({}, "1")))[0]).toHaveLength(2);
  });

  it("include a tool that ran an agent, in any dialect", async () => {
    const outer = span(inference({}, "did", { "tool.name": "ask" }));
    const agent = span({ "openinference.span.kind": "AGENT" }, { parent_id: outer.span_id });
    const [trace] = await runs(outer, agent, span(inference({}, "1"), { parent_id: agent.span_id }));
    expect([trace.steps.map(({ skip }) => skip), firstGap(trace)]).toEqual([
      ["it ran another agent", undefined],
      undefined,
    ]);
  });

  it("are not missed where the model was told that its call did not run", async () => {
    const told = (text: string) =>
      outcome(span(request([], "a")), span(request([answered("a", text)], "b")), span(standard("b", "b", "1")));
    expect(await told("Invalid input for tool a: Type validation failed")).toEqual([["b {} -> 1"], undefined]);
    expect(await told("Tool execution was not approved.")).toEqual([["b {} -> 1"], undefined]);
    expect(await told("done")).toEqual([["b {} -> 1"], 0]);
  });
});

describe("OpenInference's spans of LangChain, which have no ids", () => {
  const asks = (id: string, given: string, times = {}) => {
    const call = "llm.output_messages.0.message.tool_calls.0.tool_call";
    const attributes = { [`${call}.id`]: id, [`${call}.function.name`]: "add", [`${call}.function.arguments`]: given };
    return span({ "openinference.span.kind": "LLM", ...attributes }, times);
  };
  const threw = (type: string, code: number) => ({
    status: { code },
    events: [{ name: "exception", attributes: { "exception.type": type, "exception.message": "x" } }],
  });

  it("find their call by its arguments, and a failure has the text that the model saw", async () => {
    const result = "llm.input_messages.0.message";
    const spans = [
      ...[asks("c1", '{"n":"y"}'), asks("c2", '{"n":"x"}', { start: 5000 }), asks("c2", '{"n":"x"}', { start: 5001 })],
      span(inference("x", undefined), { start: 5010, ...threw("ValidationError", 2) }),
      span({ [`${result}.tool_call_id`]: "c2", [`${result}.content`]: "Error invoking tool" }, { start: 5020 }),
    ];
    spans[0].start_time = "1";
    expect(await outcome(...spans)).toEqual([['add {"n":"x"} -> Error invoking tool'], undefined]);
  });

  it("show a pause without failing, and a call without arguments by nothing at all", async () => {
    const paused = span(inference(undefined, undefined), threw("langgraph.errors.GraphInterrupt", 1));
    const ran = span(inference(undefined, { type: "tool", content: "1", tool_call_id: "c1" }));
    expect(await outcome(paused, ran)).toEqual([["add {} -> 1"], undefined]);
  });

  it("never pass on the placeholder of hidden arguments", async () => {
    const hidden = inference("__REDACTED__", "1", { "tool.parameters": json({ who: { type: "string" } }) });
    expect((await outcome(span(hidden)))[1]).toBe(0);
  });
});

describe("spans that start together", () => {
  const tied = (id: string, end = 5) => span(standard(id, id, "ok"), { start: 5, end });
  const inOrder = (...ids: string[]) => ids.map((id) => `${id} {} -> ok`);

  it("take their order from the model, their ends or their ids, and are otherwise in doubt", async () => {
    expect(await outcome(span(request([], "x", "y"), { start: 1 }), tied("y"), tied("x", 6))).toEqual([
      inOrder("x", "y"),
      undefined,
    ]);
    expect(await outcome(tied("y", 6), tied("x"))).toEqual([inOrder("x", "y"), undefined]);
    expect(await outcome(tied("call_10"), tied("call_9"))).toEqual([inOrder("call_9", "call_10"), undefined]);
    expect(await outcome(tied("y"), tied("x"))).toEqual([inOrder("y", "x"), 0]);
  });
});

describe("traces", () => {
  const lengths = async (...spans: unknown[]) => (await runs(...spans)).map(({ steps }) => steps.length);

  it.each([
    { "session.id": "s" },
    { "ai.telemetry.metadata.sessionId": "s" },
    { "traceloop.association.properties.thread_id": "s" },
    { metadata: '{"thread_id": "s"}' },
  ])("are one run where they name one conversation: %j", async (name) => {
    const turn = (trace: string, more: object) => span({ ...standard("f", trace, "ok"), ...more }, { trace });
    expect(await lengths(turn("a", name), turn("b", {}), turn("c", name))).toEqual([2, 1]);
  });

  it("are split by conversation, but not by a sub-agent's", async () => {
    const agent = (id: string, parent?: string) => span({ "gen_ai.conversation.id": id }, { parent_id: parent });
    const [one, two] = [agent("one"), agent("two")];
    const sub = agent("sub", one.span_id);
    expect(
      await lengths(
        one,
        two,
        sub,
        ...[one, two, sub].map(({ span_id }) => span(standard("f", span_id, "ok"), { parent_id: span_id })),
      ),
    ).toEqual([2, 1]);
  });

  it("are joined by their history, and in doubt if its start is missing", async () => {
    const said = (content: string) => ({ role: "user", parts: [{ type: "text", content }] });
    const history = [said("Go."), { role: "assistant", parts: [{ type: "tool_call", id: "f" }] }, answered("f", "ok")];
    const first = [span(request([said("Go.")], "f")), span(standard("f", "f", "ok")), span(request(history))];
    const second = [request([...history, said("More.")], "g"), standard("g", "g", "ok")].map((each) =>
      span(each, { trace: "b" }),
    );
    expect(await outcome(...first, ...second)).toEqual([["f {} -> ok", "g {} -> ok"], undefined]);
    expect(await outcome(...second)).toEqual([["g {} -> ok"], 0]);
  });

  it("have the application's metadata as their task", async () => {
    const [trace] = await runs(span({ ...standard("f", "a", "ok"), "ai.telemetry.metadata.customer": "ada" }));
    expect(trace.task).toBe('{"customer":"ada"}');
  });

  it("of an unknown dialect are named as such", async () => {
    const { traces, unreadable } = await read([span({ "gen_ai.system": "x" }), span({ "acme.span.kind": "tool" })]);
    expect([traces, unreadable]).toEqual([[], [expect.stringContaining('does not read ("acme.span.kind")')]]);
  });
});
