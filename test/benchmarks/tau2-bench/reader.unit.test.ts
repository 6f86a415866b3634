import { join } from "node:path";
import { expect, it } from "vitest";
import { tau2BenchFormat } from "../../../src/plugins/tau2-bench/reader.js";
import { tempFolder } from "../../helpers/files.js";
import { readWith } from "../read-archive.js";
import { calls, goal, result, results, simulation } from "./results.js";

const read = (value: object) =>
  readWith(tau2BenchFormat, join(tempFolder({ "r.json": JSON.stringify(value) }), "r.json"));

it("reads the calls of both sides, and keeps an agent from posing as the user", async () => {
  const messages = [
    calls("assistant", "find", "user:toggle"),
    result("user:toggle", "Error"),
    result("find", "found"),
    calls("user", "toggle"),
  ];
  const [trace] = (await read(results([simulation("a", { messages })]))).traces;
  expect(trace).toMatchObject({ id: "tau2-bench/r/a", model: "some-model", family: "telecom-1" });
  expect(trace.steps.map(({ action, output }) => [action.tool, output])).toEqual([
    ["find", { text: "found" }],
    ["assistant:user:toggle", { text: "Error" }],
    ["user:toggle", { unknown: expect.stringContaining("no result") }],
  ]);
  expect(trace.task).not.toMatch(/found|reward/);
});

it("takes a result without a call for a gap, and an early end for no verdict", async () => {
  const lost = simulation("a", { messages: [result("gone", "x"), calls("assistant", "find"), result("find", "y")] });
  const early = simulation("b", { termination_reason: "max_steps", reward_info: { reward: 0 } });
  const { traces } = await read(results([lost, early]));
  expect(traces[0]).toMatchObject({ stepsUnknown: "message 1 answers no call", gapAfter: 0 });
  expect(traces[1].archived).toEqual({
    absent: expect.objectContaining({ verdict: expect.stringContaining("default") }),
  });
});

it("loses only the simulation that is broken", async () => {
  const { traces, unreadable } = await read(results([{ id: "a" }, simulation("b"), simulation("c", { ticks: [{}] })]));
  expect(traces.map(({ id }) => id)).toEqual(["tau2-bench/r/b"]);
  expect(unreadable).toEqual([expect.stringMatching(/simulation 1.*task_id/), expect.stringContaining("voice")]);
});

it("doubts a wrong task label, and then those that nothing confirms", async () => {
  const wrong = simulation("a", {
    reward_info: { reward: 1, action_checks: [{ action: goal("2"), action_match: true }] },
  });
  const others = [simulation("b"), simulation("c", { reward_info: { reward: 1 } })];
  const doubts = async (value: object) => (await read(value)).traces.map(({ task }) => JSON.parse(task).doubt);
  expect(await doubts(results(others))).toEqual([null, null]);
  expect(await doubts(results([wrong, ...others]))).toEqual([
    expect.stringContaining("it names task 1, but its checks are those of task 2"),
    null,
    expect.stringContaining("do not confirm"),
  ]);
  const planted = results([wrong]);
  Object.assign(planted.tasks[1], { initial_state: { initialization_actions: [] } });
  expect((await read(planted)).traces[0].stepsUnknown).toContain("starting state is not known");
});
