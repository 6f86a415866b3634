import { Redis } from "ioredis";
import { InputError, messageOf } from "../support/errors.js";
import { withoutPassword } from "../support/text.js";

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
