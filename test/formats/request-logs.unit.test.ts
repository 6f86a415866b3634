import { describe, expect, it } from "vitest";
import { jsonLines } from "../helpers/files.js";
import { answers, asks, read, stepsOf, user } from "./read.js";

/** The requests and responses of a run that calls each tool in turn. */
function traffic(prompt: string, tools: string[], id = (index: number) => `${prompt}${index}`) {
  const history: unknown[] = [user(prompt)];
  return [...tools, undefined].map((tool, index) => {
    const request = { model: "m", messages: [...history] };
    const message = tool ? asks([id(index), tool]) : { role: "assistant", content: "Done." };
    history.push(message, answers(id(index), `${prompt} ${tool}`));
    return { request, response: { choices: [{ message }] } };
  });
}

const runsOf = async (rows: unknown[] | string) => (await read(rows)).traces.map(stepsOf);
const A = ["f {} -> a f", "g {} -> a g"];

describe("request logs", () => {
  it("count repeated history once, with or without the responses", async () => {
    const rows = traffic("a", ["f", "g"]);
    expect(await runsOf(rows)).toEqual([A]);
    expect(await runsOf(rows.map((row) => row.request))).toEqual([A]);
    expect(await runsOf(rows.map((row, index) => ({ id: `request-${index}`, ...row })))).toEqual([A]);
    expect(await runsOf(rows.map((row) => ({ ...row.request, response: row.response })))).toEqual([A]);
  });

  it("keep interleaved and identical runs apart, whatever their ids", async () => {
    const [a, b] = ["a", "b"].map((prompt) => traffic(prompt, ["f", "g"], () => "call_0"));
    const B = ["f {} -> b f", "g {} -> b g"];
    expect(await runsOf(a.flatMap((row, index) => [row, b[index]]))).toEqual([A, B]);
    expect(await runsOf([...a, ...a])).toEqual([A, A]);
    expect(await runsOf([...a, ...a].map((row) => row.request))).toEqual([A, A]);
    expect(await runsOf(a.flatMap((row) => [row, row]))).toEqual([A, A]);
  });

  it("do not take a run for whole if a lost line could have continued it", async () => {
    const [a, b] = ["a", "b"].map((prompt) => traffic(prompt, ["f", "g"]));
    const requests = b.map((row) => row.request);
    const gaps = async (text: string) => (await read(text)).traces.map(({ stepsUnknown }) => stepsUnknown);
    const cut = `${jsonLines([...a, ...requests.slice(0, 2)])}{"model": "m", "mess`;
    expect(await gaps(cut)).toEqual([undefined, expect.stringContaining("unreadable")]);
    expect(await gaps(`${cut}\n${jsonLines(requests.slice(2))}`)).toEqual([undefined, undefined]);
  });

  it("never join rows that have ids of their own", async () => {
    expect(await runsOf(traffic("a", ["f", "g"]).map((row, id) => ({ id, ...row.request })))).toHaveLength(3);
  });

  it("take a request that was sent again for a retry", async () => {
    const [first, second, third] = traffic("a", ["f", "g"]);
    const failed = (row) => ({ request: row.request, response: { error: { message: "overloaded" } } });
    expect(await runsOf([failed(first), first, failed(second), failed(second), second, third])).toEqual([A]);
  });

  it("follow a client that drops old messages", async () => {
    const rows = traffic("a", ["f", "g"]);
    rows[2].request.messages.splice(1, 2);
    expect(await runsOf(rows)).toEqual([A]);
    expect(await runsOf(rows.map((row) => row.request))).toHaveLength(2);
  });

  it("follow previous_response_id, and distrust a chain whose start is missing", async () => {
    const call = (id: string) => ({ type: "function_call", id: `fc_${id}`, call_id: id, name: id, arguments: "{}" });
    const result = (id: string) => [{ type: "function_call_output", call_id: id, output: `a ${id}` }];
    const rows = [
      { request: { model: "m", input: "a" }, response: { id: "r1", output: [call("f")] } },
      { request: { previous_response_id: "r1", input: result("f") }, response: { id: "r2", output: [call("g")] } },
      { request: { previous_response_id: "r2", input: result("g") }, response: { id: "r3", object: "response" } },
    ];
    expect(await runsOf(rows)).toEqual([A]);
    expect((await read(rows.slice(1))).traces[0]?.stepsUnknown).toMatch(/not in the log/);
  });
});

describe("dialects", () => {
  it("marks provider-run tools, and items that it does not know", async () => {
    const { traces, warnings, format } = await read([
      {
        input: [
          { type: "web_search_call", id: "w", action: { query: "q" } },
          { type: "custom_tool_call", call_id: "c", name: "sql", input: "select 1" },
          { type: "custom_tool_call_output", call_id: "c", output: [{ type: "input_text", text: "1" }] },
          { type: "hologram" },
        ],
      },
    ]);
    expect(format).toBe("openai-responses");
    expect(traces[0]?.steps.map((step) => step.skip)).toEqual([
      expect.stringContaining("provider"),
      undefined,
      expect.stringContaining("does not read"),
    ]);
    expect(stepsOf(traces[0])[1]).toBe('sql {"input":"select 1"} -> 1');
    expect(warnings).toEqual([expect.stringContaining('unknown type "hologram" (1)')]);
  });

  const use = (id: string) => ({ type: "tool_use", id, name: id, input: {} });
  const line = (uuid: string, role: string, block: unknown, id?: string) => ({
    type: role,
    uuid,
    sessionId: "s",
    message: { id, role, content: [block] },
  });
  const session = [
    { type: "summary", summary: "x" },
    line("1", "assistant", use("f"), "m"),
    line("2", "assistant", use("g"), "m"),
    line("2", "assistant", use("g"), "m"),
    line("3", "user", { type: "tool_result", tool_use_id: "g" }),
    line("4", "user", { type: "tool_result", tool_use_id: "f", content: [] }),
  ];

  it("reads a session of one message a line", async () => {
    const { traces } = await read(session);
    expect(stepsOf(traces[0])).toEqual(["f {} -> ", "g {} -> ?the result was not captured"]);
    expect(traces[0]).toMatchObject({ id: "log/s", steps: [{ turn: 0 }, { turn: 0 }] });
    expect(traces.map(({ stepsUnknown }) => stepsUnknown)).toEqual([undefined]);
  });

  it("distrusts a session with a broken line", async () => {
    const { traces, unreadable } = await read(`${jsonLines(session)}{"type":"assis`);
    expect([traces[0]?.stepsUnknown, unreadable.length]).toEqual(["line 7 of the log is unreadable", 1]);
  });

  it("finds calls in a later run of another dialect than the first shows", async () => {
    const rows = [{ messages: [user("x".repeat(70_000))] }, { messages: [{ role: "assistant", content: [use("f")] }] }];
    expect((await read(rows)).traces.map((trace) => trace.steps.length)).toEqual([0, 1]);
  });
});
