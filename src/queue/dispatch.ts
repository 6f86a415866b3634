import { randomUUID } from "node:crypto";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { InputError } from "../support/errors.js";
import { withoutPassword } from "../support/text.js";
import { queueError } from "./connection.js";
import { heartbeatKey, OFFERS, type Offer, PREFIX, queueName, refusalsKey, type Work } from "./messages.js";

const COLLECT_MS = 50;
const CHECK_MS = 2000;
/** Results that no audit collects, because it was killed, are dropped after this many seconds. */
const KEEP = { age: 3600 };

export type Delivery = { result: unknown } | { failure: string };

export interface DispatchOptions {
  address: string;
  /** Seconds to wait while there is work and no worker. */
  workerWait: number;
  progress?: (message: string) => void;
}

/** Sends one runtime's work through its queue, and hands each result back once, however often it is delivered. */
export class Dispatch {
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
    for (const [, { deliver }] of unfinished) deliver({ failure: "the audit was interrupted" });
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
      // Asking, where BullMQ's events could tell, cannot miss a result.
      const finished = await this.queue.getRanges(["completed", "failed"], 0, -1);
      await Promise.all(finished.map((id) => this.take(id)));
      await new Promise((done) => setTimeout(done, COLLECT_MS));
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
    // Again and again, since another audit on the same runtime withdraws it when it ends.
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
