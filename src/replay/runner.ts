import pLimit, { type LimitFunction } from "p-limit";
import { CONTROLS, conditionsFor } from "../core/control.js";
import type { Evidence } from "../core/environment/evidence.js";
import type { Censor, Conditions } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import type { EnvironmentSpec, Limits, Runtime } from "../core/environment/spec.js";
import type { JsonText } from "../core/trace/json.js";
import type { Settings, Trace } from "../core/trace/trace.js";
import { NoSandboxError } from "../support/errors.js";
import type { Host, HostRequest } from "./host.js";
import { HostPool } from "./host-pool.js";
import { HostSession } from "./host-session.js";
import { defaultJobs, limitsFor } from "./limits.js";
import { oracleTasks, type ReplayOptions, runTasks, stepTasks, type Task } from "./replay-trace.js";
import { findBubblewrap, type Isolation } from "./sandbox.js";
import { removeAbandonedScratch } from "./scratch.js";
import { watchingDatabases } from "./watched-databases.js";

const IDLE_HOSTS_PER_JOB = 10;

export interface RunnerOptions {
  /** Attempts at once. One a core by default, and 1 with `allowNetwork`, since a server is then shared. */
  jobs?: number;
  limits?: Partial<Limits>;
  /** false runs without one, even environments that need one. */
  sandbox?: boolean;
  allowNetwork?: boolean;
  passEnv?: string[];
  /** A new process for every attempt. */
  fresh?: boolean;
}

/** Hosts are reused for the same `spec` object, so resolve an environment once. */
export interface SessionRequest extends HostRequest {
  task: JsonText;
  settings: Settings;
  limits?: Partial<Limits>;
}

export interface AttemptRequest extends HostRequest, Omit<ReplayOptions, "blame"> {
  trace: Trace;
  /** Leaves out the decoder and the oracle, as `upTo` does too. */
  skipOracle?: boolean;
  /** In place of the runner's. */
  limits?: Partial<Limits>;
}

/** Whatever makes attempts: this machine, or workers behind a queue. */
export interface Attempts {
  /** How many are worth having under way. */
  readonly jobs: number;
  /** What ran, by hash. */
  readonly runtimes: ReadonlyMap<string, Runtime>;
  attempt(request: AttemptRequest): Promise<Evidence>;
  close(): Promise<void>;
}

export function emptyEvidence(conditions: Conditions): Evidence {
  return { conditions, ending: "complete", steps: [], snapshots: [], deviations: [], seconds: 0 };
}

/** The evidence of an attempt that ended before it observed anything. */
export function unmadeAttempt(conditions: Conditions, censor: Censor): Evidence {
  return { ...emptyEvidence(conditions), ...censor };
}

/** Runs attempts in isolation and under the watchdog. It observes, and judges nothing. */
export class Runner implements Attempts {
  readonly jobs: number;
  readonly runtimes = new Map<string, Runtime>();
  /** How this runner departs from full isolation. */
  readonly deviations: string[];
  private readonly sandboxProblem?: string;
  private readonly pool: HostPool;
  private readonly limit: LimitFunction;

  constructor(private readonly options: RunnerOptions = {}) {
    const { allowNetwork = false, passEnv = [], fresh = false } = options;
    const sandbox = options.sandbox === false ? { problem: "--no-sandbox" } : findBubblewrap();
    const isolation: Isolation = { allowNetwork, passEnv, bubblewrap: "path" in sandbox ? sandbox.path : undefined };
    this.sandboxProblem = "problem" in sandbox ? sandbox.problem : undefined;
    this.deviations = [
      ...(this.sandboxProblem ? [`no sandbox: ${this.sandboxProblem}`] : []),
      ...(allowNetwork ? ["network allowed"] : []),
      ...passEnv.map((name) => `variable ${name} passed in`),
    ];
    this.jobs = options.jobs ?? (allowNetwork ? 1 : defaultJobs());
    this.limit = pLimit(this.jobs);
    this.pool = new HostPool(isolation, { fresh, mostIdle: this.jobs * IDLE_HOSTS_PER_JOB });
    removeAbandonedScratch();
  }

