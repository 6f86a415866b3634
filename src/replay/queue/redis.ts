/** The connection to Redis, and what an audit and its workers leave there. Both must be the same release of samerun. */

import { Redis } from "ioredis";
import { z } from "zod";
import type { Evidence } from "../../core/environment/evidence.js";
import type { EnvironmentOptions, EnvironmentSpec, HostProvider } from "../../core/environment/spec.js";
import type { Trace } from "../../core/trace/trace.js";
import { InputError, messageOf } from "../../support/errors.js";
import { withoutPassword } from "../../support/text.js";
import type { ReplayRequest } from "../replay-trace.js";
import type { Runner } from "../runner.js";

/** What each side has on its own machine. */
export interface LocalMachine {
  runner: Runner;
  environments: {
    options: EnvironmentOptions;
    providerFor(trace: Pick<Trace, "environment">): HostProvider | undefined;
    specFor(trace: Pick<Trace, "environment" | "release" | "settings">): Promise<EnvironmentSpec>;
  };
}

export const QUEUE_VERSION = 1;
export const PREFIX = "samerun";

/** A hash of the runtimes for which audits have work, by runtime hash. */
export const OFFERS = `${PREFIX}:offers`;
export const refusalsKey = (runtimeHash: string) => `${PREFIX}:refusals:${runtimeHash}`;
/** Exists while some worker serves the runtime. A connection would not do, since it outlives a machine that hangs. */
export const heartbeatKey = (runtimeHash: string) => `${PREFIX}:heartbeat:${runtimeHash}`;

/** Each runtime has a queue of its own, so that a worker never takes work that it would have to hand back. */
export const queueName = (runtimeHash: string) => `v${QUEUE_VERSION}-${runtimeHash.slice(0, 32)}`;

export const offer = z.object({
  version: z.number(),
  samerun: z.string(),
  name: z.string(),
  /** A shipped environment's name, or the option that gives the user's own. */
  provider: z.string(),
  release: z.string().optional(),
  settings: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  /** Changes with each audit, so that workers look at it afresh. */
  audit: z.string(),
});

export type Offer = z.output<typeof offer>;

/** A worker finds the environment for itself, so it is sent none. */
export type Work = Omit<ReplayRequest, "spec">;

/** The outline of a worker's evidence. What lies deeper is its environment's own text. */
const evidenceOutline = z.looseObject({
  conditions: z.looseObject({}),
  ending: z.enum(["complete", "stopped", "resource", "infrastructure"]),
  steps: z.array(z.looseObject({ output: z.string() }).nullable()),
  snapshots: z.array(z.looseObject({ after: z.int() })),
  deviations: z.array(z.string()),
  runtime: z.object({ name: z.string(), hash: z.string() }).optional(),
});

export function isEvidence(value: unknown): value is Evidence {
  return evidenceOutline.safeParse(value).success;
}

const CONNECT_TIMEOUT_MS = 10_000;
const SILENCE_MS = 30_000;
const RECONNECT_MS = 1000;

function parseAddress(address: string): URL {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^rediss?:$/.test(url.protocol) && url.hostname) return url;
  throw new InputError("--queue must be an address such as redis://HOST:6379, with any password percent-encoded.");
}

/** What went wrong with the queue, and what to do. It never holds the password. */
export function queueError(address: string, error: unknown): InputError {
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  const where = withoutPassword(address);
  if (/WRONGPASS|NOAUTH|invalid password/i.test(cause)) {
    return new InputError(`${where} refused the password. Give it in the address, or in SAMERUN_QUEUE_PASSWORD.`);
  }
  if (/\bOOM\b/.test(cause)) return new InputError(`${where} is full. Raise its maxmemory, or lower --jobs.`);
  return new InputError(`cannot use the queue at ${where}: ${cause}. Check that Redis or Valkey runs there.`);
}

/**
 * Connects now, or throws an InputError. With `reconnect`, a connection that is lost later is tried for ever. Without
 * it, a server that stops answering counts as lost.
 */
export async function connect(address: string, { reconnect }: { reconnect: boolean }): Promise<Redis> {
  const url = parseAddress(address);
  let connected = false;
  let firstError: unknown;
  const redis = new Redis(url.href, {
    password: process.env.SAMERUN_QUEUE_PASSWORD || undefined,
    lazyConnect: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    socketTimeout: reconnect ? undefined : SILENCE_MS,
    maxRetriesPerRequest: null,
    retryStrategy: () => (connected && reconnect ? RECONNECT_MS : null),
  });
  redis.on("error", (error) => {
    firstError ??= error;
  });
  // A server that accepts the connection and then says nothing would hold it for ever.
  const patience = setTimeout(() => {
    firstError ??= new Error("it does not answer");
    redis.disconnect();
  }, CONNECT_TIMEOUT_MS);
  try {
    await redis.connect();
    await redis.ping();
    connected = true;
    return redis;
  } catch (error) {
    redis.disconnect();
    throw queueError(address, firstError ?? error);
  } finally {
    clearTimeout(patience);
  }
}
