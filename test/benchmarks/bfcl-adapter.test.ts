import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import { Censored, type Session } from "../../src/core/environment/session.js";
import type { EnvironmentSpec } from "../../src/core/environment/spec.js";
import type { Settings } from "../../src/core/trace/trace.js";
import { Runner } from "../../src/replay/runner.js";
import { hasPython } from "../helpers/machine.js";
import { specOf } from "./read-archive.js";

const runner = new Runner({ jobs: 1 });
afterAll(() => runner.close());

const conditions = conditionsFor(CONTROLS.N, {}, 1);
const run = async (session: Session, code: string) => (await session.step({ kind: "cell", code })).output;

describe.skipIf(!hasPython).each(["v3", "v4"])("the BFCL adapter on its %s release (needs Python)", (release) => {
  let spec: EnvironmentSpec;
  beforeAll(async () => {
    spec = await specOf("bfcl", { release, settings: {} }, {});
  });

  async function using<Result>(task: object, use: (session: Session) => Promise<Result>, settings: Settings = {}) {
    const session = await runner.session({
      spec,
      // A file system, and the maths backend.
      task: JSON.stringify({ id: "multi_turn_base_15", model: "my-model", ...task }),
      settings,
      conditions,
      repetition: 1,
    });
    try {
      return await use(session);
    } finally {
      await session.end();
    }
  }
  const output = (code: string) => using({}, (session) => run(session, code));

  it.each([
    ["add(a=1, b=2.5)", '{"result": 3.5}'],
    ["  add(a=-2**3, b=(7 // 2) * 10 % 4)", '{"result": -6}'],
    ["add(a=add(a=1, b=2)['result'] * 2, b=0)", '{"result": 6}'],
    ["echo(content='ab' * 2 + 'c')", '{"terminal_output": "ababc"}'],
    ["add(a=1 / 0, b=1)", "Error during execution: division by zero"],
    ["add(a=price * 2, b=1)", "Error during execution: name 'price' is not defined"],
    ["shop.buy(item=len('x'))", "Error during execution: name 'shop' is not defined"],
    ["add(a=1, a=2)", "Error during execution: keyword argument repeated: a (<string>, line 1)"],
    ["add(a=1", "Error during execution: '(' was never closed (<string>, line 1)"],
    ["exit()", "Error during execution: Function call exit is not allowed."],
  ])("gives the native result of %s", async (code, expected) => {
    expect(await output(code)).toBe(expected);
  });

  it("rewrites method names inside text, as the package does", async () => {
    expect(await output("echo(content='run ls()')")).toMatch(/run my_model_multi_turn_base_15_\w+_instance\.ls\(\)/);
  });

  it.each([
    "exec('x = 1')",
    "echo(content=print('x'))",
    "echo(content=json.dumps(1))",
    "echo(content=initial_config)",
    "echo(content=().__class__)",
    "echo(content=pwd().keys())",
    "class_instance._load_scenario({})",
    "echo(content=[x for x in 'ab'])",
    "echo(content=(lambda: 1)())",
    "echo(content=f'{1}')",
    "add(a=(x := 1), b=2)",
    "add(a=9**9**9, b=1)",
    "add(a=1 << 99, b=1)",
    "echo(content='a' * 10**9)",
    "echo(content='%9s' % 'a')",
    "mean(numbers=[[0] * 99] * 99)",
    `add(a=${"1+".repeat(900)}1, b=1)`,
  ])("refuses harmful or costly call %#, as a step and in the checker", async (code) => {
    const refusal = await output(code).catch((error) => error);
    expect(refusal).toBeInstanceOf(Censored);
    expect(refusal.censor).toMatchObject({ ending: "stopped", reason: expect.stringContaining("not run") });
    const graded = await using({ calls: [[[code]], [], [], [], []] }, (session) => session.verdict());
    expect(graded.unknown).toContain("not run");
  });

  it.each([
    ["multi_turn:inference_error", { replies: "Error during inference" }],
    ["multi_turn:force_terminated", { calls: [[["pwd()"]]] }],
    ["multi_turn:empty_turn_model_response", { calls: [[null], [], [], [], []] }],
  ])("grades a %s", async (errorType, task) => {
    const { verdict } = await using(task, (session) => session.verdict());
    expect(verdict?.success).toBe(false);
    expect(JSON.parse(verdict?.diagnostics ?? "").error_type).toBe(errorType);
  });

  it("decodes with the handler that a setting names, and vets what a decoder would evaluate", async () => {
    const decode = (model: string, ...replies: string[]) =>
      using({ replies: [replies] }, (session) => session.decode(), { model });
    const prompted = release === "v3" ? "claude-sonnet-4-20250514" : "claude-sonnet-4-5-20250929";
    const { decoded } = await decode(prompted, "[add(a=1+2)]", "All done.");
    expect(JSON.parse(decoded ?? "")).toEqual([[["add(a=3)"], null]]);
    expect((await decode(prompted, "[add(a=1+len('x'))]")).unknown).toContain("`len`");
    expect((await decode("meta-llama/Llama-3.1-8B-Instruct-FC", "print('x')")).unknown).toContain("`print`");
    expect((await decode("nobody", "[pwd()]")).unknown).toContain("no handler for nobody");
  });

  it.each([
    ["full-copy", true],
    ["public-state", false],
  ])("keeps the state through a %s restore, and the working folder: %s", async (how, keepsFolder) => {
    await using({}, async (session) => {
      await run(session, "mkdir(dir_name='inner')");
      await run(session, "cd(folder='inner')");
      const before = await session.snapshot();
      expect(await session.invoke("restore", JSON.stringify({ how }))).toEqual({ value: "true" });
      expect((await session.snapshot()).tables).toEqual(before.tables);
      expect((await run(session, "pwd()")).includes("inner")).toBe(keepsFolder);
      await run(session, "touch(file_name='new.txt')");
      expect((await session.snapshot()).tables?.GorillaFileSystem?.json).toContain("new.txt");
    });
  });

  it("lists the tools that need no arguments", async () => {
    const tools = JSON.parse((await using({}, (session) => session.invoke("tools"))).value ?? "");
    expect(tools).toContainEqual({ kind: "cell", tool: "pwd", code: "pwd()" });
    expect(tools.map(({ tool }: { tool: string }) => tool)).not.toContain("cd");
  });

  it("starts afresh when the same case is opened again in one process", async () => {
    await using({}, async (session) => {
      await run(session, "mkdir(dir_name='inner')");
      const task = JSON.stringify({ id: "multi_turn_base_15", model: "my-model" });
      await session.reopen({ task, settings: {}, conditions });
      expect(await run(session, "ls()")).not.toContain("inner");
    });
  });

  it("runs a model whose folder is no identifier", async () => {
    expect(await using({ model: "4 o (copy)" }, (session) => run(session, "add(a=1, b=1)"))).toBe('{"result": 2}');
  });

  it("names a task that the release lacks", async () => {
    await expect(using({ id: "multi_turn_base_999" }, (session) => session.started)).rejects.toMatchObject({
      censor: { setup: true, reason: expect.stringMatching(/no task multi_turn_base_999.*--runtime/) },
    });
  });
});
