/** Starts a host in isolation, and recognises the errors that the isolation itself causes. */
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Conditions } from "../core/environment/protocol.js";
import type { Confinement, EnvironmentSpec } from "../core/environment/spec.js";
import { limitOf } from "../support/input-limits.js";
import { packagePath } from "../support/package.js";
import { isInside } from "../support/paths.js";
import { findProgram } from "../support/programs.js";
import type { Scratch } from "./scratch.js";

export interface Isolation {
  /** The path of bubblewrap, if it is in use. */
  bubblewrap?: string;
  allowNetwork: boolean;
  /** The user's variables that the environment may see. */
  passEnv: string[];
}

const INSIDE = "/scratch";
const START = "/samerun-start";
const GATEWAY = "/samerun-http";
const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"];
const ETC =
  "alternatives ld.so.cache localtime timezone passwd group nsswitch.conf hosts ssl/certs pki mime.types fonts";
const ETC_FOR_NETWORK = "resolv.conf services protocols gai.conf";

const inEtc = (names: string) => names.split(" ").map((name) => `/etc/${name}`);

function systemArguments(allowNetwork: boolean): string[] {
  const folders = SYSTEM.filter(existsSync).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
  );
  const settings = [...inEtc(ETC), ...(allowNetwork ? inEtc(ETC_FOR_NETWORK) : [])];
  return [
    ...["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"],
    ...(allowNetwork ? ["--share-net"] : []),
    ...folders,
    ...settings.flatMap((path) => ["--ro-bind-try", path, path]),
    ...["--proc", "/proc", "--dev", "/dev"],
  ];
}

type Bubblewrap = { path: string } | { problem: string; remedy: string };

const INSTALL = "Install bubblewrap (on Debian or Ubuntu: apt-get install bubblewrap)";
const PERMIT =
  "Let it make user namespaces (on Ubuntu 24.04, where AppArmor forbids them: sudo sysctl -w " +
  "kernel.apparmor_restrict_unprivileged_userns=0; for a container, see docs/reference/isolation.md)";

let trial: Bubblewrap | undefined;

/** Bubblewrap counts as present only if a trial run succeeds: many containers have it, and forbid it. */
export function findBubblewrap(): Bubblewrap {
  if (trial) return trial;
  const path = findProgram("bwrap");
  if (!path) return { problem: "bubblewrap is not installed", remedy: INSTALL };
  const run = spawnSync(path, [...systemArguments(false), "/bin/sh", "-c", ":"], { encoding: "utf8", timeout: 30_000 });
  trial =
    run.status === 0
      ? { path }
      : { problem: `bubblewrap cannot run here (${run.stderr?.trim() || run.error})`, remedy: PERMIT };
  return trial;
}

/** samerun's own files, and every folder in which Node would look for its dependencies. */
function ownFolders(): string[] {
  const folders = [resolve(packagePath())];
  for (let folder = resolve(packagePath()); folder !== "/"; folder = dirname(folder)) {
    folders.push(join(folder, "node_modules"));
  }
  return folders;
}

let nodeLibraries: string[] | undefined;

/** The shared libraries that a program needs, if it is our Node: conda's and Homebrew's lie outside the system's. */
function librariesOf(program: string): string[] {
  if (program !== process.execPath || SYSTEM.some((folder) => isInside(program, folder))) return [];
  if (!nodeLibraries) {
    // Without this setting, Node's report looks up the name of every open socket's peer.
    Object.assign(process.report, { excludeNetwork: true });
    nodeLibraries = (process.report.getReport() as { sharedObjects: string[] }).sharedObjects.filter(isAbsolute);
  }
  return nodeLibraries;
}

/** The links on the way from `path` to its file, such as ~/.local/bin/python3 between a virtualenv and its Python. */
function linksFrom(path: string): string[] {
  if (!existsSync(path) || !lstatSync(path).isSymbolicLink()) return [];
  return [path, ...linksFrom(resolve(realpathSync(dirname(path)), readlinkSync(path)))];
}

/** The fewest mounts that show `paths`, both as they are named and where their links lead. */
function mountsFor(paths: string[]): string[] {
  const present = paths.filter(existsSync).flatMap((path) => [resolve(path), realpathSync(path)]);
  const mounts: string[] = [];
  for (const path of [...new Set(present)].sort()) {
    if (path !== "/" && ![...SYSTEM, ...mounts].some((shown) => isInside(path, shown))) mounts.push(path);
  }
  return mounts;
}

