import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { Command } from "commander";
import colors from "picocolors";
import { cacheFolder } from "../../replay/python/install.js";
import { findInterpreter } from "../../replay/python/spec.js";
import { findBubblewrap } from "../../replay/sandbox.js";
import { messageOf } from "../../support/errors.js";
import { findProgram } from "../../support/programs.js";
import { NoSqliteError, openDatabase } from "../../support/sqlite.js";
import { printable } from "../../support/text.js";
import { EXIT, exitWith } from "../../terminal/exit.js";
import { print, printJson, tell } from "../../terminal/output.js";
import { describeCache, listCache, removeFromCache } from "../cache.js";

interface Finding {
  name: string;
  ok: boolean;
  detail: string;
  /** What needs it, and how to get it. */
  remedy?: string;
}

interface DoctorFlags {
  python?: string;
  prune?: boolean;
  json?: boolean;
}

export function define(command: Command): void {
  command
    .option("--python <path>", "the Python interpreter to check")
    .option("--prune", "remove the cached runtimes and commits, which are made again when they are needed")
    .option("--json", "print the result as JSON")
    .action(exitWith(doctor));
}

/** `look` says what it found, or throws what is wrong. */
async function examine(name: string, remedy: string, look: () => string | Promise<string>): Promise<Finding> {
  try {
    return { name, ok: true, detail: await look() };
  } catch (error) {
    if (error instanceof NoSqliteError) {
      return { name, ok: false, detail: error.problem, remedy: `${remedy} ${error.remedy}` };
    }
    return { name, ok: false, detail: messageOf(error).split("\n")[0] ?? "", remedy };
  }
}

function nodeVersion(): string {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  if (major < 20 || (major === 20 && minor < 19)) throw new Error(`${process.versions.node} is too old`);
  return process.versions.node;
}

function sqliteVersion(): string {
  const database = openDatabase(":memory:");
  const version = String(database.prepare("SELECT sqlite_version()").pluck().get());
  database.close();
  return version;
}

async function installer(python: string | undefined): Promise<string> {
  if (findProgram("uv")) return "uv";
  const { executable } = await findInterpreter(python).catch(() => Promise.reject(new Error("there is no Python")));
  if (spawnSync(executable, ["-c", "import venv, ensurepip"]).status === 0) return "venv and pip";
  throw new Error("there is no uv, and this Python has no venv module");
}

function cache(prune = false): string {
  let nearest = cacheFolder();
  while (!existsSync(nearest)) nearest = dirname(nearest);
  accessSync(nearest, constants.W_OK);
  if (prune) {
    const stale = listCache();
    const removed = describeCache(stale);
    removeFromCache(stale);
    tell(`Removed ${removed}`);
  }
  const cached = listCache();
  const hint = cached.runtimes.length + cached.commits.length > 0 ? "; samerun doctor --prune removes them" : "";
  return `${cacheFolder()} (${describeCache(cached)}${hint})`;
}

function sandbox(): Finding {
  const found = findBubblewrap();
  if ("path" in found) return { name: "Sandbox", ok: true, detail: `${found.path} works` };
  const remedy = `Your own environments and Python code cells need it, or --no-sandbox.\n${found.remedy}.`;
  return { name: "Sandbox", ok: false, detail: found.problem, remedy };
}

async function doctor({ python, prune, json }: DoctorFlags): Promise<number> {
  const findings = [
    await examine("Node", "Everything needs it. Install Node 20.19 or later.", nodeVersion),
    await examine("SQLite", "Everything needs it.", sqliteVersion),
    await examine("Python", "The benchmarks and Python environments need it.", async () => {
      const { executable, version } = await findInterpreter(python);
      return `${version.join(".")} at ${executable}`;
    }),
    await examine("Installer", "The benchmarks need one. Install uv, or on Debian python3-venv.", () =>
      installer(python),
    ),
    await examine("Cache", "The benchmarks' runtimes go there. Set SAMERUN_CACHE to a folder that you can write.", () =>
      cache(prune),
    ),
    sandbox(),
  ];
  const lines = findings.map(({ name, ok, detail, remedy }) => {
    const mark = ok ? colors.green("ok     ") : colors.red("missing");
    const finding = `${mark}  ${name.padEnd(9)}  ${printable(detail)}`;
    return [finding, ...(remedy?.split("\n") ?? [])].join(`\n${" ".repeat(20)}`);
  });
  await (json ? printJson({ findings }) : print([`${lines.join("\n")}\n`]));
  return EXIT.done;
}
