/** A git repository that is only read. Its commits are exported to the cache. */
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { cacheFolder } from "../../replay/python/install.js";
import { ancestors } from "../../replay/user/project.js";
import { InputError, messageOf } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import { isInside } from "../../support/paths.js";
import { outputOf } from "../../support/programs.js";

/** Nothing may be fetched into the repository, nor its index refreshed. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_LFS_SKIP_SMUDGE: "1" };
const CACHE = /(?:^|\/)(?:__pycache__|\.\w+_cache)\/|\.pyc$/;

export class Repository {
  private constructor(readonly top: string) {}

  static async around(folder: string): Promise<Repository | undefined> {
    const top = await outputOf("git", ["-C", folder, "rev-parse", "--show-toplevel"]).catch(() => undefined);
    return top ? new Repository(top) : undefined;
  }

  git(args: string[], variables: NodeJS.ProcessEnv = {}): Promise<string> {
    return outputOf("git", ["-C", this.top, ...args], { ...READ_ONLY, ...variables });
  }

  commitOf(name: string): Promise<string> {
    return this.git(["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]);
  }

  /** The folders of installed packages that code in `folder` would find. */
  packagesFor(folder: string): string[] {
    const candidates = ancestors(folder).map((above) => join(above, "node_modules"));
    return candidates.filter((path) => isInside(path, this.top) && existsSync(path));
  }

  /** The files and folders that git is told to ignore, such as a local database, but for caches. */
  async ignored(): Promise<string[]> {
    const names = await this.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
    return names.split("\0").flatMap((name) => (name && !CACHE.test(name) ? resolve(this.top, name) : []));
  }

  /** Gives a folder that stands for the top. It has `folder` as it is in `commit`, and links to the paths `linked`. */
  async export(commit: string, folder: string, linked: string[]): Promise<string> {
    const copy = join(cacheFolder(), "commits", `${commit}-${sha256([folder, ...linked].join(" ")).slice(0, 8)}`);
    if (existsSync(copy)) return copy;
    mkdirSync(dirname(copy), { recursive: true });
    const draft = mkdtempSync(`${copy}.draft-`);
    const [tree, index] = [join(draft, "tree"), { GIT_INDEX_FILE: join(draft, "index") }];
    try {
      const inside = relative(this.top, folder);
      const whole = ["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"];
      await this.git([...whole, "read-tree", `${commit}:${inside}`], index);
      await this.git([...whole, "checkout-index", "--all", `--prefix=${join(tree, inside)}/`], index);
      for (const path of linked) {
        const link = join(tree, relative(this.top, path));
        if (existsSync(dirname(link)) && !existsSync(link)) symlinkSync(path, link);
      }
      renameSync(tree, copy);
    } catch (error) {
      if (!existsSync(copy)) throw new InputError(`it cannot be exported: ${messageOf(error)}`);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
    return copy;
  }
}
