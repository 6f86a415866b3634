/** The git history of an environment's folder. Commits are exported to the cache; the checkout is only read. */
import { existsSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { InputError } from "../../../support/errors.js";
import { isInside } from "../../../support/paths.js";
import { Repository } from "../../git/repository.js";
import type { History, Version } from "./history.js";

class Checkout {
  /** `folder` is the part of the repository that holds the environment. */
  constructor(
    private readonly repository: Repository,
    private readonly folder: string,
    private readonly spec: EnvironmentSpec,
  ) {}

  private get path(): string {
    return relative(this.repository.top, this.folder) || ".";
  }

  /** The commits of `range` that changed the folder, along first parents, oldest first. */
  async log(...range: string[]): Promise<Version[]> {
    const lines = await this.repository.git([
      "log",
      "--first-parent",
      "--reverse",
      "--format=%H %P",
      ...range,
      "--",
      this.path,
    ]);
    return lines.split("\n").flatMap((line) => (line ? [this.version(...(line.trim().split(" ") as [string]))] : []));
  }

  private version(commit: string, parent?: string, merged?: string): Version {
    const label = commit.slice(0, 7);
    const branch = async () => {
      const fork = await this.repository.git(["merge-base", parent ?? "", merged ?? ""]);
      return [this.version(fork), ...(await this.log(`${fork}..${merged}`))];
    };
    const option = this.spec.origin ? "name it with --runtime" : "give its file to --env";
    const remedy = `Check out ${label} in a folder of its own (git worktree add DIR ${label}), and ${option}.`;
    return { label, remedy, resolve: () => this.specAt(commit), branch: merged ? branch : undefined };
  }

  private async specAt(commit: string): Promise<EnvironmentSpec> {
    const { spec, repository, folder } = this;
    const { top } = repository;
    const copy = await repository.export(commit, folder, repository.packagesFor(dirname(spec.file)));
    const moved = (path: string) =>
      existsSync(path) && isInside(realpathSync(path), top) ? join(copy, relative(top, realpathSync(path))) : path;
    const [packageRoot = "", ...adapterPaths] = spec.importPaths ?? [];
    const paths = spec.origin
      ? { importPaths: [moved(packageRoot), ...adapterPaths] }
      : { file: moved(spec.file), importPaths: spec.importPaths?.map(moved).filter((path) => existsSync(path)) };
    if (!existsSync(paths.file ?? copy)) throw new InputError(`it has no ${relative(top, spec.file)}`);
    return { ...spec, ...paths, name: `${spec.name} at ${commit.slice(0, 7)}`, readable: [...spec.readable, copy] };
  }
}

/** Undefined unless git tracks `folder`. The working tree is a version of its own, between HEAD and what follows it. */
export async function commitHistory(folder: string, spec: EnvironmentSpec): Promise<History | undefined> {
  const repository = await Repository.around(folder);
  if (!repository) return undefined;
  const checkout = new Checkout(repository, realpathSync(folder), spec);
  const older = await checkout.log("HEAD").catch(() => []);
  if (older.length === 0) return undefined;
  const [newest] = (
    await repository.git([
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
