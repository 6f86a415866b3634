import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { inRounds, measure, outFolder, samerun, scratch } from "./measure.js";

const LEDGER = `
class Environment:
    def __init__(self, task):
        self.rows = [{"id": n, "amount": n * 0.5, "note": f"entry {n}"} for n in range(task["rows"])]

    def call(self, tool, arguments):
        self.rows.append({"id": len(self.rows), "amount": arguments["amount"], "note": ""})
        return f"{len(self.rows)} " * arguments["width"]

    def state(self):
        return {"entries": self.rows}

    def verdict(self):
        return {"success": True}
`;

interface Shape {
  cases: number;
  steps?: number;
  rows?: number;
  /** Words in each output. */
  width?: number;
}

/** Writes a chat archive for the ledger, in which no two runs are the same. */
function archiveOf({ cases, steps = 3, rows = 10, width = 10 }: Shape): string {
  const path = join(scratch, `runs-${cases}-${steps}-${rows}-${width}.jsonl`);
  writeFileSync(path, "");
  for (let run = 0; run < cases; run++) {
    const messages = Array.from({ length: steps }, (_, step) => {
      const call = { name: "add", arguments: JSON.stringify({ amount: run, width: width + (run % width) }) };
      return [
        { role: "assistant", tool_calls: [{ id: `c${step}`, type: "function", function: call }] },
        { role: "tool", tool_call_id: `c${step}`, content: `${rows + step + 1} `.repeat(width + (run % width)) },
      ];
    });
    const row = { id: String(run), task: { rows }, messages: messages.flat(), verdict: { success: true } };
    appendFileSync(path, `${JSON.stringify(row)}\n`);
  }
  return path;
}

async function audit(shape: Shape, repeat = 1) {
  const [archive, env, out] = [archiveOf(shape), join(scratch, "ledger", "ledger.py"), outFolder()];
  mkdirSync(dirname(env), { recursive: true });
  writeFileSync(env, LEDGER);
  const flags = ["--env", env, "--control", "N", "--repeat", String(repeat), "--out", out];
  const measured = await measure(samerun("audit", archive, ...flags));
  // Exits with 0 only if every run matched: a fast audit that censored its attempts would prove nothing.
  await measure(samerun("admit", out, "--contract", "observable"));
  return { ...measured, out, megabytes: statSync(archive).size / 1e6 };
}

function tenfold(title: string, small: Shape, large: Shape, repeat = 1): Promise<void> {
  const round = async () => {
    const [few, many] = [await audit(small, repeat), await audit(large, repeat)];
    return {
      "the larger, seconds": many.seconds,
      "the larger, peak MiB": many.peakMib,
      "times the time": many.seconds / few.seconds,
      "times the peak memory": many.peakMib / few.peakMib,
    };
  };
  return inRounds(title, round, 1);
}

export const moreCases = () => tenfold("10,000 to 100,000 cases", { cases: 10_000 }, { cases: 100_000 });

export const moreSteps = () =>
  tenfold("10,000 to 100,000 steps in one trace", { cases: 1, steps: 10_000 }, { cases: 1, steps: 100_000 }, 2);

export const moreRows = () =>
  tenfold("50,000 to 500,000 rows in one table", { cases: 1, rows: 50_000 }, { cases: 1, rows: 500_000 }, 2);

export function largeArchive(): Promise<void> {
  const round = async () => {
    const { megabytes, seconds, peakMib } = await audit({ cases: 5000, width: 9000 });
    return { "archive, MB": megabytes, seconds, "peak MiB": peakMib };
  };
  return inRounds("A large JSON Lines archive", round, 1);
}

export function newContract(): Promise<void> {
  const round = async () => {
    const { seconds, out } = await audit({ cases: 10_000 }, 2);
    const contract = join(scratch, "contract.json");
    writeFileSync(contract, JSON.stringify({ version: 1, name: "mine", checks: ["output-json", "repeatable"] }));
    const applied = await measure(samerun("admit", out, "--contract", contract));
    return { "their audit, seconds": seconds, "share of that": applied.seconds / seconds };
  };
  return inRounds("A new contract on 10,000 stored cases", round, 1);
}
