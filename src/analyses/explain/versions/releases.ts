/** The releases of the environment's package, of the packages that it depends on, and of Python. */
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { Environments } from "../../../audit/environments.js";
import type { EnvironmentOptions, EnvironmentSpec, Release } from "../../../core/environment/spec.js";
import { installRuntime } from "../../../replay/python/install.js";
import { findInterpreter } from "../../../replay/python/spec.js";
import { entriesOf } from "../../../replay/user/project.js";
import { findProgram, outputOf } from "../../../support/programs.js";
import { shellCommand } from "../../../support/text.js";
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

/** The newest release that a requirement allows. */
async function newestWithUv(uv: string, requirement: string, flags: string[] = []): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), "samerun-releases-"));
  const file = join(folder, "requirements.in");
  try {
    writeFileSync(file, requirement);
    const chosen = await outputOf(uv, ["pip", "compile", "--no-deps", "--no-header", "--quiet", ...flags, file]);
    return /==(\S+)/.exec(chosen)?.[1];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** uv cannot list releases, so it is asked again and again for the newest release below the last one found. */
async function listWithUv(uv: string, distribution: string): Promise<string[]> {
  const found: string[] = [];
  let next = await newestWithUv(uv, distribution);
  while (next && found.push(next) < MOST_LISTED_BY_UV) {
    next = await newestWithUv(uv, `${distribution}<${next}`).catch(() => undefined);
  }
  return found;
}

/** Only uv can ask an index for dates, and not every index has them. */
function datesOf(distribution: string, releases: string[]): History["newestOn"] {
  const known = new Map<string, Promise<number | undefined>>();
  async function ask(day: string): Promise<number | undefined> {
    const uv = findProgram("uv");
    const newest = uv && (await newestWithUv(uv, distribution, ["--exclude-newer", day]).catch(() => undefined));
    return newest && releases.includes(newest) ? releases.indexOf(newest) : undefined;
  }
  return (day) => known.get(day) ?? (known.set(day, ask(day)).get(day) as ReturnType<typeof ask>);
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

/** Installs one release apart, and puts it in front of the environment's own packages, which stay as they are. */
async function withInFront(spec: EnvironmentSpec, label: string, withDependencies: boolean): Promise<EnvironmentSpec> {
  const install = { label, requirements: [label], withDependencies, forTrial: true };
  const { folders } = await installRuntime(await findInterpreter(spec.command[0]), install);
  const packages = folders.filter((folder) => folder.endsWith("site-packages"));
  const importPaths = [...(spec.importPaths ?? []), ...packages];
  return { ...spec, name: `${spec.name} with ${label}`, importPaths, readable: [...spec.readable, ...packages] };
}

export async function releaseHistory(
  { distribution, version: current, standsAlone }: Release,
  spec: EnvironmentSpec,
  options: EnvironmentOptions,
): Promise<History> {
  const releases = await listReleases(distribution, current);
  const versions = releases.map((release): Version => {
    const runtime = `${distribution}==${release}`;
    return {
      label: runtime,
      remedy: `Audit with --runtime ${runtime}`,
      resolve: (trace) =>
        standsAlone ? new Environments({ ...options, runtime }).specFor(trace) : withInFront(spec, runtime, false),
    };
  });
  const newestOn = datesOf(distribution, releases);
  return { cause: "environment-version", versions, current: releases.indexOf(current), mostTries: 40, newestOn };
}

export async function dependencyHistory(
  distribution: string,
  current: string,
  spec: EnvironmentSpec,
): Promise<History> {
  const releases = await listReleases(distribution, current);
  const versions = releases.map((release): Version => {
    const label = `${distribution}==${release}`;
    const remedy = `Install ${label} beside the environment, and name that interpreter with --python.`;
    return { label, remedy, resolve: () => withInFront(spec, label, true) };
  });
  const newestOn = datesOf(distribution, releases);
  return { cause: "dependency-version", versions, current: releases.indexOf(current), mostTries: 16, newestOn };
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
    const remedy = `Audit with ${shellCommand(["--python", executable])}`;
    return { label: `Python ${version.join(".")}`, remedy, resolve: (trace) => environments.specFor(trace) };
  });
  return { cause: "dependency-version", versions, current: interpreters.indexOf(own), mostTries: 16 };
}
