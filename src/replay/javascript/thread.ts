import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { SHARE_ENV } from "node:worker_threads";
import type { Piscina as Pool } from "piscina";
import type { Censor } from "../../core/environment/protocol.js";
import { codeOf, messageOf } from "../../support/errors.js";
import { censorOf, describeWithPlace } from "./faults.js";
import type { Notice, Outcome, Task } from "./worker.js";

const { Piscina } = createRequire(import.meta.url)("piscina") as { Piscina: typeof Pool };
/** The build bundles worker.ts into this file. */
const WORKER = fileURLToPath(new URL("worker.cjs", import.meta.url));

const FOLDER = process.cwd();
const VARIABLES = { ...process.env };

/** Undoes what a thread can change for the whole process. */
function restoreProcess(): void {
  process.chdir(FOLDER);
  for (const name of Object.keys({ ...process.env, ...VARIABLES })) {
    if (!Object.hasOwn(VARIABLES, name)) delete process.env[name];
    else if (process.env[name] !== VARIABLES[name]) process.env[name] = VARIABLES[name];
  }
}

function censorOfCrash(error: unknown): Censor {
  if (codeOf(error) === "ERR_WORKER_OUT_OF_MEMORY") {
    return { ending: "resource", reason: "the environment filled the JavaScript heap" };
  }
  const status = /^worker exited with code: (\d+)/.exec(messageOf(error))?.[1];
  const reason = status
    ? `the environment exited with status ${status}`
    : `the environment crashed outside any call, with ${describeWithPlace(error)}`;
  return censorOf(error) ?? { ending: "infrastructure", reason };
}

/** A worker thread for one attempt. It starts at once, and runs none of the environment's code until told to. */
export class Thread {
  private readonly pool = new Piscina<Task, Outcome>({
    filename: WORKER,
    minThreads: 1,
    maxThreads: 1,
    // So that `end` can reach an environment whose step is waiting for ever.
    concurrentTasksPerWorker: 2,
    // Waiting on atomics between tasks would stall the environment's timers and sockets.
    atomics: "disabled",
    recordTiming: false,
    // A thread's own copy of the variables would reach neither the time zone nor native code.
    env: SHARE_ENV as unknown as Record<string, string>,
  });
  private readonly children = new Set<number>();
  private crash: Censor | undefined;

  constructor() {
    this.pool.on("message", (notice: Notice) => this.handleNotice(notice));
    // The pool replaces a thread that dies between tasks, and the new one must never be taken for it.
    this.pool.on("error", (error) => {
      this.crash ??= censorOfCrash(error);
    });
    this.pool.threads[0]?.once("exit", (status) => {
      this.crash ??= censorOfCrash(`worker exited with code: ${status}`);
    });
  }

  async run(task: Task): Promise<Outcome> {
    if (this.crash) return { censor: this.crash };
    try {
      return await this.pool.run(task);
    } catch (error) {
      this.crash = censorOfCrash(error);
      return { censor: this.crash };
    }
  }

  /** Once this resolves, nothing of the attempt runs any more. */
  async destroy(): Promise<void> {
    await this.pool.destroy();
    for (const pid of this.children) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
    restoreProcess();
  }

  private handleNotice(notice: Notice): void {
    if (typeof notice !== "object" || notice === null) return;
    if ("childStarted" in notice) this.children.add(notice.childStarted);
    if ("childEnded" in notice) this.children.delete(notice.childEnded);
    if ("chdir" in notice) {
      process.chdir(notice.chdir);
      Atomics.store(notice.done, 0, 1);
      Atomics.notify(notice.done, 0);
    }
  }
}
