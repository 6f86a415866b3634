/** Imports an environment's file into the current thread. */
import { dirname } from "node:path";
import type { Adapter } from "../../core/environment/protocol.js";
import { fs, pathToFileURL, require } from "./builtins.js";
import { contextFileOf } from "./context-file.js";
import { namePlacesFrom } from "./controls/reads.js";
import { censorOf, describeThrown, describeWithPlace, setupFault } from "./faults.js";
import { type EnvironmentClass, METHODS } from "./instance.js";
import { Sources } from "./sources.js";
import type { Compiled } from "./typescript/compile.js";

export interface Imported {
  Environment: EnvironmentClass;
  sources: Sources;
}

function remedyFor(error: unknown): string {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  if (code === "ERR_UNKNOWN_FILE_EXTENSION") return "To import TypeScript, give this file a name that ends in .ts.";
  if (/export named|Named export/.test(describeThrown(error))) {
    return "Import a type with `import type`, and JSON or a CommonJS package by its default export.";
  }
  return code === "ERR_MODULE_NOT_FOUND" || code === "MODULE_NOT_FOUND"
    ? "Install what is missing, or mend the import. The sandbox shows only the folder of the nearest package.json."
    : "Mend it until Node can import it.";
}

/** The error that an ES module's bad syntax raises names no file; Node's own check does. */
function placeOfBadSyntax(paths: string[]): string | undefined {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  for (const path of paths.filter((each) => each.endsWith("js")).reverse()) {
    const { status, stderr } = spawnSync(process.execPath, ["--check", path], { encoding: "utf8" });
    if (status) return /^\/.*:\d+$/m.exec(stderr)?.[0];
  }
  return undefined;
}

type Exports = { Environment?: unknown; default?: { Environment?: unknown } };
type Importer = (file: string) => Promise<Exports>;

function memberOf(file: string, exports: Exports, name: string): unknown {
  const within = (owner: unknown) => name.split(".").reduce((at, key) => Object(at)[key], owner);
  const member = within(exports) ?? within(exports.default);
  if (member === undefined) throw setupFault(file, `it exports nothing named ${name}. Mend the name after the colon.`);
  return member;
}

/** The class that the adapter makes of the tools in `file`. */
async function adaptedClass(
  file: string,
  adapter: Adapter,
  importFile: Importer,
  loadedTexts: () => string[],
): Promise<unknown> {
  const { environmentFor } = await import(pathToFileURL(adapter.file).href);
  const exports = await importFile(file);
  const contextFile = contextFileOf(file, adapter) ?? file;
  const context = adapter.context && memberOf(contextFile, await importFile(contextFile), adapter.context.name);
  const tools = adapter.tools === undefined ? undefined : memberOf(file, exports, adapter.tools);
  const { inferState } = await import("./inferred-state.js");
  const watchState = (made: unknown) => inferState({ context: made, tools, exports }, loadedTexts());
  return environmentFor({ file, exports, tools, context, watchState });
}

/** `compiled` holds the TypeScript modules, if the file is one. */
export async function importEnvironment(file: string, compiled?: Compiled, adapter?: Adapter): Promise<Imported> {
  const loadedByHooks = compiled && (await import("./typescript/register.js")).registerTypeScript(compiled);
  const realFile = fs.realpathSync(file);
  namePlacesFrom(dirname(realFile));
  const sources = new Sources(realFile, loadedByHooks);
  const importFile: Importer = async (path) => {
    try {
      return compiled?.format === "cjs" ? require(path) : await import(pathToFileURL(path).href);
    } catch (error) {
      if (censorOf(error)) throw error;
      const place = error instanceof SyntaxError && !compiled ? placeOfBadSyntax(sources.paths()) : undefined;
      const cause = place ? `${describeThrown(error)} (at ${place})` : describeWithPlace(error);
      throw setupFault(path, `importing it failed with ${cause}. ${remedyFor(error)}`);
    }
  };
  const loadedTexts = () => sources.paths().map((path) => compiled?.modules.get(path) ?? fs.readFileSync(path, "utf8"));
  const exports = adapter
    ? { Environment: await adaptedClass(file, adapter, importFile, loadedTexts) }
    : await importFile(file);
  const Environment = exports.Environment ?? exports.default?.Environment ?? exports.default;
  if (typeof Environment !== "function" || !Environment.prototype) {
    throw setupFault(
      file,
      "it exports no class named Environment. Write `export class Environment { call(tool, args) {} }`, or name plain functions with --tools FILE:NAME.",
    );
  }
  return { Environment: Environment as EnvironmentClass, sources };
}

/** The methods that instances will have. One that is a field, as in `state = () => …`, shows only in the source. */
export function methodsOf(Environment: EnvironmentClass): string[] {
  let source = "";
  for (let Class = Environment; Class?.prototype; Class = Object.getPrototypeOf(Class)) source += String(Class);
  return METHODS.filter((name) => name in Environment.prototype || new RegExp(`\\b${name}\\s*=[^=]`).test(source));
}
