/** Loads the user's plug-ins, and gives their formats and environments together with the shipped ones. */

import { existsSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import stableStringify from "fast-json-stable-stringify";
import { z } from "zod";
import type { Format } from "../core/archive/archive-file.js";
import type { Plan, PluginRecord } from "../core/store/plan.js";
import { samerunFormat } from "../core/trace-format/reader.js";
import type { Plugin } from "../plugin.js";
import { SHIPPED_PLUGINS } from "../plugins/index.js";
import { mcpProvider } from "../replay/mcp/provider.js";
import { cacheFolder } from "../replay/python/install.js";
import { InputError, messageOf } from "../support/errors.js";
import { sha256 } from "../support/hash.js";
import { shellCommand } from "../support/text.js";
import { validate } from "../support/validate.js";

const API_VERSION = 1;

const name = z.string().min(1);
const method = z.custom((value) => typeof value === "function", "expected a function");

const pluginOutline = z.object({
  name,
  formats: z.array(z.object({ name, description: z.string(), detect: method, read: method })).optional(),
  environments: z.array(z.object({ name, resolve: method })).optional(),
});

/** By spec. Only `loadPlugins` and `restorePlugins` import code, so a spec that is merely stored or sent runs nothing. */
const loaded = new Map<string, Plugin>();

/** The module that a file, a package's folder or the name of a package installed around the current folder stands for. */
async function locate(spec: string): Promise<string> {
  const { resolve: resolveImport } = await import("import-meta-resolve");
  const importFrom = (folder: string, specifier: string) =>
    fileURLToPath(resolveImport(specifier, pathToFileURL(join(folder, "/")).href));
  const stats = statSync(spec, { throwIfNoEntry: false });
  if (!stats) return importFrom(process.cwd(), spec);
  const path = resolve(spec);
  if (stats.isFile()) return path;
  const manifest = join(path, "package.json");
  const own: { name?: string; exports?: unknown } = existsSync(manifest)
    ? JSON.parse(readFileSync(manifest, "utf8"))
    : {};
  return own.exports && own.name ? importFrom(path, own.name) : createRequire(import.meta.url).resolve(path);
}

async function importPlugin(spec: string): Promise<{ plugin: Plugin; record: PluginRecord }> {
  const file = await locate(spec)
    .then((path) => realpathSync(path))
    .catch(() => {
      const where = `it is neither a file, a folder with a package.json or an index.js, nor a package installed for ${process.cwd()}`;
      throw new InputError(`plug-in ${spec}: ${where}. Install it, or give its file's path.`);
    });
  const module = await import(pathToFileURL(file).href).catch((error: unknown) => {
    throw new InputError(`plug-in ${spec}: importing it failed: ${messageOf(error)}`);
  });
  // CommonJS that was compiled from a module has its default export one level down.
  const plugin: Plugin | undefined = module.default?.__esModule ? module.default.default : module.default;
  if (plugin?.apiVersion === undefined) {
    throw new InputError(`plug-in ${spec}: its default export must be { name, apiVersion: 1, formats, environments }.`);
  }
  if (plugin.apiVersion !== API_VERSION) {
    const versions = `its apiVersion is ${JSON.stringify(plugin.apiVersion)}, and this samerun has ${API_VERSION}`;
    throw new InputError(`plug-in ${spec}: ${versions}. Use releases of the two that agree.`);
  }
  validate(pluginOutline, plugin, `plug-in ${spec}`);
  return { plugin, record: { name: plugin.name, spec, file, hash: sha256(readFileSync(file)) } };
}

/** An archive names its environment, and `--input-format` a format, so each name must mean one thing. */
function refuseSharedNames(plugins: Plugin[]): void {
  const owners = new Map([
    [`format "${samerunFormat.name}"`, "samerun"],
    [`environment "${mcpProvider.name}"`, "samerun"],
  ]);
  for (const { name, formats = [], environments = [] } of plugins.toReversed()) {
    const claims = [
      `name "${name}"`,
      ...formats.map((format) => `format "${format.name.toLowerCase()}"`),
      ...environments.map((environment) => `environment "${environment.name}"`),
    ];
    for (const claim of claims) {
      const owner = owners.get(claim);
      if (owner)
        throw new InputError(`plug-in ${name}: the ${claim} is taken by ${owner}. Rename it, or leave one out.`);
      owners.set(claim, `the plug-in ${name}`);
    }
  }
}

/** Imports plug-ins that the user has named, in an option or a settings file. Gives what the evidence keeps of them. */
export async function loadPlugins(specs: readonly string[] = []): Promise<PluginRecord[]> {
  const records = [];
  for (const spec of specs) {
    const { plugin, record } = await importPlugin(spec);
    loaded.set(spec, plugin);
    records.push(record);
  }
  refuseSharedNames(pluginsOf(specs));
  return records;
}

/** The plug-ins of these specs, which must have been loaded, and then the shipped ones. */
export function pluginsOf(specs: readonly string[] = []): Plugin[] {
  const named = specs.map((spec) => {
    const plugin = loaded.get(spec);
    if (!plugin) throw new InputError(`the plug-in ${spec} is not loaded. Name it with --plugin.`);
    return plugin;
  });
  return [...new Set([...named, ...SHIPPED_PLUGINS])];
}

/** In the order in which they are tried. */
export function formatsOf(specs?: readonly string[]): Format[] {
  return [samerunFormat, ...pluginsOf(specs).flatMap(({ formats = [] }) => formats)];
}

/** Whether a plug-in meant this error for the user. It may have its own copy of samerun, and so of the class. */
export function isInputError(error: unknown): error is Error {
  return error instanceof Error && error.name === "InputError";
}

/**
 * An empty file in the user's cache, which shows that they began this audit with these plug-ins. Nothing inside an
 * audit's folder could show that, since whoever sends a folder chooses all that is in it.
 */
function receiptOf({ started, cwd, plugins }: Plan): string {
  return join(cacheFolder(), "plugins", sha256(stableStringify({ started, cwd, plugins })));
}

/** Lets later commands of this user load the audit's plug-ins without being told. */
export function rememberPlugins(plan: Plan): void {
  if (!plan.plugins?.length) return;
  try {
    mkdirSync(dirname(receiptOf(plan)), { recursive: true });
    writeFileSync(receiptOf(plan), "");
  } catch {
    // Without a cache to write to, later commands ask for --plugin.
  }
}

/** Loads the plug-ins of a stored audit: from among those `given` or, if this user made it, from where they were. */
export async function restorePlugins(plan: Plan, given: readonly string[] = []): Promise<void> {
  await loadPlugins(given);
  const offered = pluginsOf(given);
  for (const { name, spec, file } of plan.plugins ?? []) {
    let plugin = offered.find((each) => each.name === name);
    const isOwn = existsSync(receiptOf(plan));
    if (!plugin && isOwn && existsSync(file)) plugin = (await importPlugin(file)).plugin;
    if (plugin?.name !== name) {
      const why = isOwn
        ? `which is no longer at ${file}. Name it with --plugin.`
        : `and an audit from elsewhere loads no code by itself. If you trust that plug-in, add ${shellCommand(["--plugin", spec])}`;
      throw new InputError(`this audit needs the plug-in "${name}", ${why}`);
    }
    loaded.set(spec, plugin);
  }
}
