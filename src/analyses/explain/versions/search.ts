/** Looks for versions that restore the values which no other experiment explained. */

import pLimit from "p-limit";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { Trace } from "../../../core/trace/trace.js";
import { InputError } from "../../../support/errors.js";
import { groupBy } from "../../../support/group-by.js";
import { plural } from "../../../support/text.js";
import type { Leftover } from "../diagnosis.js";
import type { Cause } from "../findings.js";
import { BudgetSpent } from "../lab/investigation.js";
import type { Lab } from "../lab/lab.js";
import { kindOf } from "../similar-differences.js";
import { type Boundary, findBoundary, type Probe } from "./bisect.js";
import { Histories, type Scope, type Suspect } from "./histories.js";
import type { History, Version } from "./history.js";

function describeBoundary({ cause, versions, ofChanges }: History, { good, bad, restoring }: Boundary) {
  const label = (index: number) => versions[index]?.label ?? "";
  const [earlier, later] = [Math.min(good, bad), Math.max(good, bad)];
  const gap = later - earlier > 1 ? ` The ${later - earlier - 1} between them could not be run.` : "";
  return {
    cause,
    grade: "restores",
    where: ofChanges ? label(later) : `${label(earlier)} -> ${label(later)}`,
    fitted: label(good),
    detail: `The archived value comes back under ${label(good)}, and not under ${label(bad)}.${gap}`,
    remedy: versions[good]?.remedy ?? "",
    restoredBy: restoring.map(label),
  } satisfies Partial<Cause>;
}

function giveUp(cause: Cause, why: string): void {
  cause.detail += ` ${why}`;
  if (cause.cause !== "unexplained") return;
  cause.remedy =
    "Compare the two values with samerun show. The run may have had other settings, or code that was never published.";
}

/** Gives whether the difference needs no further search, because `search` explained it or its budget ran out. */
async function withinBudget({ cause, investigation }: Leftover, search: () => Promise<boolean>): Promise<boolean> {
  try {
    return await search();
  } catch (error) {
    if (!(error instanceof BudgetSpent)) throw error;
    cause.detail += ` The budget of ${investigation.lab.budget} experiments was spent on the search of versions.`;
    cause.remedy = "Raise --budget.";
    return true;
  }
}

/** Once this many similar differences have no version that restores them, the others of their kind are not searched. */
const FAILURES_OF_A_KIND = 2;

/** The versions on both sides of a change. `bad` is absent if it is the version that the audit ran. */
interface Finding {
  good: Version;
  bad?: Version;
  description: ReturnType<typeof describeBoundary>;
}

/** What the searches for one kind of difference have shown. */
interface Precedent {
  findings: Finding[];
  failures: number;
}

const withoutNumbers = (text: string) => text.replace(/\d+/g, "0").slice(0, 40);

export class VersionSearch {
  /** Why each version could not be run, by label. */
  readonly skipped = new Map<string, string>();
  readonly histories: Histories;
  private kindsLeft = 0;
  /** The labels on both sides of each change that was found. One release often changes several things. */
  private readonly boundaries = new Set<string>();
  private readonly precedents = new Map<string, Precedent>();
  private readonly specs = new Map<string, Promise<EnvironmentSpec | undefined>>();
  private readonly installing = pLimit(2);

  constructor(
    private readonly lab: Lab,
    private readonly scope: Scope,
  ) {
    this.histories = new Histories(lab, scope);
  }

  /** Rewrites the cause of each difference that a version restores. Similar differences first try what one found. */
  async explain(leftovers: Leftover[]): Promise<void> {
    // Unasked, only what has no cause yet is searched.
    const searched = leftovers.filter(({ cause }) => this.scope === "all" || cause.cause === "unexplained");
    const kinds = groupBy(searched, ({ investigation, difference, hunks }) =>
      kindOf(investigation, difference, hunks.slice(0, 1), withoutNumbers),
    );
    this.kindsLeft += kinds.size;
    const searches = [...kinds].map(async ([kind, similar]) => {
      const precedent = this.precedents.get(kind) ?? { findings: [], failures: 0 };
      this.precedents.set(kind, precedent);
      let waiting: Leftover[] = similar;
      for (let applied = 0; waiting[0]; ) {
        const finding = precedent.findings[applied];
        if (finding) {
          const done = await Promise.all(waiting.map((each) => withinBudget(each, () => this.confirm(each, finding))));
          waiting = waiting.filter((_, index) => !done[index]);
          applied++;
        } else {
          const next = waiting.shift() as Leftover;
          if (precedent.failures < FAILURES_OF_A_KIND)
            await withinBudget(next, () => this.searchInFull(next, precedent));
          else if (this.scope === "all")
            giveUp(next.cause, "No version that was tried restores the similar differences of other runs.");
        }
      }
      this.kindsLeft--;
    });
    await Promise.all(searches);
  }