/** Whether the working folder can be mounted at `path`, which may come from an archive, without hiding a file we need. */
function canStandAt(path: string, spec: EnvironmentSpec, mounts: string[]): boolean {
  const needed = ["/tmp", spec.command[0] ?? "", ...ownFolders().filter(existsSync)];
  if (needed.some((each) => isInside(each, path))) return false;
  if ([...SYSTEM, "/etc", "/proc", "/dev", INSIDE, START, GATEWAY].some((each) => isInside(path, each))) return false;
  // No mount point can be made in a read-only folder.
  const isFolder = existsSync(path) && realpathSync(path) === path && lstatSync(path).isDirectory();
  return isFolder || !mounts.some((mount) => isInside(path, mount));
}

/** Whether a confined environment's folder can stand at `path`, which may come from an archive. */
export function canConfineAt(path: string, spec: EnvironmentSpec): boolean {
  const taken = [...SYSTEM, "/etc", "/proc", "/dev", INSIDE, START, GATEWAY];
  if (taken.some((each) => isInside(path, each) || isInside(each, path)) || path === "/tmp") return false;
  // No mount point can be made in a read-only folder, nor may the new folder hide samerun itself.
  const isFolder = existsSync(path) && realpathSync(path) === path && lstatSync(path).isDirectory();
  const isShown = mountsBeside(path, spec).some((mount) => isInside(path, mount));
  return path !== resolve(packagePath()) && (isFolder || !isShown);
}

/** What the host needs to see. Inside `folder` that is only its own program and code: the rest there is the tree's. */
function mountsBeside(folder: string | undefined, spec: EnvironmentSpec): string[] {
  const [program = ""] = spec.command;
  const own = [...ownFolders(), program, ...librariesOf(program), spec.file];
  const wouldShadow = (path: string) =>
    folder !== undefined &&
    isInside(path, folder) &&
    (path === folder || ![program, realpathSync(program)].some((each) => isInside(each, path)));
  return mountsFor([...own, ...spec.readable.filter((path) => !wouldShadow(path))]);
}

/** Every place that can be written is in memory and has a size, so it is capped and ends with the sandbox. */
function confinedArguments({ folder, start }: Confinement, mounts: string[]): string[] {
  const inMemory = (path: string) => ["--size", String(limitOf("folder")), "--tmpfs", path];
  const shown = (inside: boolean) =>
    mounts.filter((path) => isInside(path, folder) === inside).flatMap((path) => ["--ro-bind", path, path]);
  const places = ["/tmp", "/dev/shm", INSIDE];
  return [
    ...places.flatMap(inMemory),
    ...["--dir", join(INSIDE, "tmp"), "--dir", join(INSIDE, "work"), "--chdir", join(INSIDE, "work")],
    ...shown(false),
    ...inMemory(folder),
    ...shown(true),
    ...(start ? ["--ro-bind", start, START, "--setenv", "SAMERUN_START", START] : []),
    ...["--setenv", "SAMERUN_CONFINED", [folder, ...places].join(":")],
  ];
}

export interface Launch {
  command: string[];
  cwd: string;
  env: Record<string, string>;
  /** Turns a path inside the sandbox into the same file's path outside it. */
  outsidePath(path: string): string;
  /** Whether the environment can see a path of ours. */
  shows(path: string): boolean;
}

function variables(spec: EnvironmentSpec, conditions: Conditions, isolation: Isolation, scratch: string) {
  const passed = isolation.passEnv.flatMap((name) => (name in process.env ? [[name, process.env[name]]] : []));
  const timezone = conditions.timezone ?? process.env.TZ;
  return {
    PATH: `${dirname(spec.command[0] ?? "")}:/usr/local/bin:/usr/bin:/bin`,
    HOME: join(scratch, "tmp"),
    TMPDIR: join(scratch, "tmp"),
    LANG: "C.UTF-8",
    ...spec.http?.standIns,
    ...Object.fromEntries(passed),
    ...spec.variables,
    PYTHONHASHSEED: String(conditions.hashSeed),
    ...(timezone ? { TZ: timezone } : {}),
  };
}

