/** Which folders around a user's file are theirs to show to the sandbox. */
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

const CODE_FILE = /^[^.].*\.(?:py|[cm]?[jt]sx?)$|^(?:package|tsconfig.*)\.json$/;

export function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** The names in `folder`; none if it cannot be listed. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** `folder` and each folder above it, nearest first. */
export function ancestors(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestors(parent)];
}

/** Whether `folder` is, or holds, the home or the temporary folder, and so much that is no part of any project. */
export function isShared(folder: string): boolean {
  return [homedir(), tmpdir(), "/tmp"].some((shared) => ancestors(realPath(shared)).includes(realPath(folder)));
}

/** The nearest folder at or above `start` that has one of `markers` or is a checkout; failing that, `start`. */
export function projectRoot(start: string, markers: string[]): string {
  const isRoot = (folder: string) => [...markers, ".git"].some((marker) => existsSync(join(folder, marker)));
  return ancestors(start).find((folder) => !isShared(folder) && isRoot(folder)) ?? start;
}

/** `path` itself; but of a shared folder, only the source files and Python packages that lie directly in it. */
export function visiblePart(path: string): string[] {
  if (!isShared(path)) return [path];
  return entriesOf(path)
    .filter((name) => CODE_FILE.test(name) || existsSync(join(path, name, "__init__.py")))
    .map((name) => join(path, name))
    .filter((entry) => !isShared(entry));
}
