/** How a server is started, and on which folder. */

import { existsSync, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { Settings } from "../../core/trace/trace.js";
import { InputError } from "../../support/errors.js";
import { isInside } from "../../support/paths.js";
import { shellCommand } from "../../support/text.js";
import { realPath } from "../user/project.js";
import { listFolder } from "../working-folder/folder-state.js";
import type { StartingFolder } from "../working-folder/working-copy.js";

/** The path at which the server saw its folder, as a recording has it. */
export const RECORDED_FOLDER = "recorded_folder";
/** The same as the user declares it. It wins, and is trusted. */
export const DECLARED_FOLDER = "mcp_folder";

/** What the host needs to start a server. It travels as JSON on the host's command line. */
export interface ServerPlan {
  /** The program's absolute path and its arguments. None, for a server that already runs. */
  words: string[];
  /** Where it speaks Streamable HTTP. Without this, it speaks stdio. */
  url?: string;
  variables: Record<string, string>;
  folder?: StartingFolder;
  /** The program and the scripts that the command names. */
  sources: string[];
  /** As `--limit` takes them. */
  limits: { folder: number; entries: number };
}

const INSTALLED_CODE = /\/(node_modules|(site|dist)-packages|\.?venv|lib\/python[\d.]*|__pycache__)(\/|$)/;
const IMPORTABLE = /\.([cm]?[jt]sx?|node|wasm|pyc?|pth|so|sh)$/;

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

/** The real path of a folder that the user named with --mcp-folder, if it is one that can be copied. */
export function checkedFolder(given: string): string {
  if (!isFolder(given)) {
    throw new InputError(`--mcp-folder ${given}: there is no such folder. Name the one that holds the server's files.`);
  }
  const folder = realPath(given);
  listFolder(folder);
  return folder;
}

export function folderOf(given: string | undefined, settings: Settings): StartingFolder | undefined {
  const known = settings[DECLARED_FOLDER] ?? settings[RECORDED_FOLDER];
  if (given === undefined) {
    if (known === undefined) return undefined;
    throw new InputError(`the run was recorded on ${known}. Give --mcp-folder a copy of it as it was at the start.`);
  }
  const start = checkedFolder(given);
  const path = String(known ?? start);
  if (!isAbsolute(path) || resolve(path) === "/" || path.includes("\0")) {
    throw new InputError(`"${path}" is not a folder's absolute path. Give one with --set ${DECLARED_FOLDER}=PATH.`);
  }
  return { start, path: resolve(path), pathIsArchived: known !== undefined && settings[DECLARED_FOLDER] === undefined };
}

/**
 * An archive's calls may write any file into the copy. So it cannot have the copy stand in for a part of the server's
 * `code`, from where such a file could be imported.
 */
export function checkRecordedPath({ start, path }: StartingFolder, settings: Settings, code: string[]): void {
  if (path === start || settings[DECLARED_FOLDER] !== undefined) return;
  const real = realPath(path);
  const overlaps = code.map(realPath).some((each) => isInside(real, each) || isInside(each, real));
  const holdsCode = () => isFolder(real) && listFolder(real).some((entry) => IMPORTABLE.test(entry.path));
  if (!INSTALLED_CODE.test(path) && !(overlaps && holdsCode())) return;
  throw new InputError(
    `the archive says that the server's folder was ${path}, where the server finds code. If that is right, and you ` +
      `trust the archive, add --set ${shellCommand([`${DECLARED_FOLDER}=${path}`])}`,
  );
}
