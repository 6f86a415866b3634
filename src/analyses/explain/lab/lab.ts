import type { Replayer } from "../../../audit/prepare.js";
import type { EnvironmentSpec } from "../../../core/environment/spec.js";
import type { StoredAudit } from "../../../core/store/stored-audit.js";
import type { Trace } from "../../../core/trace/trace.js";
import { SteadyKinds } from "./kinds.js";
import { Neighbours } from "./neighbours.js";
import { type Depth, type Experiment, perform } from "./perform.js";
import type { Setup, Trial } from "./setup.js";

export const EXPERIMENT = "experiment";

interface Waiting {
  rank: number;
  start(): Promise<void>;
}

/**
 * Runs the experiments of all cases, and keeps each as evidence. Another hash seed, time zone or version takes another
 * host, and so an import. Experiments therefore wait for their host's turn, and each host starts about once.
 */
export class Lab {
  experiments = 0;
  readonly neighbours = new Neighbours(this);
  readonly kinds = new SteadyKinds();
  private readonly ranks = new Map<string, number>();
  private readonly waiting: Waiting[] = [];
  private running = 0;

  constructor(
    readonly audit: StoredAudit,
    readonly replayer: Replayer,
    readonly signal?: AbortSignal,
  ) {}

  async run(spec: EnvironmentSpec, trace: Trace, setup: Setup, depth: Depth): Promise<Trial> {
    const trial = await this.inTurn({ spec, setup }, () => {
      const earlier = this.traces(setup.after ?? []);
      return perform(this.replayer.runner, { spec, trace, setup, depth, earlier });
    });
    this.keep(trace.id, trial);
    return trial;
  }

  keep(id: string, experiment: object): void {
    this.experiments++;
    this.audit.addFinding(EXPERIMENT, id, { id, ...experiment });
  }

  traces(ids: string[]): Trace[] {
    return ids.flatMap((id) => this.audit.case(id)?.trace ?? []);
  }

  /** Runs `work` when its host's turn has come. Hosts take turns in the order in which they were first wanted. */
  async inTurn<Result>({ spec, setup }: Pick<Experiment, "spec" | "setup">, work: () => Promise<Result>) {
    const host = JSON.stringify([spec.name, setup.version, setup.conditions.hashSeed, setup.conditions.timezone]);
    const rank = this.ranks.get(host) ?? this.ranks.size;
    this.ranks.set(host, rank);
    const result = await new Promise<Result>((resolve, reject) => {
      const start = () =>
        this.signal?.aborted ? Promise.resolve(reject(this.signal.reason)) : work().then(resolve, reject);
      this.waiting.splice(this.waiting.findLastIndex((other) => other.rank <= rank) + 1, 0, { rank, start });
      this.advance();
    });
    // What we cut short ourselves is no observation.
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
