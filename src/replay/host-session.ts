import type { Snapshot } from "../core/environment/evidence.js";
import type { Censor, Opened, Operation, Operations, Reply, StepResult } from "../core/environment/protocol.js";
import { Censored, type Session } from "../core/environment/session.js";
import type { Limits } from "../core/environment/spec.js";
import type { JsonText } from "../core/trace/json.js";
import type { Tables } from "../core/trace/state.js";
import type { Action } from "../core/trace/trace.js";
import type { Host } from "./host.js";
import { Watchdog } from "./limits.js";
import { checkResult } from "./replies.js";

type Start = Omit<Operations["open"]["request"], "first">;

interface Pending {
  id: number;
  op: Operation;
  resolve(result: unknown): void;
  reject(error: Censored): void;
}

/** Marks a promise as handled: when a session ends, all of its calls reject, and callers stop at the first. */
export function quiet<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

/** A session on a host. `release` gets the host back once the attempt's process or thread is gone. */
export class HostSession implements Session {
  readonly started: Promise<Opened>;
  /** What ended it early, if anything did. */
  censor?: Censor;
  /** As the host said at the end. */
  generatorsUntouched = false;
  private readonly pending: Pending[] = [];
  private readonly watchdog: Watchdog;
  private readonly finished: Promise<void>;
  private finish = () => {};
  private ending?: Promise<void>;
  private endId?: number;
  private tables: Tables = {};

  constructor(
    readonly host: Host,
    private readonly limits: Limits,
    start: Start,
    release: (host: Host) => Promise<void>,
  ) {
    this.watchdog = new Watchdog(
      limits,
      () => host.process.residentMib(),
      (reason) => this.abort({ ending: "resource", reason }),
    );
    this.finished = new Promise<void>((done) => {
      this.finish = done;
    }).then(() => {
      this.watchdog.pause();
      host.process.listener = undefined;
      return release(host);
    });
    host.process.listener = { reply: (reply) => this.receive(reply), broken: (censor) => this.abort(censor) };
    this.started = this.open(start, true);
  }

  get methods(): readonly string[] {
    return this.host.loaded.methods;
  }

  step(action: Action): Promise<StepResult> {
    return this.request("step", { action });
  }

  snapshot(): Promise<Snapshot> {
    return this.request("snapshot", {}, ({ tables, ...rest }) => {
      if (!tables) return rest;
      const entries = Object.entries(tables).map(([name, table]) => [name, table ?? this.tables[name]]);
      this.tables = Object.fromEntries(entries);
      return { ...rest, tables: this.tables };
    });
  }

  verdict(options: Operations["verdict"]["request"] = {}) {
    return this.request("verdict", options);
  }

  decode() {
    return this.request("decode", {});
  }

  set(changes: Operations["set"]["request"]) {
    return this.request("set", changes);
  }

  invoke(name: string, argumentsJson: JsonText = "{}") {
    return this.request("invoke", { name, arguments: argumentsJson });
  }

  inspect(name: string, argumentsJson: JsonText = "{}") {
    return this.request("inspect", { name, arguments: argumentsJson });
  }

  reopen(start: Start): Promise<Opened> {
    return this.open(start, false);
  }

  end(): Promise<void> {
    if (!this.ending) {
      this.request("end", {}, ({ sources, generatorsUntouched }) => {
        Object.assign(this.host.runtime.sources, sources);
        this.generatorsUntouched = generatorsUntouched === true;
      });
      this.endId = this.host.lastRequestId;
      this.ending = this.finished;
    }
    return this.ending;
  }

  private open({ task, settings, conditions }: Start, first: boolean): Promise<Opened> {
    return this.request("open", { first, task, settings, conditions });
  }

  private request<Op extends Operation, Value = Operations[Op]["result"]>(
    op: Op,
    fields: Operations[Op]["request"],
    convert: (result: Operations[Op]["result"]) => Value = (result) => result as Value,
  ): Promise<Value> {
    if (this.censor) return quiet(Promise.reject(new Censored(this.censor)));
    if (this.ending) return quiet(Promise.reject(new Error("the session has ended")));
    const id = ++this.host.lastRequestId;
    // A child that was killed may have left half a request in the pipe.
    this.host.process.send({ op, id, ...fields }, { newLine: "first" in fields && fields.first === true });
    this.watchdog.resume();
    return quiet(
      new Promise((resolve, reject) => {
        this.pending.push({
          id,
          op,
          reject,
          resolve: (result) => resolve(convert(result as Operations[Op]["result"])),
        });
      }),
    );
  }

  private receive(reply: Reply): void {
    if ("idle" in reply) {
      if (this.pending.length > 0 || this.endId === undefined) {
        const reason = `the environment's process ended with ${reply.idle}${this.host.process.lastErrorLine()}`;
        this.cut({ ending: "infrastructure", reason });
      }
      this.finish();
    } else if (this.censor) {
      // A reply that arrives after the attempt was censored is ignored.
    } else if (reply.id !== this.pending[0]?.id) {
      this.abort({ ending: "infrastructure", reason: "the environment's process answered out of turn" });
    } else if ("censor" in reply) {
      this.watchdog.lap();
      this.cut(this.host.withRemedy(reply.censor));
    } else {
      this.watchdog.lap();
      const checked = checkResult(this.pending[0].op, reply.result, this.host.request.spec.file);
      if ("censor" in checked) this.abort(checked.censor);
      else this.pending.shift()?.resolve(checked.result);
      // After `end`, the watchdog waits on for the process to go.
      if (this.pending.length === 0 && this.endId === undefined) this.watchdog.pause();
    }
  }

  private cut(censor: Censor): void {
    const answered = this.endId !== undefined && this.pending.length === 0;
    if (answered) return;
    this.censor ??= censor;
    for (const { reject } of this.pending.splice(0)) reject(new Censored(this.censor));
  }

  private abort(censor: Censor): void {
    this.cut(censor);
    this.watchdog.pause();
    this.host.process.listener = undefined;
    this.host.process.stop(this.limits.grace).then(this.finish);
  }
}
