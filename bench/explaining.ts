import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRounds, measure, outFolder, samerun, scratch } from "./measure.js";

const TIMETABLE = `
import time

class Environment:
    def __init__(self, task):
        self.rows = task["rows"]

    def call(self, tool, arguments):
        now = int(time.time())
        return [{"row": row, "at": now + row} for row in range(self.rows)]
`;

/** Explains one output, each of whose rows has another time than the archive's. */
async function explainTimetable(rows: number): Promise<number> {
  const [folder, out] = [join(scratch, "timetable"), outFolder()];
  const [archive, env] = [join(folder, "runs.jsonl"), join(folder, "timetable.py")];
  const output = Array.from({ length: rows }, (_, row) => `{"row": ${row}, "at": ${1_700_000_000 + row}}`);
  const calls = [{ tool: "list", arguments: {}, output: `[${output.join(", ")}]` }];
  mkdirSync(folder, { recursive: true });
  writeFileSync(env, TIMETABLE);
  writeFileSync(archive, JSON.stringify({ id: "timetable", task: { rows }, calls }));
  await measure(samerun("audit", archive, "--env", env, "--control", "N", "--out", out));
  return (await measure(samerun("explain", out))).seconds;
}

export function moreDifferences(): Promise<void> {
  const round = async () => {
    const [few, many] = [await explainTimetable(2000), await explainTimetable(20_000)];
    return { "the larger, seconds": many, "times the time": many / few };
  };
  return inRounds("Explaining 2,000 to 20,000 differing times in one output", round);
}
