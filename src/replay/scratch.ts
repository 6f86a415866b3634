import { lstatSync, lutimesSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, type Stats } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isRunning } from "./process-tree.js";

const PREFIX = "samerun-scratch-";
const FOLDERS = ["work", "tmp", "shm"];

const OUTSIDE_PATH = new RegExp(String.raw`(?:/[\w.@+-]+)*/${PREFIX}\d+-\w{6}`, "g");

/** Names the scratch folder as the sandbox does, in the text of an attempt that had none. */
export function withoutScratchPaths(text: string): string {
  return text.includes(PREFIX) ? text.replace(OUTSIDE_PATH, "/scratch") : text;
}

/** A host's only writable place. It is emptied between attempts. */
export class Scratch {
  readonly root = mkdtempSync(join(realpathSync(tmpdir()), `${PREFIX}${process.pid}-`));
  private readonly kept = new Set(FOLDERS);
  private settled = new Map<string, Stats | undefined>();

  constructor() {
    for (const folder of FOLDERS) mkdirSync(join(this.root, folder));
  }

  /** Spares a mount point and the folders that lead to it: removing one would detach the mount. */
  keep(relativePath: string): void {
    for (let path = relativePath; path !== "."; path = dirname(path)) this.kept.add(path);
  }

  /** Keeps the folders that loading the environment made. False if it made files too, which attempts would share. */
  settle(): boolean {
    for (const entry of this.strays("")) {
      if (!entry.isFolder) return false;
      this.kept.add(entry.path);
    }
    const paths = ["", ...this.kept].map((path) => join(this.root, path));
    this.settled = new Map(paths.map((path) => [path, lstatSync(path, { throwIfNoEntry: false })]));
    return true;
  }

  /** False if something could not be removed, or if a folder that loading made is gone or has another mode. */
  wipe(): boolean {
    try {
      for (const { path } of this.strays("")) rmSync(join(this.root, path), { recursive: true });
      return [...this.settled].every(([path, before]) => restore(path, before));
    } catch {
      return false;
    }
  }

  remove(): void {
    removeQuietly(this.root);
  }

  private *strays(folder: string): Generator<{ path: string; isFolder: boolean }> {
    for (const entry of readdirSync(join(this.root, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (!this.kept.has(path)) yield { path, isFolder: entry.isDirectory() };
      if (entry.isDirectory() && this.kept.has(path)) yield* this.strays(path);
    }
  }
}

/** Gives a kept folder the times of a new one, if an attempt changed them. False if more than that changed. */
function restore(path: string, before: Stats | undefined): boolean {
  const now = lstatSync(path);
  if (now.ino !== before?.ino || now.mode !== before.mode || now.gid !== before.gid) return false;
  if (now.ctimeMs !== before.ctimeMs) lutimesSync(path, new Date(), new Date());
  return true;
}

function removeQuietly(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 2 });
  } catch {
    // Left for removeAbandonedScratch.
  }
}

/** Clears up after audits that were killed. */
export function removeAbandonedScratch(): void {
  for (const name of readdirSync(tmpdir())) {
    const owner = name.startsWith(PREFIX) ? Number.parseInt(name.slice(PREFIX.length), 10) : Number.NaN;
    if (owner > 0 && !isRunning(owner)) removeQuietly(join(tmpdir(), name));
  }
}
