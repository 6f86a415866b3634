import { type ChildProcess, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { type Censor, decodeLine, encodeLine, type Reply } from "../core/environment/protocol.js";
import { limitOf, theLimit } from "../support/input-limits.js";
import { processTree, signalQuietly } from "./process-tree.js";
import type { Launch } from "./sandbox.js";

const STDERR_TAIL = 2000;

export interface HostListener {
  reply(reply: Reply): void;
  /** The host has exited, or has sent something that makes its replies unreliable. */
  broken(censor: Censor): void;
}

/** A host's operating-system process, and the lines to and from it. */
export class HostProcess {
  listener?: HostListener;
  /** It has not been told to stop, gone wrong or said that it is spent. */
  healthy = true;
  readonly exited: Promise<void>;
  readonly pid?: number;
  private readonly child: ChildProcess;
  private readonly requests: Writable;
  private running = true;
  private partial = "";
  private stderr = "";

  constructor({ command: [program = "", ...args], cwd, env }: Launch) {
    // Detached, so that Ctrl-C reaches only us, and we decide how its attempt is recorded.
    this.child = spawn(program, args, {
      cwd,
      env,
      detached: true,
      stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    });
    this.pid = this.child.pid;
    const [, , stderr, requests, replies] = this.child.stdio as [null, null, Readable, Writable, Readable];
    this.requests = requests.on("error", () => {});
    replies.setEncoding("utf8").on("data", (chunk: string) => this.receive(chunk));
    replies.on("error", () => {});
    stderr.setEncoding("utf8").on("data", (chunk: string) => {
      this.stderr = (this.stderr + chunk).slice(-STDERR_TAIL);
    });
    this.exited = new Promise((done) => {
      const gone = (how: string) => {
        this.running = false;
        this.fail({ ending: "infrastructure", reason: `the environment's process ${how}${this.lastErrorLine()}` });
        for (const stream of [stderr, requests, replies]) stream.destroy();
        done();
      };
      this.child.on("error", (error) => gone(`could not start: ${error.message}`));
      this.child.on("exit", (code, signal) => {
        this.running = false;
        const how = `ended with ${signal ? `signal ${signal}` : `exit code ${code}`}`;
        // Its last replies may still be on their way; but an orphan could hold the pipes open for ever.
        const patience = setTimeout(() => setImmediate(gone, how), 1000);
        this.child.on("close", () => {
          clearTimeout(patience);
          gone(how);
        });
      });
    });
  }

  send(message: object, { newLine = false } = {}): void {
    if (!this.requests.writableCorked) {
      this.requests.cork();
      process.nextTick(() => this.requests.uncork());
    }
    this.requests.write(`${newLine ? "\n" : ""}${encodeLine(message)}`);
  }

  /** The last line that it wrote to stderr, to explain a crash. */
  lastErrorLine(): string {
    const line = this.stderr.trim().split("\n").at(-1)?.trim();
    return line ? `: ${line.slice(0, 300)}` : "";
  }

  forgetStderr(): void {
    this.stderr = "";
  }

  residentMib(): number {
    return this.tree().reduce((sum, { residentKib }) => sum + residentKib, 0) / 1024;
  }

  /** The living processes of its tree. */
  processIds(): number[] {
    return this.tree().flatMap(({ pid, residentKib }) => (residentKib > 0 ? [pid] : []));
  }

  /** Lets the environment close, and kills whatever is left after `graceSeconds`. */
  async stop(graceSeconds: number): Promise<void> {
    this.healthy = false;
    // Signalling bubblewrap itself would end everything inside it at once.
    for (const { pid, name } of this.tree()) if (name !== "bwrap") signalQuietly(pid, "SIGTERM");
    this.requests.end();
    const deadline = setTimeout(() => this.kill(), graceSeconds * 1000);
    await this.exited;
    clearTimeout(deadline);
  }

  kill(): void {
    this.healthy = false;
    for (const { pid } of this.tree()) signalQuietly(pid, "SIGKILL");
  }

  private tree() {
    return this.running && this.pid ? processTree(this.pid) : [];
  }

  private fail(censor: Censor): void {
    this.healthy = false;
    this.listener?.broken(censor);
  }

  private receive(chunk: string): void {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      const line = this.partial + chunk.slice(start, end);
      this.partial = "";
      start = end + 1;
      if (line) this.deliver(decodeLine(line));
    }
    this.partial += chunk.slice(start);
    if (this.partial.length <= limitOf("state")) return;
    this.partial = "";
    this.fail({ ending: "resource", reason: `a reply of the environment was over ${theLimit("state")}` });
  }

  private deliver(message: unknown): void {
    if (typeof message !== "object" || message === null) {
      this.fail({ ending: "infrastructure", reason: "the environment's process sent a damaged message" });
      return;
    }
    if ("spent" in message) this.healthy = false;
    this.listener?.reply(message as Reply);
  }
}
