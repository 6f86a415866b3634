// Logs three conversations with each tool file, each in a fresh, unseeded process, and with no part of samerun.
//
//     npx tsx test/ordinary/logger/log.ts FOLDER [FILE...]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import pLimit from "p-limit";
import { files, python, type ToolFile } from "../corpus.js";

const RUNS = [1, 2, 3];

function commandFor(file: ToolFile): [string, string[]] {
  const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));
  if (file.language === "python") return [python, ["-B", beside("serve.py"), file.path]];
  const loader = file.name.endsWith(".ts") ? ["--import", import.meta.resolve("tsx")] : [];
  return [process.execPath, [...loader, beside("serve.mjs"), file.path]];
}

/** Fills in the placeholders that scripts.yaml describes. */
function filled(value: unknown, run: number, ids: string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => filled(item, run, ids));
  if (typeof value !== "string") return value;
  if (value === "$n") return run;
  const reference = /^(\+?)\$(\d)$/.exec(value);
  if (!reference) return value.replace("$n", String(run));
  const id = ids[Number(reference[2]) - 1];
  if (id === undefined) throw new Error(`The script names ${value}, but the results have shown ${ids.length} ids.`);
  return reference[1] ? Number(id) : id;
}

async function converse(file: ToolFile, run: number): Promise<object> {
  const { script } = file;
  const cwd = mkdtempSync(join(tmpdir(), "ordinary-"));
  const env = { PATH: process.env.PATH, TZ: script.timezone ?? "UTC" };
  const child = spawn(...commandFor(file), { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  const closed = once(child, "close");
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const ask = async (request: unknown) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const reply = await replies.next();
    if (reply.done) throw new Error(`${file.name} ended before it answered.`);
    return JSON.parse(reply.value);
  };
  const messages: object[] = [];
  const say = (message: object) =>
    messages.push(script.timestamps ? { ...message, timestamp: new Date().toISOString() } : message);

  try {
    const ids = new Set<string>();
    say({ role: "user", content: "go" });
    for (const [step, call] of [...script.calls, ...script.more.slice(0, run - 1)].entries()) {
      const [[tool, template]] = Object.entries(call);
      const args = Object.fromEntries(
        Object.entries(template).map(([name, value]) => [name, filled(value, run, [...ids])]),
      );
      const id = `c${step}_0`;
      const toolCall = { id, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
      say({ role: "assistant", content: null, tool_calls: [toolCall] });
      const content: string = await ask({ tool, arguments: args });
      say({ role: "tool", tool_call_id: id, content });
      for (const match of content.matchAll(new RegExp(script.ids, "g"))) ids.add(match[1] ?? match[0]);
      if (script.pauseMs) await sleep(script.pauseMs * (0.5 + Math.random()));
    }
    return { id: `run-${run}`, messages, verdict: (await ask("verdict")) ?? undefined };
  } finally {
    child.stdin.end();
    await closed;
    rmSync(cwd, { recursive: true });
  }
}

const [folder, ...names] = process.argv.slice(2);
if (!folder) throw new Error("Name the folder to write the logs into.");
mkdirSync(folder, { recursive: true });
const chosen = files.filter((file) => names.length === 0 || names.includes(file.name));

async function writeLog(file: ToolFile): Promise<void> {
  let lines = "";
  for (const run of RUNS) lines += `${JSON.stringify(await converse(file, run))}\n`;
  writeFileSync(join(folder, basename(file.log)), lines);
}

const limit = pLimit(4);
await Promise.all(chosen.map((file) => limit(writeLog, file)));