  /** Throws a NoSandboxError unless `spec` may run here. */
  permit(spec: EnvironmentSpec): void {
    if (!spec.needsSandbox || !this.sandboxProblem || this.options.sandbox === false) return;
    throw new NoSandboxError(
      `${spec.name} needs a sandbox, but ${this.sandboxProblem}. Replaying repeats side effects: every archived ` +
        "call runs again, with your files and your network. Install bubblewrap, or accept that with --no-sandbox.",
    );
  }

  /** Runs `work` when one of the jobs is free. `attempt` does so itself; `session` does not. */
  schedule<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.limit(work);
  }

  /** Constructs an instance. Rejects with Censored if the environment does not load. */
  async session(request: SessionRequest): Promise<Session> {
    return watchingDatabases(await this.open(request));
  }

  /** One trace under one set of conditions. However it goes, the evidence says so. */
  attempt(request: AttemptRequest): Promise<Evidence> {
    return this.schedule(async () => {
      const started = performance.now();
      const evidence = { ...emptyEvidence(request.conditions), deviations: [...this.deviations] };
      try {
        await this.replay(request, evidence);
      } catch (error) {
        if (!(error instanceof Censored)) throw error;
        const { ending, reason, setup } = error.censor;
        Object.assign(evidence, { ending, reason }, setup ? { setup } : {});
      }
      if (evidence.oracleChanged?.length) {
        evidence.deviations.push(`the oracle changed ${evidence.oracleChanged.join(" and ")}, after the snapshot`);
      }
      evidence.seconds = Math.round(performance.now() - started) / 1000;
      return evidence;
    });
  }

  /** Loads an environment, without constructing it, to see what it is. Rejects with Censored if it does not load. */
  async describe(spec: EnvironmentSpec): Promise<Runtime> {
    const request = { spec, conditions: conditionsFor(CONTROLS.N, {}, 1), repetition: 1 };
    const host = await this.host(request, limitsFor(spec, this.options.limits));
    await this.pool.release(host);
    return host.runtime;
  }

  close(): Promise<void> {
    return this.pool.close();
  }

  private async host({ spec, conditions, repetition }: HostRequest, limits: Limits): Promise<Host> {
    this.permit(spec);
    const host = await this.pool.acquire({ spec, conditions, repetition }, limits);
    host.runtime = this.runtimes.get(host.runtime.hash) ?? host.runtime;
    this.runtimes.set(host.runtime.hash, host.runtime);
    return host;
  }

  private async open(request: SessionRequest): Promise<HostSession> {
    const limits = limitsFor(request.spec, request.limits ?? this.options.limits);
    return new HostSession(await this.host(request, limits), limits, request, (spent) => this.pool.release(spent));
  }

  private async replay(request: AttemptRequest, evidence: Evidence): Promise<void> {
    const { trace, spec } = request;
    const graded = !request.skipOracle && request.upTo === undefined;
    const subject = spec.stateInMemory ? "spent" : "copy";
    await this.inSession(request, evidence, (session, host) => [
      ...stepTasks(session, trace, evidence, { ...request, blame: (text) => host.blame(text) }),
      ...(graded && !spec.separateOracle ? oracleTasks(session, trace, evidence, subject) : []),
    ]);
    if (!graded || !spec.separateOracle) return;
    await this.inSession(request, evidence, (session) => oracleTasks(session, trace, evidence, "apart"));
  }

  private async inSession(
    request: AttemptRequest,
    evidence: Evidence,
    tasksFor: (session: Session, host: Host) => Task[],
  ): Promise<void> {
    const direct = await this.open({ ...request, task: request.trace.task, settings: request.trace.settings });
    const session = watchingDatabases(direct);
    evidence.runtime = { name: request.spec.name, hash: direct.host.runtime.hash };
    try {
      await runTasks(tasksFor(session, direct.host), {
        oneByOne: request.stopEarly,
        onceSent: () => void session.end(),
      });
    } finally {
      await session.end();
    }
    if (direct.censor) evidence.deviations.push(`closing failed: ${direct.censor.reason}`);
  }
}
