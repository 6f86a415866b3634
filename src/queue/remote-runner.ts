import { randomUUID } from "node:crypto";
import type { Redis } from "ioredis";
import type { Tools } from "../audit/tools.js";
import type { Evidence } from "../core/environment/evidence.js";
import { Censored } from "../core/environment/session.js";
import type { EnvironmentSpec } from "../core/environment/spec.js";
import { unmadeAttempt } from "../replay/attempt.js";
import { limitsFor } from "../replay/limits.js";
import type { Attempts, ReplayRequest } from "../replay/replay-trace.js";
import { packageVersion } from "../support/package.js";
import { connect } from "./connection.js";
import { Dispatch, type DispatchOptions } from "./dispatch.js";
import { isEvidence, QUEUE_VERSION } from "./messages.js";

/** Enough cases under way to keep a few hundred cores busy, and few enough to hold in memory. */
const DEFAULT_CASES_UNDER_WAY = 128;

/** Has workers make the attempts. The environment is loaded here only to learn the hash that theirs must have. */
export class RemoteRunner implements Attempts {
  readonly jobs: number;
  private redis?: Promise<Redis>;
  private readonly routes = new Map<EnvironmentSpec, Promise<{ hash: string; dispatch: Dispatch }>>();

  constructor(
    private readonly local: Tools,
    private readonly options: DispatchOptions & { jobs?: number },
  ) {
    this.jobs = options.jobs ?? DEFAULT_CASES_UNDER_WAY;
  }

  get runtimes() {
    return this.local.runner.runtimes;
  }

  async replay(request: ReplayRequest): Promise<Evidence> {
    const { spec, trace, conditions, repetition, stopEarly } = request;
    const route = this.routes.get(spec) ?? this.openRoute(request);
    this.routes.set(spec, route);
    const fault = (reason: string) => unmadeAttempt(conditions, { ending: "infrastructure", reason });
    try {
      const { hash, dispatch } = await route;
      const limits = limitsFor(spec, request.limits);
      const delivery = await dispatch.send({
        trace: { ...trace, annotations: undefined },
        conditions,
        repetition,
        stopEarly,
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
