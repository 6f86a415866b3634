import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inRounds, measure, outFolder, samerun, scratch } from "./measure.js";

const RUNS = 200;
const STEPS = 5;

const DESK = `
import uuid
from datetime import datetime

class Environment:
    def __init__(self, task):
        self.tickets = []

    def call(self, tool, arguments):
        self.tickets.append({"id": str(uuid.uuid4()), "opened": datetime.now().isoformat(), **arguments})
        return self.tickets[-1]

    def state(self):
        return {"tickets": self.tickets}
`;

function runOf(run: number): object {
  const messages = Array.from({ length: STEPS }, (_, step) => {
    const subject = `Question ${step} of customer ${run}`;
    const opened = `2026-03-02T09:${String(run % 60).padStart(2, "0")}:1${step}.123456`;
    const content = `{"id": "${crypto.randomUUID()}", "opened": "${opened}", "subject": "${subject}"}`;
    const call = { name: "open_ticket", arguments: JSON.stringify({ subject }) };
    return [
      { role: "assistant", tool_calls: [{ id: `c${step}`, type: "function", function: call }] },
      { role: "tool", tool_call_id: `c${step}`, content },
    ];
  });
  return { id: String(run), messages: messages.flat() };
}

export async function checkAgainstAudit(): Promise<void> {
  const [log, env] = [join(scratch, "desk.jsonl"), join(scratch, "desk.py")];
  writeFileSync(env, DESK);
  writeFileSync(log, Array.from({ length: RUNS }, (_, run) => `${JSON.stringify(runOf(run))}\n`).join(""));
  const update = await measure(samerun("check", log, "--env", env, "--update"));
  await inRounds(`check, on ${RUNS} runs of ${STEPS} steps that each make an id and read the clock`, async () => {
    const audit = await measure(samerun("audit", log, "--env", env, "--control", "N", "--out", outFolder()));
    const check = await measure(samerun("check", log, "--env", env));
    return {
      "their audit under N, seconds": audit.seconds,
      "times as long as that": check.seconds / audit.seconds,
      "the first --update, times as long": update.seconds / audit.seconds,
    };
  });
}
