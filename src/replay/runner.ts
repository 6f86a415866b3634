import pLimit, { type LimitFunction } from "p-limit";
import { CONTROLS, conditionsFor } from "../core/control.js";
import type { Evidence } from "../core/environment/evidence.js";
import { Censored, type Session } from "../core/environment/session.js";
import type { EnvironmentSpec, Limits, Runtime } from "../core/environment/spec.js";
import { NoSandboxError } from "../support/errors.js";
import { emptyEvidence, type Instance, type Part, runScript, type Script } from "./attempt.js";
import { type Host, HostPool, type HostRequest } from "./host.js";
import { HostSession } from "./host-session.js";
import { type HttpRequests, withTraffic } from "./http/session.js";
import { defaultJobs, limitsFor } from "./limits.js";
import { findBubblewrap, type Isolation } from "./sandbox.js";
import { removeAbandonedScratch } from "./scratch.js";
import { withUndeclaredState } from "./working-folder/undeclared-state.js";
import { watchingDatabases } from "./wrap-session.js";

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
export interface AttemptRequest extends HostRequest, Pick<HttpRequests, "onRecorded"> {
  /** In place of the runner's. */
  limits?: Partial<Limits>;
  /** Snapshots also show the working folder's files, and the SQLite databases that are not declared. */
  watchFolder?: boolean;
}

export type SessionRequest = AttemptRequest & Pick<Script, "task" | "settings" | "answers">;

interface Attempt {
  script: Script;
  evidence: Evidence;
}

/** Runs attempts in isolation and under the watchdog. It observes, and judges nothing. */
export class Runner {
  readonly jobs: number;
  readonly runtimes = new Map<string, Runtime>();
  /** How this runner departs from full isolation. */
  readonly deviations: string[];
  /** Why there is no sandbox, unless the user turned it off. */
  private readonly sandboxFault?: { problem: string; remedy: string };
  private readonly pool: HostPool;
  private readonly limit: LimitFunction;

  constructor(private readonly options: RunnerOptions = {}) {
    const { allowNetwork = false, passEnv = [], fresh = false } = options;
    const sandbox = options.sandbox === false ? { problem: "--no-sandbox" } : findBubblewrap();
    const isolation: Isolation = { allowNetwork, passEnv, bubblewrap: "path" in sandbox ? sandbox.path : undefined };
    this.sandboxFault = "remedy" in sandbox ? sandbox : undefined;
    this.deviations = [
      ...("problem" in sandbox ? [`no sandbox: ${sandbox.problem}`] : []),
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
    if (spec.confined) this.permitCommands(spec);
    if (!spec.needsSandbox || !this.sandboxFault) return;
    const { problem, remedy } = this.sandboxFault;
    throw new NoSandboxError(
      `${spec.name} needs a sandbox, but ${problem}. Replaying repeats side effects: every archived ` +
        `call runs again, with your files and your network. ${remedy}, or accept that with --no-sandbox.`,
    );
  }

  /** Runs `work` when one of the jobs is free. Attempts do so themselves; `session` and `restore` do not. */
  schedule<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.limit(work);
  }

  /** Constructs an instance for the caller to drive. Rejects with Censored if the environment does not load. */
  async session(request: SessionRequest): Promise<Session> {
    return (await this.open(request)).session;
  }

  /** Runs a script's steps, and leaves the session open for further ones. End the session. May throw Censored. */
  async restore(request: AttemptRequest, script: Script): Promise<{ session: Session; evidence: Evidence }> {
    const opened = await this.open({
      ...request,
      task: script.task,
      settings: script.settings,
      answers: script.answers,
    });
    const instance = { ...opened, session: script.wrap?.(opened.session) ?? opened.session };
    const evidence = emptyEvidence(request.conditions);
    try {
      await runScript(instance, { ...script, grade: undefined }, evidence, "steps");
      return { session: instance.session, evidence };
    } catch (error) {
      await instance.session.end();
      throw error;
    }
  }

  /** Runs one script under one set of conditions. However it goes, the evidence says so. */
  async attempt(request: AttemptRequest, script: Script): Promise<Evidence> {
    return (await this.attemptsInOneProcess(request, [script]))[0] as Evidence;
  }

