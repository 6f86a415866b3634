import { resolve } from "node:path";

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

/** A control, contract or probe is given by a bare name, or by a path, which has a dot or a slash. */
export function isPath(nameOrPath: string): boolean {
  return /[./]/.test(nameOrPath);
}

/** A name as it is, or a path made absolute from the folder of the file that gives it. */
export function located(folder: string, nameOrPath: string): string {
  return isPath(nameOrPath) ? resolve(folder, nameOrPath) : nameOrPath;
}
