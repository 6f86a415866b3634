import { describe, expect, it } from "vitest";
import { agent, otlp, tool } from "./otel-sdk.js";
import { read, stepsOf } from "./read.js";

/** One run of the real SDK, with a tool span for each set of attributes. */
const run = (spans: Record<string, string | undefined>[], limit?: number) =>
  otlp((start) => {
    const root = start("invoke_agent", agent);
    for (const attributes of spans) start("span", attributes, root).end();
    root.end();
  }, limit);

const flat = (span: number, start: number, attributes: object, more = {}) => ({
  name: "span",
  trace_id: "a".repeat(32),
  span_id: `${span}`,
  start_time: `17800000000000000${start}`,
  attributes,
  ...more,
});

describe("OpenTelemetry spans", () => {
  it("keep uncaptured and empty results apart, and do not replay uncaptured arguments", async () => {
    const { traces, format } = await read(await run([tool("f", "{}", ""), tool("g", "{}"), tool("h", undefined, "1")]));
    expect(format).toBe("otel");
    expect(stepsOf(traces[0])).toEqual(["f {} -> ", "g {} -> ?the result was not captured", "h {} -> 1"]);
    expect(traces[0]?.steps.map((step) => step.skip)).toEqual([
      undefined,
      undefined,
      "its arguments were not captured",
    ]);
  });

  it("notice the SDK's length limit", async () => {
    const long = JSON.stringify({ text: "x".repeat(2000) });
    const outputs = async (spans, limit?: number) =>
      (await read(await run(spans, limit))).traces[0]?.steps.map(({ output }) => output.unknown ?? "kept");
    const cut = ["kept", "the result was truncated"];
    expect(await outputs([tool("f", "{}", "1"), tool("g", "{}", long)], 37)).toEqual(cut);
    expect(await outputs([tool("f", "{}", "1"), tool("g", "{}", "y".repeat(2000))], 1024)).toEqual(cut);
    expect(await outputs([tool("f", "{}", "1"), tool("g", "{}", long)])).toEqual(["kept", "kept"]);
  });

  it("order by the exact start, and count a span sent twice once", async () => {
    const [f, g] = [flat(1, 11, tool("f", "{}", "1")), flat(2, 12, tool("g", "{}", "2"))];
    expect(stepsOf((await read([g, f, g])).traces[0])).toEqual(["f {} -> 1", "g {} -> 2"]);
  });

  it("join the traces of one conversation", async () => {
    const turn = (name: string) => run([{ ...tool(name, "{}", "1"), "gen_ai.conversation.id": "talk" }]);
    const { traces } = await read((await turn("f")) + (await turn("g")));
    expect(traces.map((trace) => [trace.id, trace.steps.length])).toEqual([["log/talk", 2]]);
  });

  it("count an MCP client's span with its tool's, and replay a sub-agent's calls", async () => {
    const { traces } = await read([
      flat(1, 11, tool("f", "{}", "1")),
      flat(2, 12, tool("f", "{}", "1"), { parent_span_id: "1" }),
      flat(3, 13, tool("ask", "{}", "done")),
      flat(4, 14, agent, { parent_span_id: "3" }),
      flat(5, 15, tool("g", "{}", "2"), { parent_span_id: "4" }),
    ]);
    expect(traces[0]?.steps.map((step) => [step.action.tool, step.skip])).toEqual([
      ["f", undefined],
      ["ask", "it ran another agent"],
      ["g", undefined],
    ]);
  });

  it("take content from structured values, and from the model's messages", async () => {
    const pair = (key: string, value: object) => ({ key, value });
    const values = [pair("b", { doubleValue: 25 }), pair("1", { intValue: "9007199254740993" })];
    const attributes = [
      pair("gen_ai.tool.name", { stringValue: "f" }),
      pair("gen_ai.tool.call.arguments", { kvlistValue: { values } }),
      pair("gen_ai.tool.call.result", { arrayValue: {} }),
    ];
    const envelope = { resourceSpans: [{ scopeSpans: [{ spans: [{ name: "x", spanId: "1", attributes }] }] }] };
    expect(stepsOf((await read([envelope])).traces[0])).toEqual(['f {"b":25.0,"1":9007199254740993} -> []']);

    const said = (part: object) => JSON.stringify([{ parts: [{ id: "c", ...part }] }]);
    const asked = { "gen_ai.output.messages": said({ type: "tool_call", name: "f", arguments: { n: 1 } }) };
    const told = { "gen_ai.input.messages": said({ type: "tool_call_response", response: "2" }) };
    for (const spans of [
      [asked, { ...tool("f"), "gen_ai.tool.call.id": "c" }, told],
      [asked, told],
    ]) {
      expect(stepsOf((await read(await run(spans))).traces[0])).toEqual(['f {"n":1} -> 2']);
    }
  });

  it("distrust only the run that a broken line names", async () => {
    const [a, b] = [await run([tool("f", "{}", "1")]), await run([tool("g", "{}", "2")])];
    const { traces, unreadable } = await read(`${a}${b}${b.slice(0, -20)}\n`);
    expect(traces.map((trace) => trace.stepsUnknown)).toEqual([undefined, expect.stringContaining("unreadable line")]);
    expect(unreadable).toHaveLength(1);
  });

  it("distrust a run whose later spans may lie in the damage", async () => {
    const [first, second] = [flat(1, 11, tool("f", "{}", "1")), flat(2, 12, tool("g", "{}", "2"))];
    const [one, two] = [JSON.stringify(first), JSON.stringify(second)];
    const [prettyOne, prettyTwo] = [JSON.stringify(first, null, 4), JSON.stringify(second, null, 4)];
    const awaitingRoot = JSON.stringify({ ...first, parent_id: "9" });
    const otherTrace = JSON.stringify({ ...second, trace_id: "b".repeat(32) });
    const isDistrusted = async (text: string) => (await read(text)).traces[0]?.stepsUnknown !== undefined;
    expect(await isDistrusted(`${prettyOne}\nthinking\n${prettyTwo}`)).toBe(true);
    expect(await isDistrusted(`${prettyOne}\n${prettyTwo.slice(0, -20)}`)).toBe(true);
    expect(await isDistrusted(`${one}\nthinking${two}`)).toBe(true);
    expect(await isDistrusted(`${one}\n${two.slice(-30)}`)).toBe(true);
    expect(await isDistrusted(`${awaitingRoot}\n[${otherTrace},{"na`)).toBe(true);
    expect(await isDistrusted(`${awaitingRoot}\nthinking\n${two}`)).toBe(false);
  });

  it("say so when they are not an agent's", async () => {
    expect((await read([flat(1, 11, { "http.method": "GET" })])).unreadable).toEqual([
      expect.stringMatching(/no GenAI/),
    ]);
  });
});
