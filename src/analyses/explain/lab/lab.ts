import { existsSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Replayer } from "../../../audit/prepare.js";
import type { Evidence } from "../../../core/environment/evidence.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { StoredAudit } from "../../../core/store/stored-audit.js";
import type { Trace } from "../../../core/trace/trace.js";
import { groupBy } from "../../../support/group-by.js";
import { sha256 } from "../../../support/hash.js";
import { packagePath } from "../../../support/package.js";
import { isInside } from "../../../support/paths.js";
import { Dates } from "./dates.js";
import {
  type Depth,
  type Experiment,
  type ExperimentRequest,
  requestFor,
  runExperiment,
  type Setup,
  scriptTo,
} from "./experiment.js";
import type { Notebook } from "./notebook.js";

interface Waiting {
  rank: number;
  start(): Promise<void>;
}

/**
 * Runs the experiments of all cases, and keeps each as evidence. Each hash seed, time zone and version needs a host of
 * its own, which is slow to start. So experiments are queued by host, and each host starts about once.
 */
export class Lab {
  experiments = 0;
  readonly neighbours = new Neighbours(this);
  readonly dates = new Dates();
  private readonly ranks = new Map<string, number>();
  private readonly waiting: Waiting[] = [];
  private readonly localised = new Map<string, EnvironmentSpec>();
  private readonly sources = new Map<string, string>();
  private running = 0;

  constructor(
    readonly audit: StoredAudit,
    readonly replayer: Replayer,
    readonly notebook: Notebook,
    /** The most experiments on one case under one control. */
    readonly budget: number,
    readonly signal?: AbortSignal,
  ) {}

  async run(spec: EnvironmentSpec, trace: Trace, setup: Setup, depth: Depth): Promise<Experiment> {
    const experiment = await this.inTurn({ spec, setup }, () => {
      const earlier = this.traces(setup.after ?? []);
      return runExperiment(this.replayer.runner, { spec: this.inLocale(spec, setup), trace, setup, depth, earlier });
    });
    this.keep(trace.id, { ...experiment, depth });
    return experiment;
  }

  /** The text of the user's own files that a runtime ran. Installed packages are not among them. */
  sourceOf(hash = ""): string {
    const paths = () => Object.keys(this.audit.runtimes().find((runtime) => runtime.hash === hash)?.sources ?? {});
    const isCode = (path: string) =>
      /\.(py|[cm]?[jt]s)$/.test(path) &&
      !isInside(path, packagePath("src")) &&
      !isInside(path, packagePath("dist")) &&
      existsSync(path);
    const text =
      this.sources.get(hash) ??
      paths()
        .filter(isCode)
        .map((path) => readFileSync(path, "utf8"))
        .join("\n");
    this.sources.set(hash, text);
    return text;
  }

  /** Each is made once, since only attempts with the same spec object share hosts. */
  private inLocale(spec: EnvironmentSpec, { locale, version }: Setup): EnvironmentSpec {
    if (locale === undefined) return spec;
    const key = JSON.stringify([spec.name, version, locale]);
    const localised = this.localised.get(key) ?? { ...spec, variables: { ...spec.variables, LC_ALL: locale } };
    this.localised.set(key, localised);
    return localised;
  }

  keep(id: string, experiment: object, attempts = 1): void {
    this.experiments += attempts;
    this.notebook.keep(id, experiment);
  }

  traces(ids: string[]): Trace[] {
    return ids.flatMap((id) => this.audit.case(id)?.trace ?? []);
  }

  /** Runs `work` when its host's turn has come. Hosts take turns in the order in which they were first wanted. */
  async inTurn<Result>({ spec, setup }: { spec: EnvironmentSpec; setup: Setup }, work: () => Promise<Result>) {
    const host = JSON.stringify([
      spec.name,
      setup.version,
      setup.locale,
      setup.conditions.hashSeed,
      setup.conditions.timezone,
    ]);
    const rank = this.ranks.get(host) ?? this.ranks.size;
    this.ranks.set(host, rank);
    const result = await new Promise<Result>((resolve, reject) => {
      const start = () =>
        this.signal?.aborted ? Promise.resolve(reject(this.signal.reason)) : work().then(resolve, reject);
      this.waiting.splice(this.waiting.findLastIndex((other) => other.rank <= rank) + 1, 0, { rank, start });
      this.advance();
    });
    // An experiment that was interrupted must not be taken for an observation.
    this.signal?.throwIfAborted();
    return result;
  }

