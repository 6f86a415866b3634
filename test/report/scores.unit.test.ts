import fc from "fast-check";
import { expect, it } from "vitest";
import { selectTraces } from "../../src/audit/select.js";
import { signTest } from "../../src/report/model/ranking.js";
import { leaderboardOf } from "../../src/report/model/scores.js";

const FLAGS = { "+": true, "-": false, "?": undefined };

/** A sign for each task: passed, failed or unknown. */
const runs = (model: string, archived: string, replayed: string, archive = "/runs") =>
  [...archived].map((sign, task) => ({
    id: `${model}/${task}`,
    model,
    archive,
    task: String(task),
    archivedVerdict: { success: FLAGS[sign] },
    controls: { N: { success: FLAGS[replayed[task]] } },
  }));

const board = (...models: ReturnType<typeof runs>[]) => leaderboardOf(models.flat(), ["N"]);

it("finds flips and a change of rank, on the shared tasks alone", () => {
  const { standings, pairs } = board(runs("a", "++-++++", "+--++++"), runs("b", "+--", "++-"));
  expect(standings).toMatchObject([
    { model: "a", runs: 7, archived: 6, replayed: 5, lost: ["a/1"], rank: { archived: [1, 1], replayed: [2, 2] } },
    { model: "b", runs: 3, archived: 1, replayed: 2, gained: ["b/1"], rank: { archived: [2, 2], replayed: [1, 1] } },
  ]);
  expect(pairs).toMatchObject([{ tasks: 3, changed: true, withinSamplingError: true }]);
});

it("claims no flip or change of rank that rests on an unknown", () => {
  const { standings, pairs } = board(runs("a", "++-", "??-"), runs("b", "+--", "+--"));
  expect(standings[1]).toMatchObject({ model: "a", replayed: 0, unknown: 2, lost: [], rank: { replayed: [1, 2] } });
  expect(pairs).toMatchObject([{ replayed: [-1, 1], changed: false }]);
});

it("tells a wide gap from sampling error", () => {
  expect(board(runs("a", "++++++", "++++++"), runs("b", "------", "------")).pairs[0].withinSamplingError).toBe(false);
  expect([signTest(0, 0), signTest(6, 0), signTest(3, 12), signTest(1100, 1000)]).toEqual(
    [1, 2 / 64, 1152 / 32768, 0.0307].map((p) => expect.closeTo(p, 4)),
  );
});

it("names two archives of one model by where their paths differ", () => {
  const { standings } = board(runs("m", "+", "+", "/may/result/m"), runs("m", "-", "-", "/june/result/m"));
  expect(standings.map(({ model }) => model)).toEqual(["m (may)", "m (june)"]);
});

it("samples the same tasks for every model, in whatever order their runs come", async () => {
  const traces = (model: string, count: number) =>
    Array.from({ length: count }, (_, task) => ({ id: `${model}/${task}`, model, family: `task-${task}` }));
  const all = [...traces("a", 30), ...traces("b", 8)];
  const sample = async (given: object[]) => {
    const ids = [];
    for await (const { id } of selectTraces(given, { sampleTasks: 3 })) ids.push(id);
    return ids.sort();
  };
  const expected = await sample(all);
  expect(expected).toEqual(["a", "b"].flatMap((model) => expected.slice(0, 3).map((id) => model + id.slice(1))));
  expect(expected).toHaveLength(6);
  const shuffled = fc.shuffledSubarray(all, { minLength: all.length });
  await fc.assert(
    fc.asyncProperty(shuffled, async (given) => void expect(await sample(given)).toEqual(expected)),
    { seed: 1, numRuns: 20 },
  );
});
