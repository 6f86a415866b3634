import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  lstatSync,
  lutimesSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../support/hash.js";
import { isInside } from "../../support/paths.js";
import { folderState, listFolder } from "./folder-state.js";

/** The folder that an attempt starts on, and the path at which the environment and the archive know its copy. */
export interface StartingFolder {
  start: string;
  path: string;
  pathIsArchived: boolean;
}

function isSameFolder(left: string, right: string): boolean {
  if (!existsSync(left)) return false;
  const [one, other] = [statSync(left), statSync(right)];
  return one.dev === other.dev && one.ino === other.ino;
}

/** Replaces a path where it stands whole, and not as the start or the end of a longer name. */
function replacePath(text: string, from: string, to: string): string {
  const escaped = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.replace(new RegExp(`(?<=^|[^\\w.-]|\\\\[nt])${escaped}(?![\\w-]|\\.\\w)`, "g"), () => to);
}

/**
 * An attempt's copy of the starting folder. It always lies in the host's scratch folder, the only place that is ever
 * written or emptied. The sandbox shows it at the recorded path too; without that, paths are rewritten on the way.
 */
export class WorkingCopy {
  readonly scratch = process.cwd();
  /** Where the environment finds it. */
  readonly path: string;
  private readonly start: string | undefined;
  private readonly rewritten: string | undefined;

  constructor(private readonly folder: StartingFolder | undefined) {
    if (readdirSync(this.scratch).length > 0) throw new Error(`${this.scratch} is no scratch folder: it has files`);
    const isMounted = folder !== undefined && isSameFolder(folder.path, this.scratch);
    this.path = isMounted ? folder.path : this.scratch;
    this.start = folder && (process.env.SAMERUN_START ?? folder.start);
    this.rewritten = isMounted ? undefined : folder?.path;
  }

  get deviations(): string[] {
    if (this.rewritten === undefined) return [];
    return [`the folder's copy could not be put at ${this.rewritten}, so that path was rewritten in calls and outputs`];
  }

  /** Of what the user chose, so that a resumed audit, a shard or a worker with another folder is refused. */
  startingHash(): string {
    const path = this.folder?.pathIsArchived ? null : this.folder?.path;
    return sha256(JSON.stringify([path, this.start && folderState(this.start)])).slice(0, 16);
  }

  /** Makes it equal to the starting folder again, modes and times included. */
  restore(): void {
    for (const name of readdirSync(this.scratch)) rmSync(join(this.scratch, name), { recursive: true });
    const { start } = this;
    if (start === undefined) return;
    const entries = listFolder(start).filter(({ kind }) => kind !== "special");
    for (const { path, kind } of entries) {
      const [from, to] = [join(start, path), join(this.scratch, path)];
      if (kind === "folder") mkdirSync(to);
      else if (kind === "link") symlinkSync(this.linkTarget(readlinkSync(from)), to);
      else copyFileSync(from, to, constants.COPYFILE_FICLONE);
    }
    for (const { path, kind } of entries.reverse()) {
      const { mode, atimeMs, mtimeMs } = lstatSync(join(start, path));
      if (kind === "folder") chmodSync(join(this.scratch, path), mode | 0o700);
      lutimesSync(join(this.scratch, path), atimeMs / 1000, mtimeMs / 1000);
    }
  }

  toEnvironment(text: string): string {
    return this.rewritten === undefined ? text : replacePath(text, this.rewritten, this.scratch);
  }

  fromEnvironment(text: string): string {
    return this.rewritten === undefined ? text : text.replaceAll(this.scratch, () => this.rewritten ?? "");
  }

  /** An absolute link into the folder must lead into the copy, or the environment would write to the original. */
  private linkTarget(target: string): string {
    const root = [this.folder?.path, this.folder?.start].find((each) => each && isInside(target, each));
    return root ? this.path + target.slice(root.length) : target;
  }
}
