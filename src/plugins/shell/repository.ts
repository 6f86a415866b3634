/** Reads the user's repository with git's plumbing, which writes nothing and runs none of its hooks or filters. */
import { execFile } from "node:child_process";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../plugin.js";

/** A file as a patch found it. */
export interface OldBlob {
  path: string;
  /** The start of its id. */
  id: string;
}

function git(folder: string, args: string[], input = ""): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name));
  const env = { ...Object.fromEntries(inherited), GIT_NO_LAZY_FETCH: "1", GIT_LITERAL_PATHSPECS: "1" };
  return new Promise((done, fail) => {
    const child = execFile("git", args, { cwd: folder, env, maxBuffer: 2 ** 30 }, (error, stdout, stderr) => {
      if (!error) return done(stdout);
      const cause = error.code === "ENOENT" ? "git is not installed" : stderr.trim().split("\n")[0] || error.message;
      fail(new InputError(`--repo ${folder}: ${cause}`));
    });
    child.stdin?.on("error", () => {}).end(input);
  });
}

const linesOf = (text: string) => text.split("\n").filter(Boolean);

/** A folder of objects, and those that it borrows from. */
function withAlternates(objects: string, depth = 0): string[] {
  const list = join(objects, "info/alternates");
  const others = depth < 5 && existsSync(list) ? linesOf(readFileSync(list, "utf8")) : [];
  return [objects, ...others.flatMap((other) => withAlternates(resolve(objects, other), depth + 1))];
}

export class Repository {
  private constructor(
    readonly folder: string,
    /** All that the sandbox shows of it, since its settings may hold a password. Its own folder of objects is first. */
    readonly objects: string[],
    /** The file that lists where a shallow clone's history ends. */
    readonly shallow: string,
    readonly branch: string,
  ) {}

  /** Undefined for a plain folder. */
  static async open(given: string): Promise<Repository | undefined> {
    if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
      throw new InputError(`--repo ${given}: there is no such folder. Name a clone of the runs' repository.`);
    }
    const folder = realpathSync(given);
    const has = (name: string) => existsSync(join(folder, name));
    if (!has(".git") && !(has("objects") && has("HEAD"))) return undefined;
    const paths = await git(folder, ["rev-parse", "--git-path", "objects", "--git-path", "shallow"]);
    const [objects = "", shallow = ""] = linesOf(paths).map((path) => resolve(folder, path));
    const branch = (await git(folder, ["branch", "--show-current"])).trim() || "main";
    return new Repository(folder, withAlternates(objects), shallow, branch);
  }

  /** The id of what each name stands for, or undefined where it stands for nothing. */
  private async idsOf(names: string[]): Promise<(string | undefined)[]> {
    const input = names.map((name) => `${name.replace(/[\n\r\0]/g, "?")}\n`).join("");
    const lines = linesOf(await git(this.folder, ["cat-file", "--batch-check=%(objectname)"], input));
    return lines.map((line) => (/^[\da-f]+$/.test(line) ? line : undefined));
  }

  async commitNamed(name: string): Promise<string | undefined> {
    return (await this.idsOf([`${name}^{commit}`]))[0];
  }

  /** For each commit, the first of the blobs that it does not hold. */
  async firstMissing(commits: string[], blobs: OldBlob[]): Promise<(OldBlob | undefined)[]> {
    if (blobs.length === 0) return commits.map(() => undefined);
    const ids = await this.idsOf(commits.flatMap((commit) => blobs.map(({ path }) => `${commit}:${path}`)));
    return commits.map((_, at) => blobs.find(({ id }, index) => !ids[at * blobs.length + index]?.startsWith(id)));
  }

  /**
   * Many commits hold the same blobs. A task usually starts just before the change that solved it, so this takes the
   * last commit before one of the files changed, or else the tip of a branch.
   */
  async commitHolding(blobs: OldBlob[]): Promise<{ commit: string; isOneOfMany: boolean } | undefined> {
    const paths = blobs.slice(0, 100).map(({ path }) => path);
    const history = ["--all", "--full-history", "--format=%P", "--", ...paths];
    const changes = await git(this.folder, ["rev-list", "--no-merges", ...history]);
    const parents = linesOf(changes).filter((line) => !line.startsWith("commit "));
    const tips = linesOf(await git(this.folder, ["rev-list", "--all", "--no-walk"]));
    const candidates = [...new Set([...parents, ...tips])];
    const missing = await this.firstMissing(candidates, blobs);
    const [commit, another] = candidates.filter((_, at) => missing[at] === undefined);
    if (!commit) return undefined;
    const [parentLacks] = await this.firstMissing([`${commit}^`], blobs);
    return { commit, isOneOfMany: another !== undefined || !parentLacks };
  }
}

const opened = new Map<string, Promise<Repository | undefined>>();

/** Many runs share a repository. */
export function repositoryAt(folder: string): Promise<Repository | undefined> {
  const repository = opened.get(folder) ?? Repository.open(folder);
  opened.set(folder, repository);
  // A program that uses the library may change the folder between two audits.
  setTimeout(() => opened.delete(folder), 1000).unref();
  return repository;
}
