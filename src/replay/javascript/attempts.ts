import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { isDeepStrictEqual } from "node:util";
import {
  type Conditions,
  type Load,
  type Loaded,
  PROTOCOL_VERSION,
  type Reply,
  type Request,
} from "../../core/environment/protocol.js";
import { censorOf, setupFault } from "./faults.js";
import { Thread } from "./thread.js";
import type { Compiled } from "./typescript/compile.js";
import { isTypeScript } from "./typescript/is-typescript.js";
import type { ImportResult, Outcome } from "./worker.js";

/**
 * Serves the protocol with a new thread for each attempt. A spare thread is started ahead of need, but imports the
 * environment only when its attempt opens: an import may read the working folder, the clock or the generator.
 */
export class Attempts {
  private readonly folder = process.cwd();
  private load: Load | undefined;
  private compiled: Compiled | undefined;
  private spare: Thread | undefined;
  /** A thread that has imported the environment and may serve the next attempt: at first, the one that answered `load`. */
  private ready: Thread | undefined;
  private current: Thread | undefined;

  constructor(
    private readonly send: (reply: Reply) => void,
    private readonly reuseThread: boolean,
  ) {}

  /** Handles one message. The caller waits for it before giving the next. */
  async handle(message: Load | Request): Promise<void> {
    if (message.op === "load") return this.send({ id: 0, ...(await this.answerLoad(message)) });
    const failedImport = message.op === "open" && message.first ? await this.begin(message.conditions) : undefined;
    if (!this.current) return;
    const outcome = failedImport ?? (await this.current.run(message));
    this.send({ id: message.id, ...outcome });
    if ("result" in outcome && message.op !== "end") return;
    if ("result" in outcome && this.reuseThread) [this.ready, this.current] = [this.current, undefined];
    await this.finish();
    this.send({ idle: "censor" in outcome ? outcome.censor.reason : "ended" });
  }

  /** Closes the environment, even in the middle of a step that is waiting, and ends its thread. */
  async finish(): Promise<void> {
    const thread = this.current;
    await thread?.run({ op: "end", id: 0 });
    this.current = undefined;
    await thread?.destroy();
  }

  private async answerLoad(load: Load): Promise<Outcome> {
    const { file, conditions, version } = load;
    this.load = load;
    this.ready = new Thread();
    try {
      if (version !== PROTOCOL_VERSION) {
        throw setupFault(file, `this host speaks protocol ${PROTOCOL_VERSION}, not ${version}. Install samerun again.`);
      }
      if (isTypeScript(file)) this.compiled = await (await import("./typescript/compile.js")).compileAll(file);
    } catch (error) {
      const censor = censorOf(error);
      if (censor) return { censor };
      throw error;
    }
    const filesBefore = this.countFiles();
    const outcome = await this.ready.run({ op: "import", file, conditions, compiled: this.compiled, describe: true });
    if ("censor" in outcome) {
      if (outcome.censor.ending !== "infrastructure" || outcome.censor.setup) return outcome;
      return {
        censor: setupFault(file, `on import, ${outcome.censor.reason}. Importing it must only define the class.`)
          .censor,
      };
    }
    const { methods, sources, versions, used } = outcome.result as ImportResult;
    // Where every attempt imports under its own conditions, the host suits any.
    const bindsTo = (source: (typeof used)[number]) => this.reuseThread && used.includes(source);
    const loaded: Loaded = {
      version: PROTOCOL_VERSION,
      provenance: { versions: { ...versions, node: process.versions.node }, sources },
      methods,
      importDrew: bindsTo("rng"),
      importReadClock: bindsTo("clock"),
      importUsedEntropy: bindsTo("entropy"),
      // The first attempt needs the files that this import wrote, and a later import must not find them.
      reusable: this.countFiles() === filesBefore,
    };
    return { result: loaded };
  }

  private countFiles(): number {
    return readdirSync(this.folder).length + readdirSync(tmpdir()).length;
  }

  /** Gives the attempt a thread that has imported the environment, or says why it could not. */
  private async begin(conditions: Conditions): Promise<Outcome | undefined> {
    const { load, ready } = this;
    if (!load) throw new Error("open came before load");
    await this.finish();
    this.ready = undefined;
    const suits = this.reuseThread || isDeepStrictEqual(conditions, load.conditions);
    if (!suits) await ready?.destroy();
    this.current = (suits ? ready : undefined) ?? this.spare ?? new Thread();
    this.spare = load.once || this.reuseThread ? undefined : new Thread();
    if (this.current === ready) return undefined;
    const outcome = await this.current.run({ op: "import", file: load.file, conditions, compiled: this.compiled });
    return "censor" in outcome ? outcome : undefined;
  }
}
