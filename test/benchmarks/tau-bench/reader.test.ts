import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { tauBenchFormat } from "../../../src/plugins/tau-bench/reader.js";
import { answers, asks, stepsOf, user } from "../../formats/read.js";
import { jsonLines, shared, tempFolder } from "../../helpers/files.js";
import { hasPython } from "../../helpers/machine.js";
import { readWith, specOf } from "../read-archive.js";

const policy = (domain: string) => ({ role: "system", content: `# ${domain} Agent Policy` });
const says = (content: string) => ({ role: "assistant", content });

function run(traj: object[], grading: object | null = { r_actions: 1, gt_data_hash: "abc" }, reward = 1) {
  const info = { task: { user_id: "ann" }, reward_info: grading && { reward, info: grading } };
  return { task_id: 3, reward, info, traj, trial: 1 };
}

function read(content: unknown[] | string | Uint8Array, name = "runs.json") {
  const text = Array.isArray(content) ? JSON.stringify(content, null, 2) : content;
  return readWith(tauBenchFormat, join(tempFolder({ [name]: text }), name));
}

const traceOf = async (one: object) => (await read([one])).traces[0];

describe("the tau-bench reader", () => {
  it("pairs results by position, keeps spellings, and gives the grader the replies", async () => {
    const trace = await traceOf(
      run([
        policy("Airline"),
        asks(["same", "pay", '{"2": 25.0, "1": 1}']),
        answers("same", "first"),
        says("It is 327."),
        user("Thanks"),
        asks(["same", "think"]),
        answers("same", ""),
      ]),
    );
    expect(trace).toMatchObject({ id: "tau-bench/runs/3/1", family: "airline-3", settings: { domain: "airline" } });
    expect(stepsOf(trace)).toEqual(['pay {"2":25.0,"1":1} -> first', "think {} -> "]);
    expect(JSON.parse(trace?.task ?? "")).toEqual({ index: 3, user_id: "ann", replies: ["It is 327."] });
  });

  it("drops a message's later calls unless they have results, and runs a first call that has none", async () => {
    const two = asks(["a", "one"], ["b", "two"]);
    const trace = await traceOf(run([two, answers("a", "1"), two, answers("a", "2"), answers("b", "3"), two]));
    expect(stepsOf(trace)).toEqual(["one {} -> 1", "one {} -> 2", "two {} -> 3", "one {} -> ?it has no result"]);
  });

  it("skips a call whose arguments are not an object", async () => {
    const trace = await traceOf(run([asks(["a", "one", "{oops"]), answers("a", "1")]));
    expect(trace?.steps[0]?.skip).toMatch(/not a JSON object/);
  });

  it("reads the calls that the react agent writes as text", async () => {
    const trace = await traceOf(
      run([
        { role: "system", content: "# Retail agent policy\n#Available tools\n[]" },
        says('Thought:\nLook.\nAction:\n{"name": "find", "arguments": {"id": 1}}'),
        user("API output: found"),
        says('Action:\n{"name": "respond", "arguments": {"content": "Here."}}'),
        user("More?"),
        says("Action:\nNo."),
      ]),
    );
    expect(stepsOf(trace)).toEqual(['find {"id":1} -> found']);
    expect(JSON.parse(trace?.task ?? "").replies).toEqual(["Here.", "No."]);
    expect(trace?.assumptions?.[0]?.setting).toEqual({ key: "task_split", value: "test" });
  });

  it("takes the goal's hash for the final state only where the run reached the goal", async () => {
    const reached = await traceOf(run([says("Hi")]));
    expect(reached?.archived.states).toEqual([{ after: 0, tables: { data_hash: { form: "value", json: '"abc"' } } }]);
    const missed = await traceOf(run([says("Hi")], { r_actions: 0, gt_data_hash: "abc" }, 0));
    expect(missed?.archived).toMatchObject({
      verdict: { success: false },
      absent: { state: expect.stringMatching(/missed/) },
    });
    expect(missed.archived.states).toBeUndefined();
  });

  it("gives no verdict for a run that was never graded", async () => {
    const { archived } = (await traceOf(run([says("Hi")], null, 0))) ?? {};
    expect(archived.verdict).toBeUndefined();
    expect(archived?.absent?.verdict).toMatch(/never graded/);
  });

  it("does not take a crashed run for one without calls, and gives it the file's domain", async () => {
    const crashed = { task_id: 0, reward: 0, info: { error: "boom" }, traj: [], trial: 0 };
    const { traces } = await read([crashed, run([asks(["a", "get_order_details"]), answers("a", "x")])]);
    expect(traces.map((trace) => [trace.settings.domain, trace.stepsUnknown])).toEqual([
      ["retail", "the run crashed, and tau-bench kept no messages"],
      ["retail", undefined],
    ]);
  });

  it("does not take a run that lost a call for a shorter one", async () => {
    const trace = await traceOf(run([asks(["a", "one"]), answers("a", "1"), answers("b", "2"), asks(["c", "three"])]));
    expect([stepsOf(trace), trace?.stepsUnknown]).toEqual([["one {} -> 1"], "message 3 answers no call"]);
    const { unreadable } = await read([run([{ ...asks(["a", "one"]), role: "agent" }])]);
    expect(unreadable).toEqual([expect.stringMatching(/^run 1: field "traj\[0\].role"/)]);
  });

  it("does not take a react run whose calls were not recognised for one without calls", async () => {
    const prompt = { role: "system", content: "# Retail agent policy\n#Available tools\n[]" };
    const [call, result] = ['Action:\n{"name": "find", "arguments": {}}', user("API output: found")];
    const { traces } = await read([
      run([user("Hi"), says(call), result]),
      run([prompt, says(`${call} Done.`), result]),
    ]);
    expect(traces.map((trace) => trace.stepsUnknown)).toEqual(Array(2).fill("message 3 answers no call"));
  });

  it("names a bad run and reads the rest", async () => {
    const { traces, unreadable } = await read([run([says("Hi")]), { ...run([]), traj: "none" }, run([says("Ho")])]);
    expect(traces).toHaveLength(2);
    expect(unreadable).toEqual([expect.stringMatching(/^run 2: field "traj"/)]);
  });

  it("recognises a file that is cut short, and says where", async () => {
    const { unreadable } = await read(JSON.stringify([run([says("Hi")])], null, 2).slice(0, 200));
    expect(unreadable).toEqual([expect.stringMatching(/^line \d+, column \d+/)]);
  });

  it("reads gzip and JSON Lines alike, and leaves other logs alone", async () => {
    const runs = [run([asks(["a", "one"]), answers("a", "1")])];
    for (const content of [gzipSync(JSON.stringify(runs)), jsonLines(runs)]) {
      expect(stepsOf((await read(content)).traces[0])).toEqual(["one {} -> 1"]);
    }
    expect((await read([{ task_id: 1, reward: 1, messages: [] }])).detected).toBeUndefined();
  });

  it.skipIf(!hasPython)("asks for a checkout (needs Python)", async () => {
    await expect(specOf("tau-bench", { settings: {} }, {})).rejects.toThrow(/--runtime DIR/);
    await expect(specOf("tau-bench", { settings: {} }, { runtime: tempFolder() })).rejects.toThrow(/no folder/);
  });
});

describe.skipIf(!shared)("the published airline runs (needs SAMERUN_ARCHIVES)", () => {
  it("are read whole", async () => {
    const { traces, unreadable } = await readWith(
      tauBenchFormat,
      join(shared, "archives/tau-bench/gpt-4o-airline.json"),
    );
    const steps = traces.flatMap((trace) => trace.steps);
    expect({
      unreadable,
      ids: new Set(traces.map((trace) => trace.id)).size,
      families: new Set(traces.map((trace) => trace.family)).size,
      results: steps.filter((step) => "text" in step.output).length,
      steps: steps.length,
      withoutCalls: traces.filter((trace) => !trace.steps.length && !trace.stepsUnknown).length,
      states: traces.filter((trace) => trace.archived.states).length,
      verdicts: traces.filter((trace) => trace.archived.verdict).length,
      successes: traces.filter((trace) => trace.archived.verdict?.success).length,
    }).toEqual({
      ...{ unreadable: [], ids: 200, families: 50, results: 1164, steps: 1164 },
      ...{ withoutCalls: 18, states: 81, verdicts: 195, successes: 84 },
    });
  });
});
