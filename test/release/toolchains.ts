/** Other machines' Node and npm, as a user's shell would have them. */
import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { findProgram } from "../../src/support/programs.js";
import { tempFolder } from "../helpers/files.js";

const exec = promisify(execFile);
const micromamba = findProgram("micromamba");
export const hasMicromamba = micromamba !== undefined;

export interface Wanted {
  node: number;
  /** Without it, the npm that comes with that Node. */
  npm?: number;
  compiler: boolean;
}

/** Runs a shell command in a folder and gives what it printed. It throws unless the exit code is `expected`. */
export type Shell = (cwd: string, command: string, expected?: number) => Promise<string>;

const COMPILER = /^(.*-)?(cc|c\+\+|gcc|g\+\+|clang|clang\+\+|g?make)(-[\d.]+)?$/;

/** One folder with a link to every program of `folders`, of which the first that has a name wins. */
function linkPrograms(folders: string[], withCompiler: boolean): string {
  const links = tempFolder();
  const seen = new Set<string>();
  for (const folder of folders.filter((each) => existsSync(each))) {
    for (const name of readdirSync(folder)) {
      if (!seen.has(name) && (withCompiler || !COMPILER.test(name))) symlinkSync(join(folder, name), join(links, name));
      seen.add(name);
    }
  }
  return links;
}

/** better-sqlite3 12's install script looks here before it downloads or compiles. */
export const prebuilds = join(tempFolder(), "prebuilds");

/** Offers the binary of better-sqlite3 12 in `project`, if it has one for `abi`, to later installs. */
export async function keepPrebuild(project: string, abi: string): Promise<void> {
  const [cwd, binary] = [join(project, "node_modules/better-sqlite3"), "build/Release/better_sqlite3.node"];
  if (!existsSync(join(cwd, binary))) return;
  const { version } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8"));
  const file = join(prebuilds, `better-sqlite3-v${version}-node-v${abi}-${process.platform}-${process.arch}.tar.gz`);
  mkdirSync(prebuilds, { recursive: true });
  if (!existsSync(file)) await exec("tar", ["czf", file, binary], { cwd });
}

export async function installToolchain({ node, npm, compiler }: Wanted): Promise<Shell> {
  const prefix = join(tempFolder(), "node");
  const options = ["--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  await exec(micromamba, ["create", ...options, `nodejs=${node}`]);
  const npmFolder = tempFolder();
  if (npm) await exec("npm", ["install", "--prefix", npmFolder, `npm@${npm}`]);

  // What `npm run` sets for this checkout, its programs included, must not help an install elsewhere.
  const inherited = Object.entries(process.env).filter(
    ([name]) =>
      !/^npm_(package|lifecycle|execpath|node_execpath|config_(local_prefix|node_gyp))|^SAMERUN_RELEASE/.test(name),
  );
  const machine = process.env.PATH.split(delimiter).filter((folder) => !folder.includes("node_modules"));
  const env = {
    ...Object.fromEntries(inherited),
    PATH: linkPrograms([join(npmFolder, "node_modules/.bin"), join(prefix, "bin"), ...machine], compiler),
    npm_config_prefer_offline: "true",
    npm_config_better_sqlite3_local_prebuilds: prebuilds,
    // An addon that must be compiled takes the headers that came with this Node, whichever npm's settings name.
    npm_config_nodedir: prefix,
  };
  return async (cwd, command, expected = 0) => {
    const running = exec("sh", ["-c", command], { cwd, env, maxBuffer: 2 ** 28 });
    const { code = 0, stdout, stderr } = await running.catch((failure) => failure);
    if (code !== expected) throw new Error(`${command} exited ${code}:\n${stdout}\n${stderr}`);
    return stdout;
  };
}
