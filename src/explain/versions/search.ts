/** Looks for versions under which the differences that nothing else explained go away. */
import pLimit from "p-limit";
import type { EnvironmentSpec } from "../../environment/spec.js";
import { InputError } from "../../support/errors.js";
import type { Trace } from "../../trace/trace.js";
import type { Leftover } from "../diagnosis.js";
import type { Cause } from "../findings.js";
import { BudgetSpent } from "../lab/inquiry.js";
import type { Lab } from "../lab/lab.js";
import { type Boundary, findBoundary, type Probe } from "./bisect.js";
import { Histories, type Suspect } from "./histories.js";
import type { History, Version } from "./history.js";

/** If so many like differences have no version that restores them, the rest are not searched. */
const FAILURES_OF_A_KIND = 2;
const NONE_RESTORES = "No version that was tried restores it.";

/** What a search for one difference leaves to the like ones. */
interface Precedent {
  found?: Suspect;
  failures: number;
}

/** Differences are alike if the same tool or table has the same words in dispute, whatever the numbers. */
function kindOf({ inquiry: { spec, trace }, difference: { place }, spots: [spot] }: Leftover): string {
  const { action } = (place.site.check === "output" && trace.steps[place.after - 1]) || {};
  const words =
    place.opaque || !spot ? [] : [spot.left, spot.right].map(({ text }) => text.replace(/\d+/g, "0").slice(0, 40));
  return JSON.stringify([
    spec.name,
    place.site.check,
    action?.tool ?? place.site.path,
    words,
    place.graded && trace.family,
  ]);
}

function accountOf({ cause, versions, ofChanges }: History, { good, bad, farGood, restoring }: Boundary) {
  const label = (index: number) => versions[index]?.label ?? "";
  const [first, last] = [Math.min(good, farGood), Math.max(good, farGood)];
  const [earlier, later] = [Math.min(good, bad), Math.max(good, bad)];
  const tried = restoring.filter((index) => index >= first && index <= last).length;
  const untried = last - first + 1 - tried;
  const stretch =
    first === last
      ? label(good)
      : `${label(first)} to ${label(last)}${untried > 0 ? ` (${tried} of these ${tried + untried} were tried)` : ""}`;
  const gap = later - earlier > 1 ? ` The ${later - earlier - 1} between them could not be run.` : "";
  return {
    cause,
    grade: "restores",
    where: ofChanges ? label(later) : `${label(earlier)} -> ${label(later)}`,
    fitted: label(good),
    detail: `The archived value comes back under ${stretch}, and not under ${label(bad)}.${gap}`,
    remedy: versions[good]?.remedy ?? "",
    restoredBy: restoring.map(label),
  } satisfies Partial<Cause>;
}

export class VersionSearch {
  /** Why each version could not be run, by label. */
  readonly skipped = new Map<string, string>();
  readonly histories: Histories;
  private readonly precedents = new Map<string, Precedent>();
  private readonly specs = new Map<string, Promise<EnvironmentSpec | undefined>>();
  private readonly installing = pLimit(2);

  constructor(private readonly lab: Lab) {
    this.histories = new Histories(lab);
  }

  /** Rewrites the cause of each leftover that a version restores. Within a kind, one goes first and shows the way. */
  async explain(leftovers: Leftover[]): Promise<void> {
    const kinds = new Map<string, Leftover[]>();
    for (const leftover of leftovers) kinds.set(kindOf(leftover), [...(kinds.get(kindOf(leftover)) ?? []), leftover]);
    const searches = [...kinds].map(async ([kind, waiting]) => {
      const precedent = this.precedents.get(kind) ?? { failures: 0 };
      this.precedents.set(kind, precedent);
      while (!precedent.found && precedent.failures < FAILURES_OF_A_KIND && waiting[0]) {
        await this.explainOne(waiting.shift() as Leftover, precedent);
      }
      if (precedent.found) await Promise.all(waiting.map((leftover) => this.explainOne(leftover, { ...precedent })));
      else for (const { cause } of waiting) giveUp(cause, "No version that was tried restores others like it.");
    });
    await Promise.all(searches);
  }

