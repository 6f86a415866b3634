import { execFile } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { z } from "zod";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { InputError, messageOf } from "../../support/errors.js";
import { packagePath } from "../../support/package.js";
import { findProgram } from "../../support/programs.js";

const OLDEST_MINOR = 9;
const HOST_FOLDER = packagePath("src/replay/python/samerun_host");

/** A host may not write bytecode, and compiling itself is a third of its start. So it is compiled here, where it can be. */
const DESCRIBE = `import json, os, site, sys
from importlib.machinery import SourceFileLoader
for file in os.scandir(sys.argv[1]) if os.access(sys.argv[1], os.W_OK) else ():
  if file.name.endswith(".py"): SourceFileLoader("host", file.path).get_code("host")
print(json.dumps({"executable": sys.executable, "version": sys.version_info[:3], "path": sys.path[1:],
  "prefixes": [sys.prefix, sys.base_prefix, sys.exec_prefix], "userBase": site.getuserbase()}))`;

const description = z.object({
  executable: z.string(),
  version: z.tuple([z.number(), z.number(), z.number()]),
  path: z.array(z.string()),
  prefixes: z.array(z.string()),
  userBase: z.string(),
});

export interface Interpreter {
  /** Absolute, and past any version manager's shim. */
  executable: string;
  version: [number, number, number];
  /** The folders that it runs and imports from. */
  folders: string[];
  /** Where `pip install --user` puts packages, which it could not find without the home folder. */
  userBase: string;
}

const described = new Map<string, Promise<Interpreter>>();

async function describe(python: string): Promise<Interpreter> {
  const program = python.includes("/") ? (findProgram(join(python, "bin/python")) ?? resolve(python)) : python;
  let found: z.infer<typeof description>;
  try {
    const { stdout } = await promisify(execFile)(program, ["-E", "-c", DESCRIBE, HOST_FOLDER], { timeout: 60_000 });
    found = description.parse(JSON.parse(stdout));
  } catch (error) {
    const cause = findProgram(program) ? messageOf(error).trim().split("\n").at(-1) : "it was not found";
    throw new InputError(`cannot run Python as "${python}": ${cause}. Install Python 3.11, or name one with --python.`);
  }
  if (found.version[1] < OLDEST_MINOR) {
    const version = found.version.join(".");
    throw new InputError(`"${python}" is Python ${version}; name 3.${OLDEST_MINOR} or later with --python.`);
  }
  const folders = [...new Set([dirname(found.executable), ...found.prefixes, ...found.path])];
  return { executable: found.executable, version: found.version, folders, userBase: found.userBase };
}

/** Asks an interpreter, given as a command, a path or a virtualenv's folder, where it lives. */
export function findInterpreter(python = "python3"): Promise<Interpreter> {
  const known = described.get(python) ?? describe(python);
  described.set(python, known);
  return known;
}

/** The spec of a Python environment whose module is `file`. The sandbox shows the interpreter and `readable`. */
export function pythonSpec(
  interpreter: Interpreter,
  spec: Omit<EnvironmentSpec, "command" | "readable"> & { readable?: string[] },
): EnvironmentSpec {
  return {
    ...spec,
    variables: { PYTHONUSERBASE: interpreter.userBase, ...spec.variables },
    command: [interpreter.executable, "-B", packagePath("src/replay/python/start_host.py")],
    readable: [...interpreter.folders, spec.file, ...(spec.importPaths ?? []), ...(spec.readable ?? [])],
  };
}
