import { spawn } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { lock } from "proper-lockfile";
import { codeOf, InputError, messageOf } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { findProgram } from "../../support/programs.js";
import { findInterpreter, type Interpreter } from "./spec.js";

/** The file that marks a runtime as complete. */
export const READY = "samerun-ready";
const HEARTBEAT_MS = 10_000;

export interface Install {
  /** For messages and the folder's name. */
  label: string;
  /** Requirement specifiers, or absolute paths of project folders. */
  requirements: string[];
  /** Without it, exactly the listed packages are installed. */
  withDependencies?: boolean;
  /** Arguments for the new interpreter, run once after the install, in the runtime's folder. */
  afterInstall?: string[];
  /** It will be imported only once or twice, so it is not worth copying and compiling. */
  forTrial?: boolean;
}

export function cacheFolder(): string {
  const { SAMERUN_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(SAMERUN_CACHE || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "samerun"));
}

function run(program: string, args: string[], cwd: string): Promise<void> {
  return new Promise((done, fail) => {
    let output = "";
    const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => {
        output = (output + chunk).slice(-4000);
      });
    }
    child.on("error", fail);
    child.on("close", (code) => {
      const lastLines = output.trim().split("\n").slice(-3);
      if (code === 0) done();
      else fail(new Error(lastLines.map((line) => line.trim().slice(0, 300)).join(" ")));
    });
  });
}

const succeeds = (...command: Parameters<typeof run>) =>
  run(...command).then(
    () => true,
    () => false,
  );

const pythonIn = (folder: string) => join(folder, "bin/python");

const packagesOf = ({ withDependencies, requirements }: Install) => [
  ...(withDependencies ? [] : ["--no-deps"]),
  "--",
  ...requirements,
];

async function installWithUv(uv: string, base: Interpreter, folder: string, install: Install): Promise<void> {
  await run(uv, ["venv", "--no-project", "--allow-existing", "--python", base.executable, folder], folder);
  // Copies, since an install step may write into the packages; bytecode now, since the sandbox cannot write it.
  const forLongUse = install.forTrial ? [] : ["--link-mode=copy", "--compile-bytecode"];
  await run(uv, ["pip", "install", "--python", pythonIn(folder), ...forLongUse, ...packagesOf(install)], folder);
}

async function installWithPip(base: Interpreter, folder: string, install: Install): Promise<void> {
  // A release that is only tried uses the base interpreter's pip, since installing another pip takes seconds.
  const borrowsPip = install.forTrial && (await succeeds(base.executable, ["-c", "import pip"], folder));
  await run(base.executable, ["-m", "venv", ...(borrowsPip ? ["--without-pip"] : []), folder], folder);
  const sitePackages = join(folder, `lib/python${base.version.slice(0, 2).join(".")}/site-packages`);
  const target = install.forTrial ? ["--no-compile", "--target", sitePackages] : [];
  const pipInstall = ["-m", "pip", "install", "--no-input", "--disable-pip-version-check", ...target];
  await run(borrowsPip ? base.executable : pythonIn(folder), [...pipInstall, ...packagesOf(install)], folder);
}

async function build(base: Interpreter, folder: string, install: Install): Promise<void> {
  const uv = findProgram("uv");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  await (uv ? installWithUv(uv, base, folder, install) : installWithPip(base, folder, install));
  if (install.afterInstall) await run(pythonIn(folder), install.afterInstall, folder);
  writeFileSync(join(folder, READY), `${install.label}\n`);
}

/** A virtualenv in the cache that holds `install`, made now if it is not there. Safe for several processes at once. */
export async function installRuntime(
  base: Interpreter,
  install: Install,
  progress: (message: string) => void = () => {},
): Promise<Interpreter> {
  const key = sha256(JSON.stringify([base.executable, base.version, { ...install, label: "" }])).slice(0, 12);
  const name = `${install.label.replace(/[^\w.]+/g, "-").slice(-40)}-py${base.version.slice(0, 2).join(".")}-${key}`;
  const folder = join(cacheFolder(), "runtimes", name);
  if (existsSync(join(folder, READY))) return findInterpreter(pythonIn(folder));

  progress(`Installing ${install.label} for Python ${base.version.join(".")} into ${folder} (first use only)`);
  const started = performance.now();
  const seconds = () => Math.round((performance.now() - started) / 1000);
  const heartbeat = setInterval(() => progress(`Still installing ${install.label} (${seconds()} s)`), HEARTBEAT_MS);
  let release: (() => Promise<void>) | undefined;
  try {
    mkdirSync(join(cacheFolder(), "runtimes"), { recursive: true });
    const retries = { retries: 3600, minTimeout: 500, maxTimeout: 500 };
    release = await lock(folder, { realpath: false, stale: 30_000, retries, onCompromised: () => {} });
    if (!existsSync(join(folder, READY))) await build(base, folder, install);
  } catch (error) {
    if (release) rmSync(folder, { recursive: true, force: true });
    const remedy = codeOf(error)
      ? "Set SAMERUN_CACHE to a folder that you can write."
      : "Check the name and the network, or name an interpreter that already has it with --python.";
    throw new InputError(`could not install ${install.label}: ${messageOf(error)}\n${remedy}`);
  } finally {
    clearInterval(heartbeat);
    await release?.().catch(() => {});
  }
  progress(`Installed ${install.label} in ${seconds()} s`);
  return findInterpreter(pythonIn(folder));
}
