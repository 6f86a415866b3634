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

function readableFile(given: string): string {
  try {
    accessSync(given, constants.R_OK);
  } catch (error) {
    const cause =
      codeOf(error) === "ENOENT" ? "there is no such file" : `it cannot be read (${codeOf(error) ?? messageOf(error)})`;
    throw new InputError(`--env ${given}: ${cause}. ${REMEDY}`);
  }
  if (!statSync(given).isFile()) throw new InputError(`--env ${given}: it is not a file. ${REMEDY}`);
  return realpathSync(given);
}

export async function resolveUserEnvironment(options: EnvironmentOptions): Promise<EnvironmentSpec> {
  if (!options.env) throw new InputError(`these runs need your own environment: add --env FILE. ${REMEDY}`);
  const file = readableFile(options.env);
  const extension = extname(file);
  const isPython = extension.toLowerCase() === ".py";
  if (!isPython && !NODE_EXTENSIONS.includes(extension)) {
    throw new InputError(
      `--env ${options.env}: its name ends in none of .py, ${NODE_EXTENSIONS.join(", ")}. ${REMEDY}`,
    );
  }
  const { root, spec } = isPython ? await pythonProjectSpec(file, options.python) : nodeProjectSpec(file);
  if (isShared(root)) {
    options.progress?.(
      `${spec.name} lies directly in ${root}, of which the sandbox shows only source files. ` +
        "If it reads other files there, move them and it into a folder of their own.",
    );
  }
  return { ...spec, readable: [...new Set(spec.readable)] };
}
