import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import { type EnvironmentSpec, isReservedSetting } from "../../core/environment/spec.js";
import { tryParseJson } from "../../core/trace/parse-json.js";
import type { Settings } from "../../core/trace/trace.js";
import { messageOf } from "../../support/errors.js";
import { packageVersion } from "../../support/package.js";
import { withoutPassword } from "../../support/text.js";
import { replayTrace } from "../replay-trace.js";
import type { Runner } from "../runner.js";
import {
  connect,
  heartbeatKey,
  type LocalMachine,
  OFFERS,
  type Offer,
  offer,
  PREFIX,
  QUEUE_VERSION,
  queueName,
  refusalsKey,
  type Work,
} from "./redis.js";

const LOOK_MS = 500;
/** A killed worker's attempts go to another after about twice this time. */
const LOCK_MS = 10_000;
const REFUSAL_SECONDS = 3600;

export interface WorkerOptions {
  address: string;
  /** The shipped environments that it may run. */
  allow: string[];
  /** This machine's values for runtime settings, such as a data folder. */
  settings: Settings;
  signal: AbortSignal;
  log: (message: string) => void;
}

/** From a run's settings, gives this worker's environment and the settings that the run has here. */
type Prepare = (settings: Settings) => Promise<{ spec: EnvironmentSpec; settings: Settings }>;

/** Checks an offer against this worker's own options and runtime. Throws the reason for refusing it. */
async function accept(hash: string, offered: Offer, local: LocalMachine, options: WorkerOptions): Promise<Prepare> {
  if (offered.version !== QUEUE_VERSION || offered.samerun !== packageVersion()) {
    throw new Error(`it has samerun ${packageVersion()}, and the audit has ${offered.samerun}`);
  }
  const { env, mcp } = local.environments.options;
  const provider = local.environments.providerFor({ environment: offered.provider });
  const isAllowed = env !== undefined || mcp !== undefined || options.allow.includes(offered.provider);
  if (!provider && offered.provider !== "--env") {
    throw new Error(`it has no plug-in with the environment ${offered.provider} (see --plugin and --allow)`);
  }
  if (!isAllowed || provider?.name !== offered.provider) {
    throw new Error(`its command line does not allow ${offered.provider} (see --allow, --env and --mcp)`);
  }
  const prepare: Prepare = async (given) => {
    const allowed = Object.entries(given).filter(([key, value]) => !isReservedSetting(provider, key, value));
    const settings = { ...Object.fromEntries(allowed), ...options.settings };
    const spec = await local.environments.specFor({
      environment: offered.provider,
      release: offered.release,
      settings,
    });
    return { spec, settings };
  };
  const own = await local.runner.describe((await prepare(offered.settings)).spec);
  if (own.hash === hash) return prepare;
  throw new Error(`its ${own.name} has the runtime hash ${own.hash.slice(0, 12)}, not ${hash.slice(0, 12)}`);
}

function work(redis: Redis, hash: string, prepare: Prepare, runner: Runner): Worker {
  const worker = new Worker<Work>(
    queueName(hash),
    async ({ data: { trace, conditions, repetition, stopEarly, renaming, limits } }) => {
      const { spec, settings } = await prepare(trace.settings);
      return replayTrace(runner, {
        spec,
        trace: { ...trace, settings },
        conditions,
        repetition,
        stopEarly,
        renaming,
        limits,
      });
    },
    {
      connection: redis,
      prefix: PREFIX,
      concurrency: runner.jobs + 1,
      lockDuration: LOCK_MS,
      stalledInterval: LOCK_MS / 2,
      maxStalledCount: 3,
    },
  );
  return worker.on("error", () => {});
}

/** Makes attempts for any audit whose runtime it may run and has, until the signal aborts. */
export async function serveQueue(local: LocalMachine, options: WorkerOptions): Promise<void> {
  const { log, signal } = options;
  const where = withoutPassword(options.address);
  const redis = await connect(options.address, { reconnect: true });
  const workers = new Map<string, Worker>();
  const seen = new Map<string, string>();
  let connected = true;
  redis.on("close", () => {
    if (connected && !signal.aborted) log(`Lost the connection to ${where}; trying again`);
    connected = false;
  });
  redis.on("ready", () => {
    log(`Connected again to ${where}`);
    connected = true;
    // BullMQ's own connections may not have recovered, and a heartbeat must not speak for a worker that is stuck.
    for (const worker of workers.values()) worker.close(true).catch(() => {});
    workers.clear();
    seen.clear();
  });
  log(`Waiting for work at ${where}, with ${local.runner.jobs} jobs`);

  async function consider(hash: string, text: string): Promise<void> {
    const offered = offer.safeParse(tryParseJson(text)).data;
    if (!offered || workers.has(hash) || seen.get(hash) === offered.audit) return;
    seen.set(hash, offered.audit);
    try {
      workers.set(hash, work(redis, hash, await accept(hash, offered, local, options), local.runner));
      log(`Serving ${offered.name}`);
    } catch (error) {
      log(`Refusing ${offered.name}: ${messageOf(error)}`);
      const refusal = `${hostname()}: ${messageOf(error)}`;
      await redis.multi().sadd(refusalsKey(hash), refusal).expire(refusalsKey(hash), REFUSAL_SECONDS).exec();
    }
  }

  // On a timer of its own, since considering an offer may install a runtime.
  const heartbeat = setInterval(() => {
    if (connected) for (const hash of workers.keys()) redis.set(heartbeatKey(hash), 1, "PX", LOCK_MS).catch(() => {});
  }, LOOK_MS).unref();

  const stopped = new Promise<Record<string, string>>((done) => signal.addEventListener("abort", () => done({})));
  while (!signal.aborted) {
    const offers = connected ? await Promise.race([redis.hgetall(OFFERS), stopped]) : {};
    for (const [hash, text] of Object.entries(offers)) await consider(hash, text);
    await sleep(LOOK_MS);
  }
  // Attempts under way are finished, unless there is nobody to give them to.
  await Promise.all([...workers.values()].map((worker) => worker.close(!connected)));
  clearInterval(heartbeat);
  redis.disconnect();
}
