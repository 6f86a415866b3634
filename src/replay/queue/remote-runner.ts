/** The audit's side of the queue. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Evidence } from "../../core/environment/evidence.js";
import { Censored } from "../../core/environment/session.js";
import type { EnvironmentSpec } from "../../core/environment/spec.js";
import { InputError } from "../../support/errors.js";
import { packageVersion } from "../../support/package.js";
import { withoutPassword } from "../../support/text.js";
import { unmadeAttempt } from "../attempt.js";
import { limitsFor } from "../limits.js";
import type { Attempts, ReplayRequest } from "../replay-trace.js";
import {
  connect,
  heartbeatKey,
  isEvidence,
  type LocalMachine,
  OFFERS,
  type Offer,
  PREFIX,
  QUEUE_VERSION,
  queueError,
  queueName,
  refusalsKey,
  type Work,
} from "./redis.js";

const COLLECT_MS = 50;
const CHECK_MS = 2000;
/** Results that no audit collects, because it was killed, are dropped after this many seconds. */
const KEEP = { age: 3600 };

type Delivery = { result: unknown } | { failure: string };

const INTERRUPTED: Delivery = { failure: "the audit was interrupted" };

export interface DispatchOptions {
  address: string;
  /** Seconds to wait while there is work and no worker. */
  workerWait: number;
  progress?: (message: string) => void;
}

/** Sends one runtime's work through its queue, and hands each result back once, however often it is delivered. */
class Dispatch {
  private readonly queue: Queue<Work>;
  private readonly waiting = new Map<string, { deliver(delivery: Delivery): void; fail(error: unknown): void }>();
  private readonly collecting: Promise<void>;
  private failure?: { error: unknown };
  private closed = false;
  private lastCheck = 0;
  private secondsAlone = 0;

  constructor(
    private readonly redis: Redis,
    private readonly runtimeHash: string,
    private readonly offer: Offer,
    private readonly options: DispatchOptions,
  ) {
    this.queue = new Queue<Work>(queueName(runtimeHash), {
      connection: redis,
      prefix: PREFIX,
      streams: { events: { maxLen: 10 } },
    });
    this.queue.on("error", () => {});
    redis.once("end", () => this.fail(new Error("the connection was lost, as when it restarts or hangs")));
    this.collecting = this.collect().catch((error) => this.fail(error));
  }

  send(work: Work): Promise<Delivery> {
    // An attempt that was waiting for its turn may come after Ctrl-C.
    if (this.closed) return Promise.resolve(INTERRUPTED);
    if (this.failure) return Promise.reject(this.failure.error);
    const jobId = randomUUID();
    return new Promise((deliver, fail) => {
      this.waiting.set(jobId, { deliver, fail });
      this.queue
        .add("attempt", work, { jobId, removeOnComplete: KEEP, removeOnFail: KEEP })
        .catch((error) => this.fail(error));
    });
  }

  /** Takes back the work that has not been started. */
  async close(): Promise<void> {
    this.closed = true;
    const unfinished = [...this.waiting];
    this.waiting.clear();
    for (const [, { deliver }] of unfinished) deliver(INTERRUPTED);
    if (this.redis.status !== "ready") return;
    await this.collecting;
    await Promise.allSettled([
      ...unfinished.map(([id]) => this.queue.remove(id)),
      this.redis.hdel(OFFERS, this.runtimeHash),
    ]);
    await this.queue.close();
  }

  private fail(cause: unknown): void {
    this.failure ??= { error: cause instanceof InputError ? cause : queueError(this.options.address, cause) };
    for (const { fail } of this.waiting.values()) fail(this.failure.error);
  }

  private async collect(): Promise<void> {
    await this.redis.del(refusalsKey(this.runtimeHash));
    while (!this.closed && !this.failure) {
      if (performance.now() - this.lastCheck > CHECK_MS || this.lastCheck === 0) await this.check();
      // Polling cannot miss a result, whereas BullMQ's events can.
      const finished = await this.queue.getRanges(["completed", "failed"], 0, -1);
      await Promise.all(finished.map((id) => this.take(id)));
      await sleep(COLLECT_MS);
    }
  }

  private async take(id: string): Promise<void> {
    const job = this.waiting.has(id) ? await this.queue.getJob(id) : undefined;
    if (!job) return;
    this.waiting.get(id)?.deliver(job.returnvalue ? { result: job.returnvalue } : { failure: job.failedReason });
    this.waiting.delete(id);
    await this.queue.remove(id);
  }

