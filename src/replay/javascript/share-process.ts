/** What a thread cannot do or undo by itself, and therefore asks of the host's main thread. */
import type { ChildProcess } from "node:child_process";
import { fs } from "./builtins.js";

export type Notice = { chdir: string; done: Int32Array } | { childStarted: number } | { childEnded: number };

const { parentPort } = process.getBuiltinModule("node:worker_threads");

function tell(notice: Notice): void {
  parentPort?.postMessage(notice);
}

/** Lets the environment change its working folder, and reports its child processes so that none outlasts it. */
export function shareProcess(): void {
  process.chdir = (folder) => {
    // Throws as chdir would, if it is not a folder.
    fs.opendirSync(folder).closeSync();
    const done = new Int32Array(new SharedArrayBuffer(4));
    tell({ chdir: folder, done });
    Atomics.wait(done, 0, 0);
  };
  process.getBuiltinModule("node:diagnostics_channel").subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      const { pid } = child;
      if (pid === undefined) return;
      tell({ childStarted: pid });
      child.once("exit", () => tell({ childEnded: pid }));
    });
  });
}
