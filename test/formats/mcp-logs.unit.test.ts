import { describe, expect, it } from "vitest";
import { firstGap } from "../../src/core/trace/gap.js";
import { jsonLines } from "../helpers/files.js";
import { read, stepsOf } from "./read.js";

const rpc = (id: unknown, rest: object) => ({ jsonrpc: "2.0", id, ...rest });
const call = (id: unknown, name: string, more = {}) => rpc(id, { method: "tools/call", params: { name, ...more } });
const reply = (id: unknown, text: string, more = {}) =>
  rpc(id, { result: { content: [{ type: "text", text }], ...more } });
const hello = [rpc(0, { method: "initialize" }), rpc(0, { result: { serverInfo: {} } })];
const steps = async (rows: unknown[]) => stepsOf((await read(rows)).traces[0]);

describe("MCP logs", () => {
  it("start a run at each handshake, whose ids start again", async () => {
    const { traces, format } = await read([...hello, call(1, "f"), ...hello, ...hello, call(1, "g"), reply(1, "2")]);
    expect(format).toBe("mcp");
    expect(traces.map(stepsOf)).toEqual([["f {} -> ?the log has no result for this call"], ["g {} -> 2"]]);
  });

  it("pair replies in any order, in batches, and among the server's own requests", async () => {
    const roots = [rpc(0, { method: "roots/list" }), rpc(0, { result: { roots: [] } })];
    const rows = [[call(0, "f"), call("0", "g")], ...roots, reply("0", "2"), reply(0, "1")];
    expect(await steps(rows)).toEqual(["f {} -> 1", "g {} -> 2"]);
  });

  it("take both kinds of failure for observations, and a task handle for no result", async () => {
    const rows = [call(1, "f"), rpc(1, { error: { code: -32602, message: "no" } }), call(2, "g")];
    expect(
      await steps([...rows, reply(2, "bad", { isError: true }), call(3, "h"), rpc(3, { result: { task: {} } })]),
    ).toEqual(["f {} -> no", "g {} -> bad", "h {} -> ?the result was not captured"]);
  });

  it("add structured content only where it says more than the text, and hash images", async () => {
    const image = { content: [{ type: "image", mimeType: "image/png", data: "" }] };
    const { traces } = await read([
      ...[call(1, "f"), reply(1, "5", { structuredContent: { result: 5 } })],
      ...[call(2, "g"), reply(2, "ok", { structuredContent: { balance: 5 } })],
      ...[call(3, "h"), rpc(3, { result: image })],
    ]);
    expect(stepsOf(traces[0])).toEqual([
      "f {} -> 5",
      'g {} -> ok\n{"balance":5}',
      expect.stringMatching(/^h \{\} -> \[image image\/png sha256:e3b0c442/),
    ]);
    expect(traces[0]?.settings).toEqual({ structured_content: true });
  });

  it("count a call that needed input once, and do not replay it", async () => {
    const interim = rpc(1, { result: { resultType: "input_required" } });
    const retried = [call(1, "f"), interim, call(2, "f", { inputResponses: {} }), reply(2, "1")];
    const asked = [call(3, "g"), rpc(3, { method: "elicitation/create" }), rpc(3, { result: {} }), reply(3, "2")];
    const { traces } = await read([...retried, ...asked]);
    expect(stepsOf(traces[0])).toEqual(["f {} -> 1", "g {} -> 2"]);
    expect(traces[0]?.steps.map((step) => step.skip)).toEqual(Array(2).fill(expect.stringContaining("input")));
  });

  it("lose only the session that has a broken line", async () => {
    const good = jsonLines([...hello, call(1, "f"), reply(1, "1")]);
    const { traces, unreadable } = await read(`${good}${good}{"jsonrpc":"2.0","id":2,"meth\n${good}`);
    expect(traces.map((trace) => trace.stepsUnknown)).toEqual([
      undefined,
      "line 9 of the log is unreadable",
      undefined,
    ]);
    expect(unreadable).toHaveLength(1);
  });

  it.each([
    (json: string) => `event: message\r\ndata: ${json}\r\n\r\n: ping\r\n`,
    (json: string) => `2025-01-01T00:00:00.000Z [shop] [info] Message from client: ${json} { metadata: undefined }\n`,
    (json: string) => `{"time":1,"direction":"out","message":${json}}\n`,
  ])("read messages inside other lines (%#)", async (wrap) => {
    const text = [...hello, call(1, "f"), reply(1, "1")].map((message) => wrap(JSON.stringify(message))).join("");
    expect((await read(text, "mcp.log")).traces.map(stepsOf)).toEqual([["f {} -> 1"]]);
  });
});

describe("MCP calls that did not go straight to a result", () => {
  const cancel = (requestId: number) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
  const gapOf = async (rows: unknown[]) => firstGap((await read(rows)).traces[0]);

  it("are a gap once cancelled, unless the tool finished all the same", async () => {
    const givenUp = rpc(1, { error: { code: 0, message: "Request cancelled" } });
    expect((await gapOf([call(1, "f"), cancel(1), call(2, "f"), reply(2, "1")]))?.reason).toContain("cancelled");
    expect((await gapOf([call(1, "f"), cancel(1), givenUp]))?.reason).toContain("cancelled");
    expect(await gapOf([call(1, "f"), cancel(1), reply(1, "1"), cancel(1)])).toBeUndefined();
  });

  it("have the result of their task", async () => {
    const ask = (id: number, method: string) => rpc(id, { method, params: { taskId: "t" } });
    const started = [call(1, "f"), rpc(1, { result: { task: { taskId: "t" } } })];
    const status = (id: number, more: object) => [ask(id, "tasks/get"), rpc(id, { result: { taskId: "t", ...more } })];
    const fetched = [
      ...status(2, { status: "completed" }),
      call(3, "g"),
      reply(3, "2"),
      ask(4, "tasks/result"),
      reply(4, "1"),
    ];
    expect(await steps([...started, ...fetched])).toEqual(["f {} -> 1", "g {} -> 2"]);
    expect(await steps([...started, ...status(2, { status: "completed", result: reply(0, "1").result })])).toEqual([
      "f {} -> 1",
    ]);
    expect((await gapOf([...started, ask(2, "tasks/cancel")]))?.reason).toContain("cancelled");
  });

  it("are in doubt once the server has the client's roots", async () => {
    const roots = [rpc(0, { method: "roots/list" }), rpc(0, { result: { roots: [{ uri: "file:///p" }] } })];
    expect(await gapOf([call(1, "f"), reply(1, "1"), ...roots, call(2, "g"), reply(2, "2")])).toMatchObject({
      after: 1,
      lostSteps: false,
    });
  });

  it("start a run where a client without a handshake numbers its requests anew", async () => {
    const _meta = { "io.modelcontextprotocol/protocolVersion": "2026-07-28" };
    const calls = (...ids: number[]) => ids.flatMap((id) => [call(id, "f", { _meta }), reply(id, "1")]);
    const discover = rpc("probe", { method: "server/discover", params: { _meta } });
    const lengths = async (rows: unknown[]) => (await read(rows)).traces.map((trace) => trace.steps.length);
    expect(await lengths([discover, ...calls(0), discover, ...calls(0, 1)])).toEqual([1, 2]);
    expect(await lengths(calls(1, 2, 3, 1))).toEqual([3, 1]);
    expect(await lengths(calls(1, 1, 1))).toEqual([3]);
  });
});
