import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "bullmq";
import type { Redis } from "ioredis";
import type { Tools } from "../audit/tools.js";
import type { EnvironmentSpec } from "../core/environment/spec.js";
import { tryParseJson } from "../core/trace/parse-json.js";
import type { Settings } from "../core/trace/trace.js";
import { replayTrace } from "../replay/replay-trace.js";
import { messageOf } from "../support/errors.js";
import { packageVersion } from "../support/package.js";
import { withoutPassword } from "../support/text.js";
import { connect } from "./connection.js";
import {
  heartbeatKey,
  OFFERS,
  type Offer,
  offer,
  PREFIX,
  QUEUE_VERSION,
  queueName,
  refusalsKey,
  type Work,
} from "./messages.js";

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

/** Gives this worker's environment for a run with these settings. */
type SpecFor = (settings: Settings) => Promise<EnvironmentSpec>;

/** Checks an offer against this worker's own options and runtime. Throws the reason for refusing it. */
async function accept(hash: string, offered: Offer, tools: Tools, options: WorkerOptions): Promise<SpecFor> {
  if (offered.version !== QUEUE_VERSION || offered.samerun !== packageVersion()) {
    throw new Error(`it has samerun ${packageVersion()}, and the audit has ${offered.samerun}`);
  }
  const { env, mcp } = tools.environments.options;
  const provider = tools.environments.providerFor({ environment: offered.provider });
  const isAllowed = env !== undefined || mcp !== undefined || options.allow.includes(offered.provider);
  if (!isAllowed || provider?.name !== offered.provider) {
    throw new Error(`its command line does not allow ${offered.provider} (see --allow, --env and --mcp)`);
  }
  const specFor: SpecFor = (given) => {
    // As in an archive: text could name a folder to import from, which only this worker's command line may do.
    const harmless = Object.entries(given).filter(
      ([key, value]) => typeof value !== "string" || provider.archivedSettings?.includes(key),
    );
    const settings = { ...Object.fromEntries(harmless), ...options.settings };
    return tools.environments.specFor({ environment: offered.provider, release: offered.release, settings });
  };
  const own = await tools.runner.describe(await specFor(offered.settings));
  if (own.hash === hash) return specFor;
  throw new Error(`its ${own.name} has the runtime hash ${own.hash.slice(0, 12)}, not ${hash.slice(0, 12)}`);
}

function work(redis: Redis, hash: string, specFor: SpecFor, { runner }: Tools, options: WorkerOptions): Worker {
  const worker = new Worker<Work>(
    queueName(hash),
    async ({ data: { trace, conditions, repetition, stopEarly, limits } }) => {
      const spec = await specFor(trace.settings);
      const settings = { ...trace.settings, ...options.settings };
      return replayTrace(runner, { spec, trace: { ...trace, settings }, conditions, repetition, stopEarly, limits });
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
export async function serveQueue(tools: Tools, options: WorkerOptions): Promise<void> {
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
  log(`Waiting for work at ${where}, with ${tools.runner.jobs} jobs`);

  async function consider(hash: string, text: string): Promise<void> {
    const offered = offer.safeParse(tryParseJson(text)).data;
    if (!offered || workers.has(hash) || seen.get(hash) === offered.audit) return;
    seen.set(hash, offered.audit);
    try {
      workers.set(hash, work(redis, hash, await accept(hash, offered, tools, options), tools, options));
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
