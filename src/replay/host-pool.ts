import stableStringify from "fast-json-stable-stringify";
import { Censored } from "../core/environment/session.js";
import type { Limits } from "../core/environment/spec.js";
import { Host, type HostRequest } from "./host.js";
import type { Isolation } from "./sandbox.js";

/** A load that crashed or hung may have been unlucky; one that does so this often in a row is not tried again. */
const LOAD_TRIES = 2;

/** Keeps warm hosts, so that an environment is imported once for many attempts. */
export class HostPool {
  /** Least recently used first. */
  private readonly idle: Host[] = [];
  private readonly living = new Set<Host>();
  private readonly failures = new Map<string, { error: Censored; count: number }>();
  private readonly abandonAll = () => {
    for (const host of this.living) host.abandon();
  };
  private closed = false;

  constructor(
    private readonly isolation: Isolation,
    private readonly options: { fresh: boolean; mostIdle: number },
  ) {
    process.once("exit", this.abandonAll);
  }

  /** Rejects with Censored if the environment does not load. */
  async acquire(request: HostRequest, limits: Limits): Promise<Host> {
    if (this.closed) throw new Censored({ ending: "infrastructure", reason: "the run was interrupted" });
    const index = this.idle.findLastIndex((host) => host.suits(request));
    return (index >= 0 ? this.idle.splice(index, 1)[0] : undefined) ?? this.start(request, limits);
  }

  async release(host: Host): Promise<void> {
    if (this.closed || !host.reset()) return this.dispose(host);
    this.idle.push(host);
    const oldest = this.idle.length > this.options.mostIdle ? this.idle.shift() : undefined;
    if (oldest) await this.dispose(oldest);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.living].map((host) => this.dispose(host)));
    process.off("exit", this.abandonAll);
  }

  private async start(request: HostRequest, limits: Limits): Promise<Host> {
    const key = stableStringify(request);
    const failure = this.failures.get(key);
    if (failure && (failure.error.censor.setup || failure.count >= LOAD_TRIES)) throw failure.error;
    const host = new Host(request, this.isolation);
    this.living.add(host);
    try {
      await host.load(limits, this.options.fresh);
      this.failures.delete(key);
      return host;
    } catch (error) {
      if (error instanceof Censored) this.failures.set(key, { error, count: (failure?.count ?? 0) + 1 });
      await this.dispose(host);
      throw error;
    }
  }

  private async dispose(host: Host): Promise<void> {
    await host.dispose();
    this.living.delete(host);
  }
}
