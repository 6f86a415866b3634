import { afterEach, describe, expect, test, vi } from "vitest";
import { parseJson } from "../../src/core/trace/parse-json.js";
import { toolsIn } from "../../src/core/trace/tool-definitions.js";
import { ModelError } from "../../src/record/agent/chat-model.js";
import { converse } from "../../src/record/agent/converse.js";
import { Endpoint, type EndpointOptions } from "../../src/record/agent/endpoint.js";
import { InputError } from "../../src/support/errors.js";
import { type Answer, modelServer, status } from "./model-server.js";

const HELLO = { content: "hello" };
const NOW = { "retry-after": "0" };
const messages = [{ role: "user" as const, content: "hi" }];
const json = { "content-type": "application/json" };

const body =
  (value: object): Answer =>
  (response) =>
    response.writeHead(200, json).end(JSON.stringify(value));

const FAULTS: [string, Answer, RegExp][] = [
  ["429", status(429, NOW), /^429/],
  ["500", status(500, NOW), /^500/],
  ["broken JSON", (response) => response.writeHead(200, json).end('{"choices":['), /not JSON/],
  ["a page", (response) => response.writeHead(200).end("<html>"), /not a chat completion/],
  ["no choice", (response) => response.writeHead(200, json).end('{"choices":[]}'), /choices/],
  ["an error sent with 200", body({ error: { code: 429, message: "upstream is busy" } }), /^429 upstream is busy/],
  ["an error in the choice", body({ choices: [{ message: HELLO, error: { code: "x", message: "gone" } }] }), /gone/],
  ["a reply that broke off", body({ choices: [{ message: HELLO, finish_reason: "error" }] }), /broke off/],
];

async function connect(answers: Answer[], options: Partial<EndpointOptions> = {}) {
  const server = await modelServer(answers);
  return { ...server, model: new Endpoint({ model: "m", baseUrl: server.baseUrl, ...options }) };
}

afterEach(() => vi.unstubAllEnvs());

