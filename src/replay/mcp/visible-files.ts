/** What the sandbox must show for a server to start: its interpreter, its project and its packages. */
import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { findProgram } from "../../support/programs.js";
import { nodeProjectSpec } from "../user/node-project.js";
import { realPath, visiblePart } from "../user/project.js";
import { pythonProjectSpec } from "../user/python-project.js";

export const isPython = (program: string) => /^python[\d.]*$/.test(basename(program));
export const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

function shebangOf(path: string): string {
  const start = Buffer.alloc(1024);
  const descriptor = openSync(path, "r");
  readSync(descriptor, start);
  closeSync(descriptor);
  // For a long path, pip and uv write a shell line that names the interpreter on the next.
  return /^#!.*(\n'''exec'.*)?/.exec(start.toString())?.[0] ?? "";
}

function pythonOfScript(script: string, shebang: string): string | undefined {
  const named = /[^\s!'"]*python[\d.]*(?=[\s'"]|$)/.exec(shebang)?.[0];
  // A relocatable virtualenv's scripts name the interpreter beside them.
  return named && findProgram(shebang.includes("dirname") ? join(dirname(script), named) : named);
}

/** @param python The interpreter that the command starts with, if it does. */
export async function visibleFor(path: string, python: string | undefined): Promise<string[]> {
  if (!isFile(path)) return visiblePart(path);
  const real = realPath(path);
  const shebang = shebangOf(real);
  if (/\.[cm]?[jt]s$/.test(real) || /\bnode\b/.test(shebang)) return [path, ...nodeProjectSpec(real).spec.readable];
  const interpreter = (real.endsWith(".py") ? python : undefined) ?? pythonOfScript(real, shebang);
  return interpreter ? [path, ...(await pythonProjectSpec(real, interpreter)).spec.readable] : [path];
}
