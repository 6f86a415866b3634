/** Follows docs/guides/frameworks.md on a copy of its examples, with the really installed frameworks. */
import { execFile } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { auditJson, samerun } from "../helpers/cli.js";
import { projectRoot, tempFolder } from "../helpers/files.js";
import { sandboxFlags } from "../helpers/machine.js";
import { pageText } from "../helpers/manual.js";

const EXAMPLES = join(projectRoot, "examples/frameworks");
const manual = pageText("docs/guides/frameworks.md");

export const PINS = readFileSync(join(EXAMPLES, "requirements.txt"), "utf8").trim().split("\n");
export const ONCE = ["--control", "N", "--repeat", "1", "--jobs", "1", ...sandboxFlags];

/** By its heading: the folder of its logs, and how many forms those have. */
export const FRAMEWORKS = {
  LangGraph: { logs: "logs/langgraph", forms: 5 },
  "OpenAI Agents SDK": { logs: "logs/openai-agents", forms: 3 },
  "Pydantic AI": { logs: "logs/pydantic-ai", forms: 1 },
  "Vercel AI SDK": { logs: "logs/ai-sdk", forms: 2 },
};

/** The first script to import a framework leaves its bytecode, as it does for a user. */
export const env = { VIRTUAL_ENV: undefined, PYTHONDONTWRITEBYTECODE: undefined };

export function exampleWith(python: string, nodeModules = join(projectRoot, "node_modules")): string {
  const cwd = tempFolder();
  cpSync(EXAMPLES, cwd, { recursive: true, filter: (path) => !/\/(\.venv|logs)$/.test(path) });
  symlinkSync(dirname(dirname(python)), join(cwd, ".venv"));
  symlinkSync(nodeModules, join(cwd, "node_modules"));
  return cwd;
}

export function edit(cwd: string, file: string, from: string, to: string): void {
  const text = readFileSync(join(cwd, file), "utf8");
  expect(text).toContain(from);
  writeFileSync(join(cwd, file), text.replace(from, to));
}

export const runProgram = (cwd: string, [program, ...args]: string[]) =>
  promisify(execFile)(program, args, { cwd, env: { ...process.env, ...env } });

/** A recipe's commands: the one that saves logs, and the arguments of `samerun` for the baseline and the gate. */
function recipeOf(heading: string) {
  const block = /```sh\n([^`]+)\n```/.exec(manual.slice(manual.indexOf(`### ${heading}\n`)))[1];
  const [save, update] = block.split("\n").map((line) => line.split(" "));
  return { save, update: update.slice(1), gate: update.slice(1, -1) };
}

/** Saves the logs and replays every form. Then the gate must catch three breaks, of which two show in no output. */
export async function followRecipe(heading: keyof typeof FRAMEWORKS, cwd: string, { quick = false } = {}) {
  const { save, update, gate } = recipeOf(heading);
  const { logs, forms } = FRAMEWORKS[heading];
  const options = { cwd, env };
  const check = (...args: string[]) => samerun([...args, "--jobs", "1", ...sandboxFlags], options);
  await runProgram(cwd, save);

  const audit = await auditJson([logs, ...gate.slice(2), "--tasks", "tasks.json", ...ONCE], options);
  const outcomes = audit.cases.map(({ steps, controls }) => `${steps} steps ${controls.N.checks.output}`);
  expect(audit.unreadable).toEqual([]);
  expect(outcomes.sort()).toEqual(["2 steps match", "4 steps match"].flatMap((each) => Array(forms).fill(each)));
  const ada = audit.cases.find(({ steps }) => steps === 4).id;
  expect((await samerun(["show", audit.out, ada])).stdout).toMatch(/(Lookup|Range)Error: Émile is on loan/);

  expect(await check(...update, ...(quick ? ["--repeat", "2"] : []))).toMatchObject({ code: 0 });
  if (!quick) expect(await check(...gate)).toMatchObject({ code: 0 });

  if (save[0] === "node") {
    edit(cwd, save[1], "fee: weeks * 2", "fee: weeks === 3 ? 0 : weeks * 2");
    edit(cwd, save[1], "new RangeError", "new TypeError");
    edit(cwd, save[1], "notes.push(text)", "notes.push(text.toLowerCase())");
  } else {
    edit(cwd, "library.py", "fee = weeks * 2", "fee = 0 if weeks == 3 else weeks * 2");
    edit(cwd, "library.py", "raise LookupError", "raise TypeError");
    edit(cwd, save[1], "notes.append(text)", "notes.append(text.lower())");
  }
  const { code, stdout } = await check(...gate);
  expect(code).toBe(1);
  for (const sign of ["fee", "TypeError", "context.notes"]) expect(stdout).toContain(sign);
}
