/** What an audit and its workers leave for each other in Redis. Both sides must be the same release of samerun. */
import { z } from "zod";
import type { Evidence } from "../core/environment/evidence.js";
import type { Conditions } from "../core/environment/protocol.js";
import type { Limits } from "../core/environment/spec.js";
import type { Trace } from "../core/trace/trace.js";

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

export interface Work {
  trace: Trace;
  conditions: Conditions;
  repetition: number;
  stopEarly?: boolean;
  limits: Limits;
}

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
