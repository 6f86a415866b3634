/** The JavaScript host: a child process that speaks the runner's protocol, and makes each attempt in a thread. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  type Conditions,
  type Load,
  type Loaded,
  PROTOCOL_VERSION,
  type Reply,
  type Request,
} from "../../core/environment/protocol.js";
import { optimizeLater } from "../../support/v8.js";
import { Channel } from "./channel.js";
import { contextFileOf } from "./context-file.js";
import { censorOf, setupFault } from "./faults.js";
import { Thread } from "./thread.js";
import type { Compiled } from "./typescript/compile.js";
import { isTypeScript } from "./typescript/is-typescript.js";
import type { ImportResult, Outcome } from "./worker.js";

const PROCESS_STATUS = "/proc/self/stat";

/** A number that grows with each child process that has ended: their page faults. Only Linux gives it. */
function childActivity(): string | undefined {
  return existsSync(PROCESS_STATUS)
    ? readFileSync(PROCESS_STATUS, "utf8").split(") ").at(-1)?.split(" ")[8]
    : undefined;
}

/**
 * Node can neither set nor list a folder's extended attributes. So they may have changed, unseen, if another program
 * ran and a scratch folder was touched. Gives a function that says whether both have happened since this call.
 */
function watchScratch(folder: string): () => boolean {
  const root = dirname(folder);
  const folders = [root, ...["work", "tmp", "shm"].map((name) => join(root, name))];
  const changeTimes = () => folders.map((path) => statSync(path, { throwIfNoEntry: false })?.ctimeMs).join();
  const before = { children: childActivity(), times: changeTimes() };
  return () => childActivity() !== before.children && changeTimes() !== before.times;
}

/**
 * Serves the protocol with a new thread for each attempt. A spare thread is started ahead of need, but imports the
 * environment only when its attempt opens: an import may read the working folder, the clock or the generator.
 */
class Attempts {
  private readonly folder = process.cwd();
  private load: Load | undefined;
  private compiled: Compiled | undefined;
  private spare: Thread | undefined;
  /** A thread that has imported the environment and may serve the next attempt: at first, the one that answered `load`. */
  private ready: Thread | undefined;
  private current: Thread | undefined;
  private mayHaveMarkedScratch = () => false;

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
    const idle = "censor" in outcome ? outcome.censor.reason : "ended";
    this.send(this.mayHaveMarkedScratch() ? { idle, spent: true } : { idle });
  }

  /** Closes the environment, even in the middle of a step that is waiting, and ends its thread. */
  async finish(): Promise<void> {
    const thread = this.current;
    await thread?.run({ op: "end", id: 0 });
    this.current = undefined;
    await thread?.destroy();
  }

  private async answerLoad(load: Load): Promise<Outcome> {
    const { file, adapter, conditions, version } = load;
    this.load = load;
    this.ready = new Thread();
    try {
      if (version !== PROTOCOL_VERSION) {
        throw setupFault(file, `this host speaks protocol ${PROTOCOL_VERSION}, not ${version}. Install samerun again.`);
      }
      const [first, ...others] = [file, contextFileOf(file, adapter) ?? file].filter(isTypeScript);
      if (first) this.compiled = await (await import("./typescript/compile.js")).compileAll(first, others);
    } catch (error) {
      const censor = censorOf(error);
      if (censor) return { censor };
      throw error;
    }
    const filesBefore = this.countFiles();
    const outcome = await this.ready.run({
      op: "import",
      file,
      adapter,
      conditions,
      compiled: this.compiled,
      describe: true,
    });
    if ("censor" in outcome) {
      if (outcome.censor.ending !== "infrastructure" || outcome.censor.setup) return outcome;
      return {
        censor: setupFault(file, `on import, ${outcome.censor.reason}. Importing it must only define the class.`)
          .censor,
      };
    }
    const { methods, sources, versions, used } = outcome.result as ImportResult;
    // What the import drew ties the host to these conditions only if later attempts reuse that import.
    const bindsTo = (source: (typeof used)[number]) => this.reuseThread && used.includes(source);
    const loaded: Loaded = {
      version: PROTOCOL_VERSION,
      provenance: { versions: { ...versions, node: process.versions.node }, sources },
      methods,
      importDrew: bindsTo("rng"),
      importReadClock: bindsTo("clock"),
      importUsedEntropy: bindsTo("entropy"),
      importUsedTape: this.reuseThread && used.length > 0,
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
    this.mayHaveMarkedScratch = watchScratch(this.folder);
    const suits = this.reuseThread || isDeepStrictEqual(conditions, load.conditions);
    if (!suits) await ready?.destroy();
    this.current = (suits ? ready : undefined) ?? this.spare ?? new Thread();
    this.spare = load.once || this.reuseThread ? undefined : new Thread();
    if (this.current === ready) return undefined;
    const { file, adapter } = load;
    const outcome = await this.current.run({ op: "import", file, adapter, conditions, compiled: this.compiled });
    return "censor" in outcome ? outcome : undefined;
  }
}

const CLOSE_WAIT_MS = 2000;

const channel = new Channel();
const reuseThread = process.argv.includes("--reuse-thread");
// A changed flag makes each new thread slower to start.
if (reuseThread) optimizeLater();
const attempts = new Attempts((reply) => channel.send(reply), reuseThread);

/** Gives the environment a moment to close. `exit` would wait for a thread that is inside native code. */
async function shutDown(): Promise<void> {
  setTimeout(() => process.kill(process.pid, "SIGKILL"), CLOSE_WAIT_MS);
  await attempts.finish();
  channel.exit();
}

channel.serve((request) => attempts.handle(request), shutDown);
