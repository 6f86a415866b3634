/** The git history of an environment's folder. Commits are exported to the cache; the checkout is only read. */
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { cacheFolder } from "../../../replay/python/install.js";
import { ancestors } from "../../../replay/user/project.js";
import { InputError, messageOf } from "../../../support/errors.js";
import { sha256 } from "../../../support/hash.js";
import { isInside } from "../../../support/paths.js";
import { type History, outputOf, type Version } from "./history.js";

/** Nothing may be fetched into the repository, nor its index refreshed. */
const READ_ONLY = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_LFS_SKIP_SMUDGE: "1" };

class Checkout {
  /** `folder` is the part of the repository at `top` that holds the environment. */
  constructor(
    private readonly top: string,
    private readonly folder: string,
    private readonly spec: EnvironmentSpec,
  ) {}

  private get path(): string {
    return relative(this.top, this.folder) || ".";
  }

  git(args: string[], variables: NodeJS.ProcessEnv = {}): Promise<string> {
    return outputOf("git", ["-C", this.top, ...args], { ...READ_ONLY, ...variables });
  }

  /** The commits of `range` that changed the folder, along first parents, oldest first. */
  async log(...range: string[]): Promise<Version[]> {
    const lines = await this.git(["log", "--first-parent", "--reverse", "--format=%H %P", ...range, "--", this.path]);
    return lines.split("\n").flatMap((line) => (line ? [this.version(...(line.trim().split(" ") as [string]))] : []));
  }

  private version(commit: string, parent?: string, merged?: string): Version {
    const label = commit.slice(0, 7);
    const branch = async () => {
      const fork = await this.git(["merge-base", parent ?? "", merged ?? ""]);
      return [this.version(fork), ...(await this.log(`${fork}..${merged}`))];
    };
    const option = this.spec.origin ? "name it with --runtime" : "give its file to --env";
    const remedy = `Check out ${label} in a folder of its own (git worktree add DIR ${label}), and ${option}.`;
    return { label, remedy, resolve: () => this.specAt(commit), branch: merged ? branch : undefined };
  }

  private async specAt(commit: string): Promise<EnvironmentSpec> {
    const { spec, top, folder } = this;
    const copy = join(cacheFolder(), "commits", `${commit}-${sha256(`${folder} ${spec.file}`).slice(0, 8)}`);
    if (!existsSync(copy)) await this.export(commit, copy);
    const moved = (path: string) =>
      existsSync(path) && isInside(realpathSync(path), top) ? join(copy, relative(top, realpathSync(path))) : path;
    const [packageRoot = "", ...adapterPaths] = spec.importPaths ?? [];
    const paths = spec.origin
      ? { importPaths: [moved(packageRoot), ...adapterPaths] }
      : { file: moved(spec.file), importPaths: spec.importPaths?.map(moved).filter((path) => existsSync(path)) };
    if (!existsSync(paths.file ?? copy)) throw new InputError(`it has no ${relative(top, spec.file)}`);
    return { ...spec, ...paths, name: `${spec.name} at ${commit.slice(0, 7)}`, readable: [...spec.readable, copy] };
  }

  /** Exports through a temporary index. Installed packages are not in git, so the copy links to the checkout's. */
  private async export(commit: string, copy: string): Promise<void> {
    mkdirSync(dirname(copy), { recursive: true });
    const draft = mkdtempSync(`${copy}.draft-`);
    const [tree, index] = [join(draft, "tree"), { GIT_INDEX_FILE: join(draft, "index") }];
    try {
      const inside = this.path === "." ? "" : this.path;
      const whole = ["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"];
      await this.git([...whole, "read-tree", `${commit}:${inside}`], index);
      await this.git([...whole, "checkout-index", "--all", `--prefix=${join(tree, inside)}/`], index);
      for (const above of ancestors(dirname(this.spec.file)).filter((each) => isInside(each, this.top))) {
        const [packages, link] = [join(above, "node_modules"), join(tree, relative(this.top, above), "node_modules")];
        if (existsSync(packages) && existsSync(dirname(link)) && !existsSync(link)) symlinkSync(packages, link);
      }
      renameSync(tree, copy);
    } catch (error) {
      if (!existsSync(copy)) throw new InputError(`it cannot be exported: ${messageOf(error)}`);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
}

/** Undefined unless git tracks `folder`. The working tree is a version of its own, between HEAD and what follows it. */
export async function commitHistory(folder: string, spec: EnvironmentSpec): Promise<History | undefined> {
  const top = await outputOf("git", ["-C", folder, "rev-parse", "--show-toplevel"]).catch(() => undefined);
  if (!top) return undefined;
  const checkout = new Checkout(top, realpathSync(folder), spec);
  const older = await checkout.log("HEAD").catch(() => []);
  if (older.length === 0) return undefined;
  const [newest] = (
    await checkout.git([
      "for-each-ref",
      "--contains=HEAD",
      "--sort=-committerdate",
      "--count=1",
      "--format=%(objectname)",
      "refs/heads",
      "refs/remotes",
    ])
  ).split("\n");
  const newer = newest ? await checkout.log("--ancestry-path", `HEAD..${newest}`) : [];
  const workingTree = { label: "uncommitted changes", remedy: "", resolve: async () => spec };
  const versions = [...older, workingTree, ...newer];
  return { cause: "environment-version", versions, current: older.length, ofChanges: true, mostTries: 64 };
}
