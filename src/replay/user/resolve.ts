/** Turns `--env FILE` into the spec of a host that runs it. */
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { extname } from "node:path";
import type { EnvironmentOptions, EnvironmentSpec } from "../../core/environment/spec.js";
import { codeOf, InputError, messageOf } from "../../support/errors.js";
import { nodeProjectSpec } from "./node-project.js";
import { isShared } from "./project.js";
import { pythonProjectSpec } from "./python-project.js";

const NODE_EXTENSIONS = [".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".tsx"];
const REMEDY = "Name the Python, JavaScript or TypeScript file that has the class Environment.";

export const isPython = (file: string) => extname(file).toLowerCase() === ".py";

export const isSourceFile = (file: string) => isPython(file) || NODE_EXTENSIONS.includes(extname(file));

/** The real path of the source file that `flag` names. */
export function sourceFile(flag: string, given: string, remedy: string): string {
  const refusal = (cause: string) => new InputError(`${flag} ${given}: ${cause}. ${remedy}`);
  try {
    accessSync(given, constants.R_OK);
  } catch (error) {
    throw refusal(
      codeOf(error) === "ENOENT" ? "there is no such file" : `it cannot be read (${codeOf(error) ?? messageOf(error)})`,
    );
  }
  if (!statSync(given).isFile()) throw refusal("it is not a file");
  const file = realpathSync(given);
  if (!isSourceFile(file)) throw refusal(`its name ends in none of .py, ${NODE_EXTENSIONS.join(", ")}`);
  return file;
}

export async function resolveUserEnvironment(options: EnvironmentOptions): Promise<EnvironmentSpec> {
  if (!options.env) throw new InputError(`these runs need your own environment: add --env FILE. ${REMEDY}`);
  return projectSpec(sourceFile("--env", options.env, REMEDY), options);
}

/** A host that imports `file`, and sees its project. */
export async function projectSpec(file: string, options: EnvironmentOptions): Promise<EnvironmentSpec> {
  const { root, spec } = isPython(file) ? await pythonProjectSpec(file, options.python) : nodeProjectSpec(file);
  if (isShared(root)) {
    options.progress?.(
      `${spec.name} lies directly in ${root}, of which the sandbox shows only source files. ` +
        "If it reads other files there, move them and it into a folder of their own.",
    );
  }
  return { ...spec, readable: [...new Set(spec.readable)] };
}
