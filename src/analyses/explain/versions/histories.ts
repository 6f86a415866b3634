/** Chooses whose versions to search for a difference: the environment, Python or a dependency. */
import { dirname } from "node:path";
import { z } from "zod";
import { Environments } from "../../../audit/environments.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import { projectRoot } from "../../../replay/user/project.js";
import { messageOf } from "../../../support/errors.js";
import type { Hunk } from "../compare/hunks.js";
import type { Leftover } from "../diagnosis.js";
import { withInspection } from "../lab/experiment.js";
import type { Lab } from "../lab/lab.js";
import type { VersionRange } from "./bisect.js";
import { commitHistory } from "./commits.js";
import type { History } from "./history.js";
import { dependencyHistory, pythonHistory, releaseHistory } from "./releases.js";
import { settingHistories } from "./settings.js";

const PROJECT_MARKERS = ["pyproject.toml", "setup.py", "package.json"];
const VERSION_NUMBER = /\d+(?:\.\d+)+/;
const MOST_DEPENDENCIES = 3;
/** A dependency is taken to have been at most this much older than the run. */
const YEARS_OF_A_PIN = 2;
const MOST_DATED_TRIES = 4;

export interface Suspect extends Pick<VersionRange, "hints" | "among" | "likely"> {
  history: History;
}

/** Looking at the user's recent commits installs nothing, so it is done without being asked. */
export type Scope = "all" | "recent commits";

const RECENT_COMMITS = 20;
const MOST_UNASKED_TRIES = 10;

function recentPartOf(history: History): History {
  const versions = history.versions.slice(Math.max(0, history.current - RECENT_COMMITS), history.current + 1);
  return { ...history, versions, current: versions.length - 1, mostTries: MOST_UNASKED_TRIES };
}

/** A run was made with the release of its day or an older one, or from the source that became the next one. */
async function ownOfItsTime(history: History, day?: string): Promise<Suspect> {
  const newest = day && (await history.newestOn?.(day));
  if (typeof newest !== "number") return { history };
  return { history, hints: [newest], among: [0, Math.min(newest + 1, history.versions.length - 1)] };
}

async function dependencyOfItsTime(history: History, day?: string): Promise<Suspect> {
  const newest = day && (await history.newestOn?.(day));
  if (!day || typeof newest !== "number") return { history };
  const oldest = await history.newestOn?.(`${Number(day.slice(0, 4)) - YEARS_OF_A_PIN}${day.slice(4, 8)}01`);
  // The environment seldom even imports under another major release.
  const majorOf = (index: number) => /==(\d+)/.exec(history.versions[index]?.label ?? "")?.[1];
  const sameMajor = history.versions.findIndex((_, index) => majorOf(index) === majorOf(newest));
  return { history: { ...history, mostTries: MOST_DATED_TRIES }, among: [Math.max(oldest ?? 0, sameMajor), newest] };
}

/** Whether only a float's last digits differ. Python 3.12 changed how sums round, so other Pythons are tried first. */
const isRounding = ({ left, right }: Hunk) => Math.abs(Number(left.text) / Number(right.text) - 1) < 1e-12;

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
  private get isUsers(): boolean {
    return (this.options.env ?? this.options.tools) !== undefined;
  }

  /** The histories to search, cheapest first. Each is listed only once the earlier ones have been searched in vain. */
  async *suspectsFor(leftover: Leftover): AsyncGenerator<Suspect> {
    const { spec, trace } = leftover.investigation;
    for (const history of settingHistories(this.lab.replayer.environments, trace)) yield { history };
    const ownHistory = () => this.once(spec, "the environment", () => this.ownHistory(spec));
    if (this.scope === "recent commits") {
      const own = this.isUsers && (await ownHistory());
      if (own) yield { history: recentPartOf(own) };
      return;
    }
    const versions =
      this.installed.get(spec) ?? this.lab.replayer.runner.describe(spec).then((runtime) => runtime.versions);
    this.installed.set(spec, versions);
    const { python, ...packages } = await versions;
    if (spec.origin && "distribution" in spec.origin) delete packages[spec.origin.distribution];
    const day = this.lab.dates.dayOf(trace);
    if (python) yield* this.namedInOutput(leftover, packages);
    // The user's own file runs on another Python as it is, whereas a benchmark must be installed again for each.
    const pythonsTurn = leftover.hunks.every(isRounding) ? "first" : spec.origin ? "last" : "before dependencies";
    if (python && pythonsTurn === "first") yield* this.pythons(spec);
    const own = await ownHistory();
    if (own) {
      const suspect = await ownOfItsTime(own, day);
      yield { ...suspect, hints: [...(await this.defaultRelease(leftover, own)), ...(suspect.hints ?? [])] };
    }
    if (!python) return;
    if (pythonsTurn === "before dependencies") yield* this.pythons(spec);
    const ran = (await this.ranIn(leftover)).filter((each) => Object.hasOwn(packages, each));
    for (const name of ran.slice(0, MOST_DEPENDENCIES)) {
      const history = await this.dependency(spec, name, packages);
      if (history) yield dependencyOfItsTime(history, day);
    }
    if (pythonsTurn === "last") yield* this.pythons(spec);
  }

  /** A change between two Pythons stays in the later ones, so the oldest and the newest show whether there is one. */
  private async *pythons(spec: EnvironmentSpec): AsyncGenerator<Suspect> {
    const history = await this.once(spec, "Python", () => pythonHistory(spec, this.options));
    if (history) yield { history, among: [0, history.versions.length - 1] };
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
        if (first >= 0) yield { history, among: [first, last], likely: [last + 1, first - 1] };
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
    return this.once(spec, name, () => dependencyHistory(name, packages[name] ?? "", spec));
  }

  private async ownHistory(spec: EnvironmentSpec): Promise<History | undefined> {
    const { origin } = spec;
    if (origin && "version" in origin) return releaseHistory(origin, spec, this.options);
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
