import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { EnvironmentOptions, EnvironmentSpec, PythonPackage } from "../../core/environment/spec.js";
import { InputError } from "../../support/errors.js";
import { installRuntime } from "./install.js";
import { findInterpreter, type Interpreter, pythonSpec } from "./spec.js";

type AdapterSpec = Omit<EnvironmentSpec, "command" | "readable" | "name" | "packages"> & { readable?: string[] };

const normalized = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");

function pinnedRequirements(file: string): string[] {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.map((line) => line.replace(/(^|\s)#.*/, "").trim()).filter(Boolean);
}

function moduleRoot(checkout: string, { module, checkoutFolders = [] }: PythonPackage): string {
  const candidates = [".", "src", ...checkoutFolders].map((folder) => resolve(checkout, folder));
  const root = candidates.find((folder) => existsSync(join(folder, module)));
  if (!root) throw new InputError(`--runtime ${checkout}: it holds no folder "${module}". Name the top of a checkout.`);
  return root;
}

function requestedVersion(runtime: string, { distribution }: PythonPackage): string {
  const parts = /^(?:([\w.-]+)\s*==\s*)?(\d[\w.+!]*)$/.exec(runtime.trim());
  if (!distribution || !parts?.[2] || (parts[1] && normalized(parts[1]) !== normalized(distribution))) {
    const release = distribution ? `a release such as ${distribution}==VERSION, or ` : "";
    throw new InputError(`--runtime ${runtime}: this archive needs ${release}the folder of a checkout.`);
  }
  return parts[2];
}

/** The version of `distribution` that an interpreter has, going by its metadata folders. */
function installedVersion({ folders }: Interpreter, distribution: string): string | undefined {
  return folders
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(folder))
    .map((entry) => /^([^-]+)-(.+)\.dist-info$/.exec(entry))
    .find((parts) => parts?.[1] && normalized(parts[1]) === normalized(distribution))?.[2];
}

/**
 * The spec of an adapter on its runtime: the pinned release, or the release or checkout that `--runtime` names.
 * An interpreter from `--python` that already has the package is used as it is; any other is the base of a new
 * virtualenv in the cache. Nothing is ever installed into it.
 */
export async function runtimeSpec(
  wanted: PythonPackage,
  adapter: AdapterSpec,
  { runtime, python, progress }: EnvironmentOptions,
): Promise<EnvironmentSpec> {
  const { distribution, module, afterInstall } = wanted;
  const pins = pinnedRequirements(wanted.requirements);
  const isCheckout = runtime !== undefined && statSync(runtime, { throwIfNoEntry: false })?.isDirectory();
  const version = runtime === undefined || isCheckout ? wanted.version : requestedVersion(runtime, wanted);
  if (!isCheckout && !distribution) {
    throw new InputError(`${module} is not published as a package. Name your checkout of it with --runtime DIR.`);
  }
  const base = await findInterpreter(python);
  if (base.version[1] < (wanted.oldestMinor ?? 0)) {
    const needs = `${module} needs Python 3.${wanted.oldestMinor} or later, not ${base.version.join(".")}`;
    throw new InputError(`${needs}. Name one with --python.`);
  }
  const hasOwn = python !== undefined && base.folders.some((folder) => existsSync(join(folder, module)));
  if (wanted.refusal && runtime === undefined && !hasOwn) throw new InputError(wanted.refusal);
  const apart = (wanted.resolveOtherReleases || afterInstall) && { standsAlone: true };
  const release = (number = "") => ({ distribution: distribution ?? module, version: number, ...apart });
  const spec = (interpreter: Interpreter, name: string, origin: NonNullable<EnvironmentSpec["origin"]>) =>
    pythonSpec(interpreter, {
      ...adapter,
      name,
      origin,
      packages: [module],
      importPaths: [...("folder" in origin ? [dirname(origin.folder)] : []), ...(adapter.importPaths ?? [])],
      readable: [dirname(adapter.file), ...(adapter.readable ?? [])],
    });

  if (isCheckout) {
    const root = moduleRoot(runtime, wanted);
    const install = { label: `${module} dependencies`, requirements: pins };
    return spec(await installRuntime(base, install, progress), `${module} at ${runtime}`, {
      folder: join(root, module),
    });
  }
  const present = python && distribution ? installedVersion(base, distribution) : undefined;
  if (present && (runtime === undefined || present === version))
    return spec(base, `${distribution}==${present}`, release(present));

  const label = `${distribution}==${version}`;
  const withDependencies = wanted.resolveOtherReleases && version !== wanted.version;
  const install = {
    label,
    requirements: withDependencies ? [label] : [label, ...pins],
    withDependencies,
    afterInstall,
  };
  return spec(await installRuntime(base, install, progress), label, release(version));
}