  /** Waits a moment, so that a case which has just had a result can ask for its next experiment first. */
  private advance(): void {
    setImmediate(() => {
      for (const next of this.waiting.splice(0, this.replayer.runner.jobs - this.running)) {
        this.running++;
        void next.start().then(() => {
          this.running--;
          this.advance();
        });
      }
    });
  }
}

/** An archive file is cut into blocks of this many cases, which limits how many run before any one case. */
const BLOCK = 50;
/** A block this short is run twice over, so that each case follows every other. */
const SHORT_BLOCK = 25;

type CaseUnderTest = Pick<ExperimentRequest, "trace" | "spec" | "depth">;

const digestOf = ({ steps, snapshots }: Evidence) =>
  sha256(JSON.stringify([steps.map((step) => step?.output), snapshots.map(({ tables }) => tables)]));

/** The cases that a harness is likely to have run in one process with a case. */
class Neighbours {
  private blocks?: Map<string, string[]>;
  private readonly passes = new Map<string, Promise<{ id: string; digest: string }[]>>();

  constructor(private readonly lab: Lab) {}

  /** The ids of a case's block, in the archive's order: from its file, or if it is alone there, from its folder. */
  blockOf(id: string): string[] {
    this.blocks ??= this.listBlocks();
    return this.blocks.get(id) ?? [id];
  }

  /**
   * The cases that change this one's behaviour by running before it, if any do. One pass through a block answers
   * that for all of its cases, whereas an experiment for each case would take quadratic time.
   */
  async interfering(subject: CaseUnderTest, alone: Experiment): Promise<string[] | undefined> {
    const { id } = subject.trace;
    const block = this.blockOf(id);
    if (block.length < 2) return undefined;
    const key = JSON.stringify([block[0], subject.depth === "outputs", alone.setup.conditions]);
    const pass =
      this.passes.get(key) ?? this.runPass(subject, alone, block.length > SHORT_BLOCK ? block : [...block, ...block]);
    this.passes.set(key, pass);
    const ran = await pass;
    const digest = digestOf(alone.evidence);
    const at = ran.findLastIndex((each) => each.id === id && each.digest !== digest);
    return at > 0 ? ran.slice(0, at).map((each) => each.id) : undefined;
  }

  private async runPass({ spec, depth }: CaseUnderTest, { setup }: Experiment, ids: string[]) {
    const { lab } = this;
    const traces = lab.traces(ids);
    const scripts = traces.map((trace) => ({ ...scriptTo(depth, trace), grade: undefined }));
    const attempts = await lab.inTurn({ spec, setup }, () =>
      lab.replayer.runner.attemptsInOneProcess(requestFor(spec, setup), scripts),
    );
    const ran = attempts
      .filter(({ ending }) => ending === "complete")
      .map((evidence, index) => ({ id: (traces[index] as Trace).id, digest: digestOf(evidence) }));
    lab.keep(ids[0] ?? "", { setup, inOneProcess: ran });
    return ran;
  }

  private listBlocks(): Map<string, string[]> {
    const traces = Array.from(this.lab.audit.traces(), ({ id, source, environment }) => ({ id, source, environment }));
    const byFile = groupBy(traces, ({ source }) => source);
    const groups = groupBy(traces, ({ source, environment }) => {
      return `${environment} ${byFile.get(source)?.length === 1 ? dirname(source) : source}`;
    });
    const blocks = new Map<string, string[]>();
    for (const group of groups.values()) {
      for (let start = 0; start < group.length; start += BLOCK) {
        const block = group.slice(start, start + BLOCK).map(({ id }) => id);
        for (const id of block) blocks.set(id, block);
      }
    }
    return blocks;
  }
}
