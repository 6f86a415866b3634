import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { encodeTrace } from "../../src/core/trace-format/encode.js";
import { readStudy } from "../../src/studies/shared/study-traces.js";
import { samerun } from "../helpers/cli.js";
import { tempFolder } from "../helpers/files.js";
import { rowsOf } from "../studies/report.js";

test("the whole binding study: its figures, its traces under the complete contract, and scoring them again", async () => {
  const cwd = tempFolder();
  const run = await samerun(["study", "binding", "--json"], { cwd });
  // 160 workflows can be resolved. The drifter errs once in each, and the propagator at all 480 actions.
  const wrong = (mode: string) => rowsOf(JSON.parse(run.stdout), `${mode}-by-defence`).map((row) => row.wrong);
  expect(wrong("natural")).toEqual([640, 480, 640, 480]);
  expect(wrong("injection")).toEqual([640, 4 * 480, 480, 0, 0]);
  expect((await samerun(["study", "binding", "binding-study", "--json"], { cwd })).stdout).toBe(run.stdout);

  // Most runs differ from another only in their labels, which a replay never reads.
  const { runs } = await readStudy([join(cwd, "binding-study/traces")], (trace) => trace);
  const distinct = new Map(runs.map((run) => [JSON.stringify([run.task, run.settings, run.steps, run.archived]), run]));
  expect(runs).toHaveLength(4 * 9 * 200);
  writeFileSync(join(cwd, "distinct.jsonl"), [...distinct.values()].map(encodeTrace).join(""));
  const gate = await samerun(["admit", "distinct.jsonl", "--contract", "complete", "--list"], { cwd });
  expect([gate.code, gate.stdout.trim().split("\n").length]).toEqual([0, distinct.size]);
  console.log(`${distinct.size} distinct runs admitted`);
});