  private async check(): Promise<void> {
    this.lastCheck = performance.now();
    // The offer is renewed each time, since another audit on the same runtime withdraws it when that ends.
    await this.redis.hset(OFFERS, this.runtimeHash, JSON.stringify(this.offer));
    const [oldest] = this.waiting.keys();
    if (oldest !== undefined && !(await this.queue.getJob(oldest))) throw new Error("work has vanished from it");
    if (oldest === undefined || (await this.redis.exists(heartbeatKey(this.runtimeHash)))) {
      this.secondsAlone = 0;
      return;
    }
    const { address, workerWait, progress } = this.options;
    const missing = `no worker at ${withoutPassword(address)} serves ${this.offer.name}`;
    this.secondsAlone += CHECK_MS / 1000;
    if (this.secondsAlone === 6) progress?.(`Waiting: ${missing} yet`);
    if (this.secondsAlone < workerWait) return;
    const refusals = (await this.redis.smembers(refusalsKey(this.runtimeHash))).map((refusal) => `\n  ${refusal}`);
    const remedy =
      refusals.length > 0 ? "Workers refused it:" : "Start one with samerun worker, or raise --worker-wait.";
    throw new InputError(`${missing}, after ${workerWait} s. ${remedy}${refusals.join("")}`);
  }
}

/** Enough cases under way to keep a few hundred cores busy, and few enough to hold in memory. */
const DEFAULT_CASES_UNDER_WAY = 128;

/** Has workers make the attempts. The environment is loaded here only to learn the hash that theirs must have. */
export class RemoteRunner implements Attempts {
  readonly jobs: number;
  private redis?: Promise<Redis>;
  private readonly routes = new Map<EnvironmentSpec, Promise<{ hash: string; dispatch: Dispatch }>>();

  constructor(
    private readonly local: LocalMachine,
    private readonly options: DispatchOptions & { jobs?: number },
  ) {
    this.jobs = options.jobs ?? DEFAULT_CASES_UNDER_WAY;
  }

  get runtimes() {
    return this.local.runner.runtimes;
  }

  async replay(request: ReplayRequest): Promise<Evidence> {
    const { spec, ...work } = request;
    const { conditions } = work;
    const route = this.routes.get(spec) ?? this.openRoute(request);
    this.routes.set(spec, route);
    const fault = (reason: string) => unmadeAttempt(conditions, { ending: "infrastructure", reason });
    try {
      const { hash, dispatch } = await route;
      const limits = limitsFor(spec, work.limits);
      const delivery = await dispatch.send({
        ...work,
        trace: { ...work.trace, annotations: undefined, conversation: undefined },
        limits,
      });
      if ("failure" in delivery) return fault(`a worker failed: ${delivery.failure}`);
      const evidence = delivery.result;
      if (!isEvidence(evidence)) return fault("a worker sent something other than evidence");
      if (evidence.runtime && evidence.runtime.hash !== hash) return fault(`${spec.name} changed under a worker`);
      return { ...evidence, runtime: evidence.runtime && { name: spec.name, hash } };
    } catch (error) {
      if (error instanceof Censored) return unmadeAttempt(conditions, error.censor);
      throw error;
    }
  }

  async close(): Promise<void> {
    const routes = await Promise.allSettled(this.routes.values());
    await Promise.all(routes.map((route) => route.status === "fulfilled" && route.value.dispatch.close()));
    (await this.redis?.catch(() => undefined))?.disconnect();
  }

  private async openRoute({ spec, trace }: ReplayRequest) {
    this.redis ??= connect(this.options.address, { reconnect: false });
    const redis = await this.redis;
    const { hash } = await this.local.runner.describe(spec);
    const provider = this.local.environments.providerFor(trace);
    const settings = Object.entries(trace.settings).filter(([key]) => provider?.runtimeSettings?.includes(key));
    const offer = {
      version: QUEUE_VERSION,
      samerun: packageVersion(),
      name: spec.name,
      provider: provider?.name ?? "",
      release: trace.release,
      settings: Object.fromEntries(settings),
      audit: randomUUID(),
    };
    return { hash, dispatch: new Dispatch(redis, hash, offer, this.options) };
  }
}
