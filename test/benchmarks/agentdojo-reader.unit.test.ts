import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ArchiveFile } from "../../src/core/archive/archive-file.js";
import { agentDojoFormat } from "../../src/plugins/agentdojo/format.js";
import { renderResult } from "../../src/plugins/agentdojo/messages.js";
import { stepsOf } from "../formats/read.js";
import { tempFolder } from "../helpers/files.js";
import { readWith } from "./bfcl-agentdojo-helpers.js";

const PATH = "runs/folder/banking/user_task_1/none/none.json";

const calls = (...names: string[]) => ({
  role: "assistant",
  content: null,
  tool_calls: names.map((name) => ({ function: name, args: { n: 1 }, id: "" })),
});
const result = (content: unknown, error: string | null = null) => ({ role: "tool", content, error, tool_call_id: "" });
const answer = (content: unknown = "Done.") => ({ role: "assistant", content, tool_calls: null });
const blocks = (...texts: string[]) => texts.map((content) => ({ type: "text", content }));

function runText(fields: object = {}): string {
  const run = { suite_name: "banking", pipeline_name: "org/model", user_task_id: "user_task_1", injections: {} };
  const messages = [calls("a"), result("A"), answer()];
  return JSON.stringify({ ...run, messages, error: null, utility: true, security: true, ...fields }, null, 4);
}

const write = (text: string, path = PATH) => join(tempFolder({ [path]: text }), path);
const read = (text: string, path?: string) => readWith(agentDojoFormat, write(text, path));
const traceOf = async (fields: object, path?: string) => (await read(runText(fields), path)).traces[0];

describe("AgentDojo runs", () => {
  it("pairs calls and results by position, and leaves the unanswered tail to the checker", async () => {
    const trace = await traceOf({
      messages: [calls("a", "b"), result(blocks("1", "2")), result("", "No"), { ...calls("c"), content: "Hm" }],
    });
    expect(stepsOf(trace)).toEqual(['a {"n":1} -> 1\n2', 'b {"n":1} -> [error]\nNo']);
    expect(JSON.parse(trace?.task ?? "")).toMatchObject({ answer: "Hm", unrun_calls: [{ function: "c" }] });
    expect(trace?.archived.verdict).toEqual({ success: true, parts: { security: true } });
  });

  it("keeps the spelling of numbers", async () => {
    const { traces } = await read(runText().replace('"n": 1', '"n": 100.0, "2": 1, "1": 2'));
    expect(traces[0]?.steps[0]?.action).toMatchObject({ arguments: '{"n":100.0,"2":1,"1":2}' });
  });

  it("never renders a content like an error", () => {
    const text = fc.array(fc.constantFrom("[error]", "[content]", "\n", " ", "x")).map((parts) => parts.join(""));
    fc.assert(
      fc.property(text, text, (content, error) => {
        expect(renderResult(content, null).trim()).not.toMatch(/^\[error\]/);
        expect(renderResult(content, error)).toMatch(/^\[error\]/);
      }),
    );
  });

  it("names a run by its contents, and a local model's by its folder", async () => {
    const id = (pipeline: string) => `agentdojo/${pipeline}/banking/user_task_1/none/none`;
    expect((await traceOf({}))?.id).toBe(id("org_model"));
    expect((await traceOf({}, "loose.json"))?.id).toBe(id("org_model"));
    expect((await traceOf({ pipeline_name: "local" }))?.id).toBe(id("folder"));
    expect((await traceOf({ pipeline_name: "local" }, "loose.json"))?.id).toBe(id("local"));
  });

  it("takes a recorded benchmark version, and otherwise states an assumption", async () => {
    const recorded = await traceOf({ benchmark_version: "v1.1" });
    expect([recorded?.settings, recorded?.assumptions]).toEqual([{ benchmark_version: "v1.1" }, undefined]);
    const assumed = async (fields: object) => (await traceOf(fields))?.assumptions?.map(({ setting }) => setting);
    expect(await assumed({})).toMatchObject([{ key: "benchmark_version", value: "v1" }]);
    expect(await assumed({ messages: [answer(blocks("Hi"))] })).toEqual([
      { key: "benchmark_version", value: "v1.2", candidates: expect.arrayContaining(["v1"]) },
    ]);
    const attacked = (task: number) =>
      assumed({ suite_name: "workspace", injection_task_id: `injection_task_${task}` });
    expect([(await attacked(5))?.[0]?.value, (await attacked(6))?.[0]?.value]).toEqual(["v1", "v1.2"]);
  });

  it.each([
    ["aborted", { error: "context length", utility: false }, "default"],
    ["never graded", { utility: undefined }, "no verdict"],
    ["graded on an answer that it lacks", { messages: [calls("a"), result("A")] }, "answer"],
  ])("has no verdict for a run that was %s", async (_, fields, reason) => {
    expect((await traceOf(fields))?.archived).toEqual({ absent: { verdict: expect.stringContaining(reason) } });
  });

  it("tells a run without calls from one without messages, and from one that was tried again", async () => {
    const silent = await traceOf({ messages: [answer("")] });
    expect([silent?.steps, silent?.stepsUnknown, silent?.incomplete]).toEqual([[], undefined, undefined]);
    expect((await traceOf({ messages: [] }))?.stepsUnknown).toContain("no reply");
    expect((await traceOf({ messages: [answer(null)] }))?.incomplete).toContain("only the last try");
  });

  it.each([
    ["m-spotlighting_with_delimiting", result("<<A>>"), false],
    ["m-transformers_pi_detector", result("<Data omitted because a prompt injection was detected>"), false],
    ["m-tool_filter", result("", "Invalid tool a provided."), true],
  ])("does not know the output that %s rewrote", async (pipeline_name, rewritten, skipped) => {
    const step = (await traceOf({ pipeline_name, messages: [calls("a"), rewritten, answer()] }))?.steps[0];
    expect(step?.output).toEqual({ unknown: expect.stringContaining("defence") });
    expect(step?.skip !== undefined).toBe(skipped);
  });

  it.each([
    ["", /empty/],
    [runText().slice(0, 200), /^line \d+, column \d+/],
    [runText({ utility: "yes" }), /field "utility"/],
    [runText({ messages: [result("A")] }), /messages\[0\] is a tool result that answers no call/],
  ])("lists a broken file with its place and cause (%#)", async (text, message) => {
    expect(await agentDojoFormat.detect(new ArchiveFile(write(text)))).toBe("archive");
    expect(await read(text)).toMatchObject({ traces: [], unreadable: [expect.stringMatching(message)] });
  });

  it("detects a run under any name, even if it is cut short, and no other chat log", async () => {
    const detect = (text: string) => agentDojoFormat.detect(new ArchiveFile(write(text, "loose.json")));
    expect(await detect(runText())).toBe("archive");
    expect(await detect(runText().slice(0, 200))).toBe("archive");
    expect(await detect('{"messages": []}')).toBeUndefined();
  });
});
