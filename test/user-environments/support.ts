import { join } from "node:path";
import { beforeEach, onTestFinished } from "vitest";
import { CONTROLS, conditionsFor } from "../../src/core/control.js";
import { installRuntime } from "../../src/replay/python/install.js";
import { findInterpreter } from "../../src/replay/python/spec.js";
import { replayTrace } from "../../src/replay/replay-trace.js";
import { Runner } from "../../src/replay/runner.js";
import { resolveUserEnvironment } from "../../src/replay/user/resolve.js";
import { answers, asks } from "../formats/read.js";
import { tempFolder } from "../helpers/files.js";
import { hasPython, hasSandbox } from "../helpers/machine.js";
import { traceOf } from "../helpers/runs.js";

// Tables mix both languages, so a test says in its title that it needs Python.
beforeEach(({ task, skip }) => skip(!hasPython && /python|\.py\b/i.test(task.name), "needs Python"));

/** A chat log whose arguments are JSON text, so that their numbers keep their spelling. */
export function spelledChat(id: string, ...calls: [string, string, string?][]) {
  const messages = calls.flatMap(([tool, output, args = "{}"], at) => [
    asks([`c${at}`, tool, args]),
    answers(`c${at}`, output),
  ]);
  return { id, messages };
}

/** The interpreter of a cached virtualenv that has `requirements`. */
export async function pythonWith(...requirements: string[]): Promise<string> {
  const install = { label: requirements[0], requirements, withDependencies: true };
  return (await installRuntime(await findInterpreter(), install)).executable;
}

/** A Python environment whose `call` has the statements `body`. */
export function python(top: string, body: string, members = ""): Record<string, string> {
  const indent = (text: string, depth: number) => text.replace(/^/gm, "    ".repeat(depth));
  return {
    "env.py": `${top}\nclass Environment:\n    def call(self, tool, arguments):\n${indent(body, 2)}\n${indent(members, 1)}\n`,
  };
}

export function javascript(top: string, body: string, members = ""): Record<string, string> {
  return { "env.mjs": `${top}\nexport class Environment {\n  async call(tool, args) { ${body} }\n  ${members}\n}\n` };
}

/** Gives a function that attempts one call, on warm hosts, in the environment that is the first of `files`. */
export async function attemptsOf(files: Record<string, string>, interpreter?: string) {
  const file = join(tempFolder(files), Object.keys(files)[0]);
  return attemptsOfFile(file, interpreter);
}

export async function attemptsOfFile(file: string, interpreter?: string) {
  const spec = await resolveUserEnvironment({ env: file, python: interpreter });
  const runner = new Runner({ jobs: 1, sandbox: hasSandbox });
  onTestFinished(() => runner.close());
  const trace = traceOf(["archived"]);
  return async (control = "N", repetition = 1) => {
    const conditions = conditionsFor(CONTROLS[control], {}, repetition);
    const evidence = await replayTrace(runner, { spec, trace, conditions, repetition });
    return { ...evidence, output: evidence.steps[0]?.output ?? evidence.reason };
  };
}