/** How to start a host: inside bubblewrap if there is one, and in any case without the user's variables or home. */
export function launchFor(
  spec: EnvironmentSpec,
  conditions: Conditions,
  isolation: Isolation,
  scratch: Scratch,
  /** The folder to which the host diverts its connections. The network is then closed, whatever `isolation` allows. */
  gateway?: string,
): Launch {
  const cwd = join(scratch.root, "work");
  if (!isolation.bubblewrap) {
    const env = { ...variables(spec, conditions, isolation, scratch.root), ...(gateway && { SAMERUN_HTTP: gateway }) };
    return { command: spec.command, cwd, env, outsidePath: (path) => path, shows: () => true };
  }
  const [program = ""] = spec.command;
  const mounts = mountsBeside(spec.confined?.folder, spec);
  const copy = spec.workingCopy;
  const standIns = copy && canStandAt(copy.path, spec, mounts) ? [copy.path] : [];
  const links = linksFrom(program).filter(
    (link) => ![...SYSTEM, ...inEtc(ETC), ...mounts].some((shown) => isInside(link, shown)),
  );
  for (const mount of [...mounts, ...standIns, ...links]) if (mount.startsWith("/tmp/")) scratch.keep(mount.slice(1));
  const onDisk = [
    ...["--bind", scratch.root, INSIDE, "--chdir", join(INSIDE, "work")],
    ...["--bind", join(scratch.root, "tmp"), "/tmp", "--bind", join(scratch.root, "shm"), "/dev/shm"],
    ...mounts.flatMap((path) => ["--ro-bind", path, path]),
  ];
  const command = [
    isolation.bubblewrap,
    ...systemArguments(isolation.allowNetwork && !gateway),
    ...(gateway ? ["--ro-bind", gateway, GATEWAY, "--setenv", "SAMERUN_HTTP", GATEWAY] : []),
    ...(spec.confined ? confinedArguments(spec.confined, mounts) : onDisk),
    ...links.flatMap((link) => ["--symlink", realpathSync(link), link]),
    ...(copy ? ["--ro-bind", copy.start, START, "--setenv", "SAMERUN_START", START] : []),
    ...standIns.flatMap((path) => ["--bind", cwd, path]),
    ...["--remount-ro", "/dev", "--remount-ro", "/", "--"],
    ...spec.command,
  ];
  const shows = (path: string) =>
    [...SYSTEM, ...inEtc(ETC), ...mounts, ...standIns].some((shown) => isInside(path, shown));
  const outsidePath = (named: string) => {
    const path = resolve(named);
    if (isInside(path, INSIDE)) return join(scratch.root, path.slice(INSIDE.length));
    return shows(path) ? path : join(scratch.root, path);
  };
  return {
    command,
    cwd,
    env: { ...variables(spec, conditions, isolation, INSIDE), SAMERUN_SANDBOX: "1" },
    outsidePath,
    shows,
  };
}

const READ_ONLY = /Read-only file system|\bEROFS\b|attempt to write a readonly database/i;
const DISK_FULL = /No space left on device|Disk quota exceeded|database or disk is full|\b(?:ENOSPC|EDQUOT)\b/i;
const NO_NETWORK =
  /Network is unreachable|Connection refused|name resolution|Name or service not known|connection attempts failed|Connect call failed|fetch failed|\b(?:ENETUNREACH|ECONNREFUSED|EAI_AGAIN|ENOTFOUND)\b/i;
const MISSING_FILE = /no such file or directory[:,] (?:\w+ )?\\?['"]([^'"\\\n]{1,4096})/gi;

/** A variable's name as an error gives it: in Python's KeyError, or as a word like DATABASE_URL. */
const VARIABLE = /(?<=KeyError: ')[A-Z]+(?=')|\b[A-Z][A-Z\d]*_[A-Z\d_]+\b/g;

function hiddenVariable(text: string, launch: Launch): string | undefined {
  const name = text.match(VARIABLE)?.find((word) => word in process.env && !(word in launch.env));
  return name && `attempts do not see your variable ${name}; --pass-env ${name} passes it in`;
}

function hiddenFile(text: string, spec: EnvironmentSpec, launch: Launch): string | undefined {
  for (const [, path = ""] of text.matchAll(MISSING_FILE)) {
    if (isAbsolute(path)) {
      const isThere =
        existsSync(path) || (dirname(path) !== "/tmp" && dirname(path) !== "/" && existsSync(dirname(path)));
      if (isThere && !launch.shows(path)) return `the sandbox hides ${path}; --no-sandbox shows it`;
    } else if (existsSync(resolve(path)) || existsSync(resolve(dirname(spec.file), path))) {
      return `attempts run in a scratch folder, where ${path} is not; find it relative to the environment's file`;
    }
  }
  return undefined;
}

/**
 * Why an output looks like the work of our isolation and not of the environment, if it does. Tools often catch an
 * error and print it, so its text is all there is to go by.
 */
export function blameIsolation(
  text: string,
  spec: EnvironmentSpec,
  isolation: Isolation,
  launch: Launch,
): string | undefined {
  if (DISK_FULL.test(text)) return "the disk of the scratch folder is full; make room, or name another with TMPDIR";
  if (isolation.bubblewrap && READ_ONLY.test(text)) {
    return "the sandbox refused a write; write in the working folder, or use --no-sandbox";
  }
  if (isolation.bubblewrap && !isolation.allowNetwork && !spec.http && NO_NETWORK.test(text)) {
    return "the sandbox has no network; --allow-network opens it, and --http answers from a recording";
  }
  return spec.needsSandbox ? (hiddenFile(text, spec, launch) ?? hiddenVariable(text, launch)) : undefined;
}