  private async explainOne(leftover: Leftover, precedent: Precedent): Promise<void> {
    const { histories } = this;
    async function* suspects() {
      if (precedent.found) yield precedent.found;
      for await (const each of histories.suspectsFor(leftover))
        if (each.history !== precedent.found?.history) yield each;
    }
    try {
      for await (const { history, hints } of suspects()) {
        const boundary = await this.search(leftover, history, hints);
        if (!boundary) continue;
        const { good, bad, farGood, farBad = farGood } = boundary;
        precedent.found = { history, hints: [good, bad, farGood, farBad] };
        Object.assign(leftover.cause, await this.narrowed(leftover, history, boundary));
        return;
      }
      precedent.failures++;
      giveUp(leftover.cause, NONE_RESTORES);
    } catch (error) {
      if (!(error instanceof BudgetSpent)) throw error;
      leftover.cause.detail += ` The budget of ${leftover.inquiry.budget} experiments was spent on the search of versions.`;
      leftover.cause.remedy = "Raise --budget.";
    }
  }

  private search(leftover: Leftover, history: History, hints?: number[]): Promise<Boundary | undefined> {
    const { versions, current, mostTries } = history;
    const thorough = history.cause === "environment-version" && leftover.standsAlone;
    const line = {
      length: versions.length,
      current: { index: current, seen: leftover.difference.text },
      hints,
      mostTries,
      thorough,
    };
    return findBoundary(line, (index) => this.probe(leftover, versions[index] as Version));
  }

  /** If a merge made the change, the commit on its branch that did. */
  private async narrowed(
    leftover: Leftover,
    history: History,
    boundary: Boundary,
  ): Promise<ReturnType<typeof accountOf>> {
    const account = accountOf(history, boundary);
    const versions =
      boundary.bad > boundary.good
        ? await history.versions[boundary.bad]?.branch?.().catch(() => undefined)
        : undefined;
    const tip = versions?.at(-1);
    if (!versions || !tip || (await this.probe(leftover, tip))?.restores !== false) return account;
    const branch = { ...history, versions, current: versions.length - 1 };
    const inBranch = await this.search(leftover, branch);
    if (!inBranch) return account;
    const { where } = await this.narrowed(leftover, branch, inBranch);
    return { ...account, where, detail: `${account.detail} That merged a branch, on which ${where} made the change.` };
  }

  private async probe({ inquiry, difference, spots }: Leftover, version: Version): ReturnType<Probe> {
    const spec = await this.specOf(version, inquiry.spec, inquiry.trace);
    if (!spec) return undefined;
    const trial = await inquiry.run({ ...difference.base.setup, version: version.label }, spec);
    const { start, reason = "it did not start" } = trial.evidence;
    if (!start && !this.skipped.has(version.label)) this.skipped.set(version.label, reason);
    const seen = difference.place.observe(trial.evidence);
    if (seen === undefined) return undefined;
    return { restores: difference.mendedBy(trial, spots) && inquiry.keeps(difference, trial), seen };
  }

  /** Hosts are shared by those who have the same spec, so each is made once. */
  private specOf(version: Version, audited: EnvironmentSpec, trace: Trace): Promise<EnvironmentSpec | undefined> {
    const key = `${version.label} ${audited.name}`;
    const resolve = async () => {
      this.lab.signal?.throwIfAborted();
      this.lab.tools.environments.options.progress?.(`Trying ${version.label}`);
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

function giveUp(cause: Cause, why: string): void {
  cause.detail += ` ${why}`;
  if (cause.cause !== "unexplained") return;
  cause.remedy =
    "Compare the two values with samerun show. The run may have had other settings, or code that was never published.";
}
