/** The code as a git revision has it. The revision is exported to the cache, and the working tree is only read. */
import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { Environments } from "../../audit/environments.js";
import type { EnvironmentSpec, Runtime } from "../../core/environment/spec.js";
import type { Plan } from "../../core/store/plan.js";
import type { Trace } from "../../core/trace/trace.js";
import { ancestors, realPath } from "../../replay/user/project.js";
import { InputError, messageOf } from "../../support/errors.js";
import { mapValues } from "../../support/map-values.js";
import { isInside } from "../../support/paths.js";
import { Repository } from "../git/repository.js";

/** An option that names code, alone or with a name in it, as in `tools.py:TOOLS`. Any other names an input. */
const CODE = /^(\/.*\.(?:py|[cm]?[jt]sx?))(?::[^/]*)?$/i;
const INSTALLED = /\/(?:node_modules|site-packages|dist-packages)(?:\/|$)/;

type Environment = Plan["environment"];

function codeIn({ runtime, mcpCwd, ...others }: Environment): string[] {
  const files = Object.values(others).flatMap((value) =>
    [value].flat().flatMap((each) => CODE.exec(String(each))?.[1] ?? []),
  );
  return [...files, runtime, mcpCwd].flatMap((path) => (path && existsSync(path) ? realpathSync(path) : []));
}

export class Revision {
  private readonly specs = new Map<EnvironmentSpec, Promise<EnvironmentSpec>>();

  private constructor(
    readonly name: string,
    readonly repository: Repository,
    readonly commit: string,
    private readonly copy: string,
    private readonly environment: Environment,
  ) {}

  static async of(name: string, environment: Environment): Promise<Revision> {
    const code = codeIn(environment);
    const folders = code.map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
    const [folder = process.cwd()] = folders;
    const repository = await Repository.around(folder);
    if (!repository)
      throw new InputError(`--against needs git, and ${folder} in a repository. Use a baseline instead.`);
    const commit = await repository.commitOf(name).catch(() => {
      throw new InputError(
        `--against ${name}: ${repository.top} has no such commit. In CI, fetch it first, and name it as in origin/main.`,
      );
    });
    const linked = [...folders.flatMap((each) => repository.packagesFor(each)), ...(await repository.ignored())];
    const copy = await repository.export(commit, repository.top, linked).catch((error) => {
      throw new InputError(`--against ${name}: ${messageOf(error)}`);
    });
    return new Revision(name, repository, commit, copy, environment);
  }

  /** The counterpart of `spec`, which is the working tree's. Rejects with an InputError if the revision has none. */
  specFor(trace: Trace, spec: EnvironmentSpec): Promise<EnvironmentSpec> {
    const old = this.specs.get(spec) ?? this.resolve(trace, spec);
    this.specs.set(spec, old);
    return old;
  }

  /** Throws unless the old side ran the revision's code. Else it would be the new code, and every edit would pass. */
  checkSources(runtime: Runtime | undefined): void {
    const paths = Object.keys(runtime?.sources ?? {});
    const stray = paths.map(realPath).find((path) => this.isInTree(path));
    if (stray) {
      throw new InputError(
        `--against ${this.name}: the old code imports ${stray} from the working tree, as it does when a package is ` +
          "linked, installed as editable, or built into a folder that git ignores. Use a baseline, which check --update writes.",
      );
    }
  }

  private isInTree(path: string): boolean {
    return isInside(path, this.repository.top) && !isInside(path, this.copy) && !INSTALLED.test(path);
  }

  private moved(path: string): string {
    const real = path.startsWith("/") && existsSync(path) ? realpathSync(path) : path;
    return real.startsWith("/") && this.isInTree(real) ? join(this.copy, relative(this.repository.top, real)) : path;
  }

  private required(path: string): string {
    const moved = this.moved(path);
    if (moved === path || existsSync(moved)) return moved;
    throw new InputError(`--against ${this.name}: it has no ${relative(this.copy, moved)}. Name a revision that has.`);
  }

  private async resolve(trace: Trace, now: EnvironmentSpec): Promise<EnvironmentSpec> {
    const { python, plugins, runtime, mcp, mcpCwd, ...others } = this.environment;
    const movedCode = (value: unknown) => {
      const file = typeof value === "string" ? CODE.exec(value)?.[1] : undefined;
      return file ? this.required(file) + String(value).slice(file.length) : value;
    };
    const [program = ""] = now.command;
    const options: Environment = {
      ...mapValues<string, unknown, unknown>(others, movedCode),
      plugins,
      // The revision has no virtualenv of its own.
      python: python ?? (!now.origin && /\/python[\d.]*$/.test(program) ? program : undefined),
      runtime: runtime && this.required(runtime),
      mcp: mcp?.replaceAll(`${this.repository.top}/`, `${this.copy}/`),
      mcpCwd: mcpCwd && this.required(mcpCwd),
    };
    const spec = await new Environments(options).specFor(trace);
    const importPaths = spec.importPaths?.map((path) => this.moved(path)).filter((path) => existsSync(path));
    const packages = ancestors(dirname(now.file)).map((folder) => join(folder, "node_modules"));
    const old = { ...spec, file: this.required(spec.file), importPaths };
    if (!JSON.stringify(old).includes(this.copy)) {
      throw new InputError(
        `--against ${this.name}: ${now.name} is not in ${this.repository.top}, so it has no old code.`,
      );
    }
    return { ...old, readable: [...spec.readable, ...now.readable, ...packages, this.copy] };
  }
}
