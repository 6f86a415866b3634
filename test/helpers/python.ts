import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { installRuntime } from "../../src/replay/python/install.js";
import { findInterpreter } from "../../src/replay/python/spec.js";
import { findProgram } from "../../src/support/programs.js";
import { tempFolder } from "./files.js";

/**
 * An interpreter for a script that runs once, such as one that has a real framework write its logs. With uv, nothing is
 * copied or compiled ahead, as it is for a runtime: a script imports too little of a large package to repay that.
 */
export async function pythonForScript(requirements: string[], { withDependencies = false } = {}): Promise<string> {
  const [base, uv] = [await findInterpreter(), findProgram("uv")];
  if (!uv) return (await installRuntime(base, { label: requirements[0], requirements, withDependencies })).executable;
  const cwd = tempFolder();
  const python = join(cwd, "venv/bin/python");
  const run = (...args: string[]) => promisify(execFile)(uv, args, { cwd });
  await run("venv", "--no-project", "--python", base.executable, "venv");
  await run("pip", "install", "--python", python, ...(withDependencies ? [] : ["--no-deps"]), ...requirements);
  return python;
}
