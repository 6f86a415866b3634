/** A Node host's end of the protocol: requests on descriptor 3, and replies on 4. */
import { existsSync, readFileSync } from "node:fs";
import { Socket } from "node:net";
import { decodeLine, encodeLine, type Load, type Reply, type Request } from "../../core/environment/protocol.js";
import { linesOf } from "../../support/lines.js";

/** System V's shared memory, semaphores and queues. Outside the sandbox they are the machine's, and not ours. */
const IPC_TABLES = process.env.SAMERUN_SANDBOX
  ? ["shm", "sem", "msg"].map((kind) => `/proc/sysvipc/${kind}`).filter(existsSync)
  : [];

const hasIpcObjects = () => IPC_TABLES.some((table) => readFileSync(table, "utf8").trim().includes("\n"));

export class Channel {
  private readonly replies = new Socket({ fd: 4, readable: false }).on("error", () => {});

  send(reply: Reply): void {
    this.replies.write(encodeLine("idle" in reply && hasIpcObjects() ? { ...reply, spent: true } : reply));
  }

  /** Handles the requests one after another, and calls `onStop` when the runner has gone or asks the host to. */
  serve(handle: (request: Load | Request) => Promise<void>, onStop: () => void): void {
    let queue = Promise.resolve();
    linesOf(new Socket({ fd: 3, writable: false }))
      .on("data", (line: string) => {
        if (line === "") return;
        const request = decodeLine(line) as Load | Request | undefined;
        if (!request) throw new Error("a request was damaged");
        queue = queue.then(() => handle(request));
      })
      .on("close", onStop)
      .on("error", onStop);
    process.on("SIGTERM", onStop);
  }

  /** Exits once the last replies have left. */
  exit(): void {
    this.replies.end(() => process.exit(0));
  }
}
