/** From the command line that a user types to the one that starts the server in its folder's copy. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { parse } from "shell-quote";
import { InputError } from "../../support/errors.js";
import { isInside } from "../../support/paths.js";
import { realPath } from "../user/project.js";
import type { ServerPlan } from "./plan.js";
import { isFile } from "./visible-files.js";

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;
const PLACEHOLDER = "{folder}";

/** Splits as a shell would, but runs none. */
function wordsOf(command: string): string[] {
  return parse(command, process.env).map((entry) => {
    if (typeof entry === "string") return entry.replace(/^~(?=\/)/, homedir());
    if ("pattern" in entry) return entry.pattern;
    const found = "op" in entry ? entry.op : "#";
    throw new InputError(`--mcp is not run by a shell, so "${found}" means nothing in it; quote it, or use a script.`);
  });
}

/** The leading `NAME=value` words, and the rest. */
export function parseCommand(command: string): { assignments: [string, string][]; words: string[] } {
  const words = wordsOf(command).filter((word, index) => index > 0 || word !== "env");
  const assignments: [string, string][] = [];
  for (const word of words) {
    const [, name, value = ""] = ASSIGNMENT.exec(word) ?? [];
    if (name === undefined) return { assignments, words: words.slice(assignments.length) };
    assignments.push([name, value]);
  }
  throw new InputError('name the MCP server to replay against, as in --mcp "node server.js".');
}

/** Rewrites the paths in a command, which was typed in one folder and will run in another. */
export class PathMover {
  /** The files and folders that the command names, other than the server's folder. */
  readonly named: string[] = [];

  constructor(
    private readonly cwd: string,
    private readonly folder: ServerPlan["folder"],
  ) {}

  /** A word, or the value in `--option=value`. */
  move(word: string): string {
    const [, prefix = "", value = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
    if (!value.includes(PLACEHOLDER)) return prefix + this.movePath(value);
    if (!this.folder) throw new InputError(`${PLACEHOLDER} in --mcp needs a starting folder; add --mcp-folder DIR.`);
    return prefix + value.split(PLACEHOLDER).join(this.folder.path);
  }

  private movePath(word: string): string {
    const { folder } = this;
    if (!word) return word;
    if (folder && !isAbsolute(word) && !word.startsWith("..") && existsSync(join(folder.start, word))) {
      this.note(join(folder.start, word));
      return word;
    }
    const path = resolve(this.cwd, word);
    const exists = existsSync(path);
    if (!exists && !(word.includes("/") && existsSync(dirname(path)))) return word;
    const inCopy = this.inCopy(join(realPath(dirname(path)), basename(path))) ?? this.inCopy(realPath(path));
    if (inCopy) this.note(path);
    // A bare word that happens to name a folder here is more likely a subcommand.
    else if (exists && (isFile(path) || /[/.]/.test(word))) this.named.push(path);
    else return word;
    return inCopy ?? path;
  }

  /** A script in the server's folder may still need an interpreter and packages from outside it. */
  private note(path: string): void {
    if (isFile(path)) this.named.push(path);
  }

  private inCopy(path: string): string | undefined {
    const { folder } = this;
    const root = folder && [folder.start, folder.path].find((each) => isInside(path, each));
    return root && join(folder.path, relative(root, path));
  }
}
