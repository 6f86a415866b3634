/** The releases of the environment's package, of the packages that it depends on, and of Python. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Environments } from "../../../audit/environments.js";
import type { EnvironmentOptions, EnvironmentSpec } from "../../../core/environment/spec.js";
import { installRuntime } from "../../../replay/python/install.js";
import { findInterpreter } from "../../../replay/python/spec.js";
import { entriesOf } from "../../../replay/user/project.js";
import { findProgram, outputOf } from "../../../support/programs.js";
import { compareVersions, type History, type Version } from "./history.js";

const MOST_LISTED_BY_UV = 200;

async function listWithPip(distribution: string, python = "python3"): Promise<string[]> {
  const listing = await outputOf(python, [
    "-m",
    "pip",
    "index",
    "versions",
    "--disable-pip-version-check",
    distribution,
  ]);
  return /^Available versions: (.+)$/m.exec(listing)?.[1]?.split(", ") ?? [];
}

/** uv cannot list releases, so it is asked again and again for the newest release below the last one found. */
async function listWithUv(uv: string, distribution: string): Promise<string[]> {
  const folder = mkdtempSync(join(tmpdir(), "samerun-releases-"));
  const file = join(folder, "requirements.in");
  const found: string[] = [];
  try {
    while (found.length < MOST_LISTED_BY_UV) {
      writeFileSync(file, distribution + (found.length > 0 ? `<${found.at(-1)}` : ""));
      const chosen = await outputOf(uv, ["pip", "compile", "--no-deps", "--no-header", "--quiet", file]).catch(
        (error) => {
          if (found.length === 0) throw error;
          return "";
        },
      );
      const version = /==(\S+)/.exec(chosen)?.[1];
      if (!version) break;
      found.push(version);
    }
    return found;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Oldest first, from whichever index the installer is set up to use. */
async function listReleases(distribution: string, current: string): Promise<string[]> {
  const uv = findProgram("uv");
  const onlyUvIsSetUp =
    Object.keys(process.env).some((name) => /^UV_(.*INDEX|FIND_LINKS)/.test(name)) &&
    !process.env.PIP_INDEX_URL &&
    !process.env.PIP_NO_INDEX;
  const viaPip = uv && onlyUvIsSetUp ? Promise.reject() : listWithPip(distribution);
  const newestFirst = await viaPip.catch((error) => (uv ? listWithUv(uv, distribution) : Promise.reject(error)));
  const releases = newestFirst.reverse();
  return releases.includes(current) ? releases : [...releases, current].sort(compareVersions);
}

export async function releaseHistory(
  distribution: string,
  current: string,
  options: EnvironmentOptions,
): Promise<History> {
  const releases = await listReleases(distribution, current);
  const versions = releases.map((release): Version => {
    const runtime = `${distribution}==${release}`;
    const environments = new Environments({ ...options, runtime });
    return {
      label: runtime,
      remedy: `Audit with --runtime ${runtime}.`,
      resolve: (trace) => environments.specFor(trace),
    };
  });
  return { cause: "environment-version", versions, current: releases.indexOf(current), mostTries: 40 };
}

/** Each release is installed apart, and put in front of the environment's own packages, which stay as they are. */
export async function dependencyHistory(
  distribution: string,
  current: string,
  spec: EnvironmentSpec,
  { progress }: EnvironmentOptions,
): Promise<History> {
  const releases = await listReleases(distribution, current);
  const versions = releases.map((release): Version => {
    const label = `${distribution}==${release}`;
    async function resolve(): Promise<EnvironmentSpec> {
      const install = { label, requirements: [label], withDependencies: true };
      const { folders } = await installRuntime(await findInterpreter(spec.command[0]), install, progress);
      const packages = folders.filter((folder) => folder.endsWith("site-packages"));
      const importPaths = [...(spec.importPaths ?? []), ...packages];
      return { ...spec, name: `${spec.name} with ${label}`, importPaths, readable: [...spec.readable, ...packages] };
    }
    return {
      label,
      remedy: `Install ${label} beside the environment, and name that interpreter with --python.`,
      resolve,
    };
  });
  return { cause: "dependency-version", versions, current: releases.indexOf(current), mostTries: 16 };
}

function pythonExecutables(): string[] {
  const { PATH = "", PYENV_ROOT = join(homedir(), ".pyenv"), UV_PYTHON_INSTALL_DIR } = process.env;
  const managed = [join(PYENV_ROOT, "versions"), UV_PYTHON_INSTALL_DIR ?? join(homedir(), ".local/share/uv/python")];
  const folders = [
    ...managed.flatMap((root) => entriesOf(root).map((name) => join(root, name, "bin"))),
    ...PATH.split(delimiter),
  ];
  return folders.flatMap((folder) =>
    entriesOf(folder).flatMap((name) => (/^python3\.\d+$/.test(name) ? [join(folder, name)] : [])),
  );
}

/** The Python versions on this machine, with one interpreter for each minor version. */
export async function pythonHistory(spec: EnvironmentSpec, options: EnvironmentOptions): Promise<History> {
  const own = await findInterpreter(spec.command[0]);
  const byMinor = new Map([[own.version[1], own]]);
  for (const path of pythonExecutables()) {
    if (byMinor.has(Number(path.split(".").at(-1)))) continue;
    // This fails for an interpreter that is too old, or for a version manager's shim of one that is not active.
    const found = await findInterpreter(path).catch(() => undefined);
    if (found && !byMinor.has(found.version[1])) byMinor.set(found.version[1], found);
  }
  const interpreters = [...byMinor.values()].sort((one, other) => one.version[1] - other.version[1]);
  const versions = interpreters.map(({ executable, version }): Version => {
    const environments = new Environments({ ...options, python: executable });
    const remedy = `Audit with --python ${executable}.`;
    return { label: `Python ${version.join(".")}`, remedy, resolve: (trace) => environments.specFor(trace) };
  });
  return { cause: "dependency-version", versions, current: interpreters.indexOf(own), mostTries: 16 };
}
