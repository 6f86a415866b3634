/** What samerun has put into its cache and can make again: installed runtimes, and exported commits. */
import { existsSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder, READY } from "../replay/python/install.js";
import { plural } from "../support/text.js";

const EXPORTED_COMMIT = /[\\/][0-9a-f]{40,64}-[0-9a-f]{8}$/;

export interface Cached {
  runtimes: string[];
  commits: string[];
}

function foldersIn(name: string): string[] {
  const parent = join(cacheFolder(), name);
  const entries = existsSync(parent) ? readdirSync(parent, { withFileTypes: true }) : [];
  return entries.flatMap((entry) => (entry.isDirectory() ? join(parent, entry.name) : []));
}

/** Only what is finished and bears our mark, since the cache may be any folder, and an install may be under way. */
export function listCache(): Cached {
  return {
    runtimes: foldersIn("runtimes").filter((folder) => existsSync(join(folder, READY))),
    commits: foldersIn("commits").filter((folder) => EXPORTED_COMMIT.test(folder)),
  };
}

/** Links are not followed: an exported commit links to the user's own packages. */
function bytesIn(path: string): number {
  const stats = lstatSync(path);
  if (!stats.isDirectory()) return stats.size;
  return readdirSync(path).reduce((sum, name) => sum + bytesIn(join(path, name)), 0);
}

export function describeCache({ runtimes, commits }: Cached): string {
  const bytes = [...runtimes, ...commits].reduce((sum, folder) => sum + bytesIn(folder), 0);
  return `${plural(runtimes.length, "runtime")}, ${plural(commits.length, "commit")}, ${Math.round(bytes / 1e6)} MB`;
}

export function removeFromCache({ runtimes, commits }: Cached): void {
  // The mark goes first, so that a runtime whose removal was interrupted is installed anew.
  for (const path of [...runtimes.map((folder) => join(folder, READY)), ...runtimes, ...commits]) {
    rmSync(path, { recursive: true, force: true });
  }
}
