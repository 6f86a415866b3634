/** Turns `--tools` and `--context` into the spec of a host that runs them. */
import { dirname, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Adapter } from "../../core/environment/protocol.js";
import type { EnvironmentOptions, EnvironmentSpec } from "../../core/environment/spec.js";
import { fileAndName } from "../../core/options.js";
import { InputError } from "../../support/errors.js";
import { isPython, projectSpec, sourceFile } from "./resolve.js";

const TOOLS_REMEDY = "Name your tools or agent as FILE:NAME, such as app/tools.py:TOOLS, or a file of plain functions.";
const CONTEXT_REMEDY = "Name a function as FILE:NAME, such as app/tools.py:make_context.";

function contextOf(given: string, toolsFile: string): { file: string; name: string } {
  const { file: path, name } = fileAndName(given);
  const file = sourceFile("--context", path, CONTEXT_REMEDY);
  if (name === undefined) throw new InputError(`--context ${given}: it names no function. ${CONTEXT_REMEDY}`);
  if (isPython(file) !== isPython(toolsFile)) {
    throw new InputError(`--context ${given}: it is not in the language of the tools. ${CONTEXT_REMEDY}`);
  }
  return { file, name };
}

export async function resolveUserTools(
  options: EnvironmentOptions,
  adapters: { python: URL; javascript: URL },
): Promise<EnvironmentSpec> {
  const { file: path, name } = fileAndName(options.tools ?? "");
  const file = sourceFile("--tools", path, TOOLS_REMEDY);
  const context = options.context === undefined ? undefined : contextOf(options.context, file);
  const spec = await projectSpec(file, options);
  const ofContext = context && context.file !== file ? await projectSpec(context.file, options) : spec;
  const adapter: Adapter = {
    file: fileURLToPath(isPython(file) ? adapters.python : adapters.javascript),
    tools: name,
    context: context && { ...context, file: relative(dirname(file), context.file) },
  };
  return { ...spec, adapter, readable: [...new Set([...spec.readable, ...ofContext.readable])] };
}