describe("a model behind an endpoint", () => {
  test.each(FAULTS)("%s is retried, and is a ModelError once the retries are spent", async (_, fault, message) => {
    const { model, seen } = await connect([fault, HELLO, fault], { retries: 1 });
    expect(await model.reply({ messages })).toMatchObject({ message: HELLO, tokens: { input: 10, output: 3 } });
    const failure = await model.reply({ messages }).catch((error) => error);
    expect(failure).toBeInstanceOf(ModelError);
    expect(failure.message).toMatch(message);
    expect([seen.length, model.used]).toEqual([4, { replies: 1, input: 10, output: 3 }]);
  });

  test.each<[string, Answer]>([
    ["never answers", () => {}],
    ["stalls inside its body", (response) => void response.writeHead(200, json).write("{")],
  ])("a server that %s times out", async (_, stall) => {
    const { model } = await connect([stall], { retries: 1, requestTimeout: 0.2 });
    await expect(model.reply({ messages })).rejects.toThrow(new ModelError("no reply in 0.2 s"));
  });

  test.each([
    ["seconds", () => "1.2"],
    ["a date", () => new Date(Date.now() + 2200).toUTCString()],
  ])("Retry-After is honoured as %s", async (_, value) => {
    const { model, seen } = await connect([
      (response) => response.writeHead(429, { "retry-after": value() }).end(),
      HELLO,
    ]);
    await model.reply({ messages });
    expect((seen[1]?.at ?? 0) - (seen[0]?.at ?? 0)).toBeGreaterThan(1100);
  });

  test("a wait ends with the run's time, and one of an hour is not begun", async () => {
    const { model, seen } = await connect([
      status(429, { "retry-after": "3600" }),
      status(429, { "retry-after": "290" }),
    ]);
    await expect(model.reply({ messages })).rejects.toThrow(ModelError);
    expect(seen).toHaveLength(1);
    await expect(model.reply({ messages, signal: AbortSignal.timeout(300) })).rejects.toThrow(ModelError);
  });

  test("a request that the server rejects is not sent again", async () => {
    const { model, seen } = await connect([status(400)]);
    await expect(model.reply({ messages })).rejects.toThrow(ModelError);
    expect(seen).toHaveLength(1);
  });

  test("a refused key is bad input, and is not repeated in the message", async () => {
    vi.stubEnv("MY_KEY", "made-up-key");
    const { model, seen } = await connect([status(401, {}, "made-up-key is wrong")], { keyEnv: "MY_KEY" });
    const failure = await model.reply({ messages }).catch((error) => error);
    expect(failure).toBeInstanceOf(InputError);
    expect(failure.message).toMatch(/\[key\] is wrong; check the key/);
    expect(seen[0]?.headers.authorization).toBe("Bearer made-up-key");
  });

  test("a key meant for another service is not sent unasked", async () => {
    for (const name of ["OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"]) vi.stubEnv(name, "made-up-key");
    vi.stubEnv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: made-up-key\nauthorization: made-up-key");
    vi.stubEnv("SAMERUN_API_KEY", undefined);
    const { model, seen } = await connect([HELLO]);
    await model.reply({ messages });
    expect(JSON.stringify(seen[0]?.headers)).not.toMatch(/made-up-key|authorization/);
  });

  test("the cap on a reply goes by its newer name once the server asks for that", async () => {
    const refusal = status(
      400,
      {},
      "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    );
    const { model, seen } = await connect([refusal, HELLO], { maxTokens: 9, retries: 0 });
    await model.reply({ messages });
    await model.reply({ messages });
    const caps = seen.map(({ body }) => `${body.max_tokens} ${body.max_completion_tokens}`);
    expect(caps).toEqual(["9 undefined", "undefined 9", "undefined 9"]);
  });

  test("a number in a tool's schema is sent as a number, however it was spelled", async () => {
    const { model, seen } = await connect([HELLO]);
    const tools = toolsIn(parseJson('[{"name": "pay", "parameters": {"minimum": 0.0, "maximum": 1e3}}]'), "tools");
    await model.reply({ messages, tools });
    expect(seen[0]?.body.tools[0].function).toEqual({ name: "pay", parameters: { minimum: 0, maximum: 1000 } });
  });

  test("a server that drops every connection stops the command", async () => {
    const { model } = await connect([(response) => void response.destroy()], { retries: 0 });
    await expect(model.reply({ messages })).rejects.toThrow(/check the address/);
  });

  test("a server that goes away costs two calls, and then stops the command", async () => {
    const { model } = await connect([HELLO, (response) => void response.destroy()], { retries: 0 });
    await model.reply({ messages });
    for (const kind of [ModelError, ModelError, InputError])
      await expect(model.reply({ messages })).rejects.toThrow(kind);
  });

  test.each(["", "localhost:8080", "http://me:secret@127.0.0.1/v1"])("the address %j is refused", (baseUrl) => {
    expect(() => new Endpoint({ model: "m", baseUrl })).toThrow(/--base-url must be/);
  });

  test("calls without an id, or with an object for arguments, are put in the usual form", async () => {
    const { model } = await connect([{ tool_calls: [{ function: { name: "pay", arguments: { amount: 1 } } }] }]);
    expect((await model.reply({ messages })).message.tool_calls).toEqual([
      { id: "call_1", type: "function", function: { name: "pay", arguments: '{"amount":1}' } },
    ]);
  });
});

describe("a conversation with a provider", () => {
  async function talk(...answers: Answer[]) {
    const { model, seen } = await connect(answers);
    const recording = { note: () => {}, call: async () => "ok" };
    return { seen, ...(await converse({ recording, model, messages, tools: [], maxCalls: 5, maxSeconds: 60 })) };
  }

  test.each([
    ["stop", "answered"],
    ["length", "error"],
    ["content_filter", "error"],
  ])("whose last reply finishes with %s ends %s", async (finish_reason, ending) => {
    expect(await talk(body({ choices: [{ message: HELLO, finish_reason }] }))).toMatchObject({ ending });
  });

  test("sends back reasoning and signatures, and reads an answer in parts", async () => {
    const call = { id: "c", type: "function", function: { name: "f", arguments: "{}" }, extra_content: { sign: "s" } };
    const first = { content: null, reasoning_content: "hm", tool_calls: [call] };
    const content = [
      { type: "thinking", thinking: [] },
      { type: "text", text: "done" },
    ];
    const { seen, text } = await talk({ ...first, annotations: [], reasoning_details: null }, { content });
    expect([seen[1].body.messages[1], text]).toEqual([{ role: "assistant", ...first }, "done"]);
  });

  test("is not tried again after a refusal that came with 200", async () => {
    const { seen, ending, text } = await talk(body({ error: { code: 400, message: "too long" } }));
    expect([seen.length, ending, text]).toEqual([1, "error", "400 too long"]);
  });
});