  /**
   * Runs scripts one after another in a single process, as a harness does that isolates nothing, and gives the evidence
   * of each. Whatever ends one of them early also ends those after it.
   */
  attemptsInOneProcess(request: AttemptRequest, scripts: Script[]): Promise<Evidence[]> {
    return this.schedule(async () => {
      const began = performance.now();
      const attempts = scripts.map((script) => ({
        script,
        evidence: { ...emptyEvidence(request.conditions), deviations: [...this.deviations] },
      }));
      const sessions = [await this.runInOneSession(request, attempts, "steps")];
      // A separate oracle runs the task's calls itself, so it gets an instance in which no step has run.
      for (const attempt of request.spec.separateOracle ? attempts : []) {
        const isDue = attempt.script.grade && attempt.evidence.ending === "complete";
        if (isDue) sessions.push(await this.runInOneSession(request, [attempt], "separate oracle"));
      }
      const seconds = Math.round(performance.now() - began) / 1000;
      // A host watches the generators only from the latest constructor on.
      const generatorsUntouched = scripts.length === 1 && sessions.every((each) => each?.generatorsUntouched);
      return attempts.map(({ evidence }) => ({
        ...evidence,
        ...(generatorsUntouched && { generatorsUntouched }),
        seconds,
      }));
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

  private permitCommands({ http }: EnvironmentSpec): void {
    const rule = "Archived shell commands are untrusted, and run only in the sandbox, with no network";
    const { sandbox, allowNetwork } = this.options;
    const flag = sandbox === false ? "--no-sandbox" : allowNetwork ? "--allow-network" : http && "--http";
    if (flag) throw new NoSandboxError(`${rule}. Leave out ${flag}.`);
    const fault = this.sandboxFault;
    if (fault) throw new NoSandboxError(`${rule}, but ${fault.problem}. ${fault.remedy}.`);
  }

  private async host({ spec, conditions, repetition }: HostRequest, limits: Limits): Promise<Host> {
    this.permit(spec);
    const host = await this.pool.acquire({ spec, conditions, repetition }, limits);
    host.runtime = this.runtimes.get(host.runtime.hash) ?? host.runtime;
    this.runtimes.set(host.runtime.hash, host.runtime);
    return host;
  }

  /** Every session starts here, so a wrapper that is added here serves audits, experiments, probes and recordings. */
  private async open(request: SessionRequest): Promise<Instance & { direct: HostSession }> {
    if (request.answers && !request.spec.http) {
      throw new Censored({ ending: "infrastructure", reason: "this worker needs the audit's --http too", setup: true });
    }
    const limits = limitsFor(request.spec, request.limits ?? this.options.limits);
    const host = await this.host(request, limits);
    const direct = new HostSession(host, limits, request, (spent) => this.pool.release(spent));
    const declared = watchingDatabases(direct);
    const local = request.watchFolder ? withUndeclaredState(declared, host) : declared;
    const session = host.traffic ? withTraffic(local, host.traffic, request) : local;
    return { spec: request.spec, session, started: session.started, blameSandbox: (text) => host.blame(text), direct };
  }

  /** Gives the session, ended, unless it was cut short. */
  private async runInOneSession(request: AttemptRequest, attempts: Attempt[], part: Part) {
    const { spec, conditions } = request;
    let opened: Awaited<ReturnType<Runner["open"]>> | undefined;
    let finished = 0;
    try {
      for (const { script, evidence } of attempts) {
        const start = { task: script.task, settings: script.settings, answers: script.answers, conditions };
        const reopened = opened?.session.reopen(start);
        opened ??= await this.open({ ...request, ...start });
        const { started, direct } = opened;
        const session = script.wrap?.(opened.session) ?? opened.session;
        evidence.runtime = { name: spec.name, hash: direct.host.runtime.hash };
        // Sending the end along with the last requests saves a round trip.
        const onceSent = finished === attempts.length - 1 ? () => void session.end() : undefined;
        await runScript({ ...opened, session, started: reopened ?? started }, script, evidence, part, onceSent);
        finished++;
      }
    } catch (error) {
      if (!(error instanceof Censored)) throw error;
      const { ending, reason, setup } = error.censor;
      const censor = { ending, reason, ...(setup && { setup }) };
      for (const { evidence } of attempts.slice(finished)) Object.assign(evidence, censor);
      return undefined;
    } finally {
      await opened?.session.end();
    }
    const failure = opened?.direct.censor;
    if (failure) attempts.at(-1)?.evidence.deviations.push(`closing failed: ${failure.reason}`);
    return opened?.direct;
  }
}
