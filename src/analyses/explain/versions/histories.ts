/** Chooses whose versions to search for a difference: the environment, Python or a dependency. */
import { dirname } from "node:path";
import { z } from "zod";
import { Environments } from "../../../audit/environments.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { projectRoot } from "../../../replay/user/project.js";
import { messageOf } from "../../../support/errors.js";
import type { Leftover } from "../diagnosis.js";
import { withInspection } from "../lab/experiment.js";
import type { Lab } from "../lab/lab.js";
import { commitHistory } from "./commits.js";
import type { History } from "./history.js";
import { dependencyHistory, pythonHistory, releaseHistory } from "./releases.js";

const PROJECT_MARKERS = ["pyproject.toml", "setup.py", "package.json"];
const VERSION_NUMBER = /\d+(?:\.\d+)+/;
const MOST_DEPENDENCIES = 3;

export interface Suspect {
  history: History;
  /** Indexes to try first. */
  hints?: number[];
}

/** Looking at the user's recent commits installs nothing, so it is done without being asked. */
export type Scope = "all" | "recent commits";

const RECENT_COMMITS = 20;
const MOST_UNASKED_TRIES = 10;

function recentPartOf(history: History): History {
  const versions = history.versions.slice(Math.max(0, history.current - RECENT_COMMITS), history.current + 1);
  return { ...history, versions, current: versions.length - 1, mostTries: MOST_UNASKED_TRIES };
}

const hasPrefix = (version: string, prefix: string) => `${version}.`.startsWith(`${prefix}.`);

/** Lists each history once. */
export class Histories {
  readonly warnings: string[] = [];
  private readonly known = new Map<string, Promise<History | undefined>>();
  private readonly installed = new Map<EnvironmentSpec, Promise<Record<string, string>>>();
  private defaults?: Environments;

  constructor(
    private readonly lab: Lab,
    private readonly scope: Scope,
  ) {}

  /** Whether the environment is the user's own file. */
  get isUsers(): boolean {
    return (this.options.env ?? this.options.tools) !== undefined;
  }

  /** The histories to search, likeliest first. Each is listed only once the earlier ones have been searched in vain. */
  async *suspectsFor(leftover: Leftover): AsyncGenerator<Suspect> {
    const { spec } = leftover.investigation;
    if (this.scope === "recent commits") {
      const own = await this.once(spec, "the environment", () => this.ownHistory(spec));
      if (own) yield { history: recentPartOf(own) };
      return;
    }
    const versions =
      this.installed.get(spec) ?? this.lab.replayer.runner.describe(spec).then((runtime) => runtime.versions);
    this.installed.set(spec, versions);
    const { python, ...packages } = await versions;
    if (spec.origin && "distribution" in spec.origin) delete packages[spec.origin.distribution];
    if (python) yield* this.namedInOutput(leftover, packages);
    const own = await this.once(spec, "the environment", () => this.ownHistory(spec));
    if (own) yield { history: own, hints: await this.defaultRelease(leftover, own) };
    if (!python) return;
    const pythons = await this.once(spec, "Python", () => pythonHistory(spec, this.options));
    if (pythons) yield { history: pythons };
    for (const name of (await this.ranIn(leftover))
      .filter((each) => Object.hasOwn(packages, each))
      .slice(0, MOST_DEPENDENCIES)) {
      const history = await this.dependency(spec, name, packages);
      if (history) yield { history };
    }
  }

  private get options() {
    return this.lab.replayer.environments.options;
  }

  /** If the user chose another release than we would have for this archive, ours is the first to try. */
  private async defaultRelease({ investigation }: Leftover, { versions, ofChanges }: History): Promise<number[]> {
    if (ofChanges || this.options.runtime === undefined) return [];
    this.defaults ??= new Environments({ ...this.options, runtime: undefined });
    const spec = await this.defaults.specFor(investigation.trace).catch(() => undefined);
    return versions.flatMap(({ label }, index) => (label === spec?.name ? [index] : []));
  }

  /** The dependencies whose installed version is in the replayed output, where the archive has another version. */
  private async *namedInOutput(
    { investigation, hunks }: Leftover,
    packages: Record<string, string>,
  ): AsyncGenerator<Suspect> {
    for (const { left, right } of hunks.slice(0, 3)) {
      const [then, now] = [left, right].map(({ text }) => VERSION_NUMBER.exec(text)?.[0]);
      for (const [name, version] of Object.entries(packages)) {
        const history =
          then && now && hasPrefix(version, now) && (await this.dependency(investigation.spec, name, packages));
        if (!history) continue;
        const fits = history.versions.map(({ label }) => hasPrefix(label, `${name}==${then}`));
        const [first, last] = [fits.indexOf(true), fits.lastIndexOf(true)];
        const hints = [last, last + 1, first, first - 1].filter((index) => index >= 0 && index < fits.length);
        if (first >= 0) yield { history: { ...history, mostTries: hints.length }, hints };
      }
    }
  }

  /** The installed packages whose code ran in the step that differs, the last to be entered first. */
  private async ranIn({ investigation, difference: { base, expectation } }: Leftover): Promise<string[]> {
    if (expectation.site.check !== "output") return [];
    const watching = withInspection(base.setup, { step: expectation.after, name: "watch" });
    const { answers } = await investigation.run(withInspection(watching, { step: expectation.after + 1, name: "ran" }));
    return z.array(z.string()).safeParse(JSON.parse(answers.ran ?? "[]")).data ?? [];
  }

  private dependency(spec: EnvironmentSpec, name: string, packages: Record<string, string>) {
    return this.once(spec, name, () => dependencyHistory(name, packages[name] ?? "", spec, this.options));
  }

  private async ownHistory(spec: EnvironmentSpec): Promise<History | undefined> {
    const { origin } = spec;
    if (origin && "version" in origin) return releaseHistory(origin.distribution, origin.version, this.options);
    const folder = origin?.folder ?? (this.isUsers && projectRoot(dirname(spec.file), PROJECT_MARKERS));
    const history = folder ? await commitHistory(folder, spec) : undefined;
    if (!history && this.scope === "all")
      this.warnings.push(`${spec.name} has neither releases nor a git history to search.`);
    return history;
  }

  private once(spec: EnvironmentSpec, what: string, list: () => Promise<History | undefined>) {
    const key = `${what} ${spec.name}`;
    const failed = (error: unknown) =>
      void this.warnings.push(`The versions of ${what} could not be listed: ${messageOf(error)}`);
    const history = this.known.get(key) ?? list().catch(failed);
    this.known.set(key, history);
    return history;
  }
}