  private async searchInFull(leftover: Leftover, precedent: Precedent): Promise<boolean> {
    for await (const suspect of this.histories.suspectsFor(leftover)) {
      const boundary = await this.search(leftover, suspect);
      if (!boundary) continue;
      const finding = await this.narrowed(leftover, suspect.history, boundary);
      for (const { label } of [finding.good, finding.bad ?? finding.good]) this.boundaries.add(label);
      precedent.findings.push(finding);
      Object.assign(leftover.cause, finding.description);
      return true;
    }
    precedent.failures++;
    if (this.scope === "all") giveUp(leftover.cause, "No version that was tried restores it.");
    return false;
  }

  /** Whether the change that explains a similar difference explains this one too. Both of its versions are run. */
  private async confirm(leftover: Leftover, { good, bad, description }: Finding): Promise<boolean> {
    if (!(await this.probe(leftover, good))?.restores) return false;
    if (bad && (await this.probe(leftover, bad))?.restores !== false) return false;
    const detail = `The archived value comes back under ${good.label}, and not under ${bad?.label ?? "the audit's version"}.`;
    Object.assign(leftover.cause, description, { detail, restoredBy: [good.label] });
    return true;
  }

  private search(leftover: Leftover, { history, likely = [], ...where }: Suspect): Promise<Boundary | undefined> {
    const { versions, current, mostTries } = history;
    const thorough = history.cause === "environment-version" && leftover.standsAlone && !where.among;
    const seen = leftover.difference.text;
    const found = versions.flatMap(({ label }, index) => (this.boundaries.has(label) ? [index] : []));
    const extent = { length: versions.length, current: { index: current, seen } };
    const range = { ...extent, ...where, likely: [...likely, ...found], mostTries, thorough };
    return findBoundary(range, (index) => this.probe(leftover, versions[index] as Version));
  }

  /** If a merge made the change, this searches the merged branch for the commit that did. */
  private async narrowed(leftover: Leftover, history: History, boundary: Boundary): Promise<Finding> {
    const [good, bad] = [history.versions[boundary.good] as Version, history.versions[boundary.bad]];
    const description = describeBoundary(history, boundary);
    const finding = { good, bad: boundary.bad === history.current ? undefined : bad, description };
    const versions = boundary.bad > boundary.good ? await bad?.branch?.().catch(() => undefined) : undefined;
    const tip = versions?.at(-1);
    if (!versions || !tip || (await this.probe(leftover, tip))?.restores !== false) return finding;
    const branch = { ...history, versions, current: versions.length - 1 };
    const inBranch = await this.search(leftover, { history: branch });
    if (!inBranch) return finding;
    const inner = await this.narrowed(leftover, branch, inBranch);
    const detail = `${inner.description.detail} That came in with the merge ${bad?.label}.`;
    const restoredBy = [...new Set([...description.restoredBy, ...inner.description.restoredBy])];
    return { good: inner.good, bad: inner.bad ?? tip, description: { ...inner.description, detail, restoredBy } };
  }

  private async probe({ investigation, difference, hunks }: Leftover, version: Version): ReturnType<Probe> {
    const spec = await this.specOf(version, investigation.spec, investigation.trace);
    if (!spec) return undefined;
    const { label, settings } = version;
    const experiment = await investigation.run({ ...difference.base.setup, version: label, settings }, spec);
    const { start, reason = "it did not start" } = experiment.evidence;
    if (!start && !this.skipped.has(version.label))
      this.skipped.set(version.label, reason.replace(/; mend that line$/, ""));
    const seen = difference.expectation.observe(experiment.evidence);
    if (seen === undefined) return undefined;
    const restores = difference.isRestoredBy(experiment, hunks) && investigation.keeps(difference, experiment);
    return { restores, seen };
  }

  /** Each version's spec is made once, since only attempts with the same spec object share hosts. */
  private specOf(version: Version, audited: EnvironmentSpec, trace: Trace): Promise<EnvironmentSpec | undefined> {
    const key = `${version.label} ${audited.name}`;
    const resolve = async () => {
      this.lab.signal?.throwIfAborted();
      const left = plural(this.kindsLeft, "kind of difference", "kinds of difference");
      if (this.scope === "all")
        this.lab.replayer.environments.options.progress?.(`Trying ${version.label} (${left} left)`);
      return version.resolve(trace).catch((error) => {
        if (!(error instanceof InputError)) throw error;
        return void this.skipped.set(version.label, error.message.split("\n")[0] ?? "");
      });
    };
    const spec = this.specs.get(key) ?? this.installing(resolve);
    this.specs.set(key, spec);
    return spec;
  }
}
