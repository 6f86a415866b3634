import type { Answers } from "../http/exchange.js";
import type { JsonText } from "../trace/json.js";
import type { Action, Settings } from "../trace/trace.js";
import type { Snapshot } from "./evidence.js";
import type { Censor, Conditions, Opened, Operations, StepResult, Usage } from "./protocol.js";

/** Rejects every pending and later call of a session that a cap, a refusal or a fault has ended. */
export class Censored extends Error {
  override readonly name = "Censored";

  constructor(readonly censor: Censor) {
    super(censor.reason);
  }
}

/**
 * One live instance of an environment, in a process or thread of its own, under the watchdog.
 * Calls may be issued without waiting for earlier ones, and run in order. Time between calls is not counted.
 */
export interface Session {
  /** The optional methods that the environment has. */
  readonly methods: readonly string[];
  /** What the constructor drew and read. */
  readonly started: Promise<Opened>;
  step(action: Action): Promise<StepResult>;
  snapshot(): Promise<Snapshot>;
  verdict(options?: Operations["verdict"]["request"]): Promise<Operations["verdict"]["result"]>;
  decode(): Promise<Operations["decode"]["result"]>;
  set(changes: Operations["set"]["request"]): Promise<Usage>;
  invoke(name: string, argumentsJson?: JsonText): Promise<Operations["invoke"]["result"]>;
  inspect(name: string, argumentsJson?: JsonText): Promise<Operations["inspect"]["result"]>;
  /** Replaces the instance with a new one in the same process, which therefore sees what the old one leaked. */
  reopen(start: { task: JsonText; settings: Settings; conditions: Conditions; answers?: Answers[] }): Promise<Usage>;
  /** Must be called, however the session went. Never rejects. */
  end(): Promise<void>;
}
