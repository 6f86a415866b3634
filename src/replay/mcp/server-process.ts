import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { JSONRPCMessage, Transport } from "@modelcontextprotocol/client";
import { linesOf } from "../../support/lines.js";
import { signalQuietly } from "../process-tree.js";
import type { Wire } from "./wire.js";

const STDERR_TAIL = 2000;

export interface ServerLaunch {
  words: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export class ServerProcess {
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly exited: Promise<void>;
  private stderr = "";
  private latest: Transport | undefined;

  /** @param speaksStdio Otherwise its stdout is a log. */
  constructor(
    { words: [program = "", ...args], cwd, env }: ServerLaunch,
    private readonly wire: Wire,
    speaksStdio: boolean,
  ) {
    // Its own process group, so that whatever it starts ends with it.
    this.child = spawn(program, args, { cwd, env, detached: true });
    this.child.stdin.on("error", () => {});
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL);
    });
    if (speaksStdio) linesOf(this.child.stdout).on("data", (line: string) => line.trim() && this.receive(line));
    else this.child.stdout.resume();
    this.child.on("error", (error) => wire.fail(`could not start: ${error.message}`, true));
    this.child.on("exit", () => this.kill());
    this.exited = new Promise((done) => {
      this.child.on("close", (code, signal) => {
        wire.fail(`exited with ${signal ? `signal ${signal}` : `code ${code}`}${this.errorLine()}`, !wire.ready);
        done();
      });
    });
  }

  get group(): number | undefined {
    return this.child.pid;
  }

  /** Closing it leaves the server running, so that another handshake can be tried. */
  transport(): Transport {
    const transport: Transport = {
      start: async () => {},
      send: async (message: JSONRPCMessage) => void this.child.stdin.write(`${this.wire.write(message)}\n`),
      close: async () => transport.onclose?.(),
    };
    this.latest = transport;
    return transport;
  }

  /** The folder is thrown away, so there is nothing for the server to save. */
  async close(): Promise<void> {
    this.kill();
    this.child.stdout.destroy();
    this.child.stderr.destroy();
    await this.exited;
  }

  kill(): void {
    if (this.group) signalQuietly(-this.group, "SIGKILL");
  }

  private receive(line: string): void {
    const message = this.wire.read(line, "printed something other than MCP on stdout (log to stderr)");
    if (message) this.latest?.onmessage?.(message);
  }

  /** The line that names the error: Python ends with it, and Node follows it with a stack. */
  private errorLine(): string {
    const lines = this.stderr.trim().split("\n");
    const line = (lines.findLast((each) => /^[\w.]*(Error|Exception)\b/.test(each)) ?? lines.at(-1))?.trim();
    return line ? `: ${line.slice(0, 300)}` : "";
  }
}

/** Keeps the last line that it read. If that names a process group when the pipe closes, it kills the group. */
const SCRIPT = 'while read -r line; do group=$line; done; [ -z "$group" ] || kill -s KILL -- "-$group"';

/** Ends the running server if the host dies. A sandbox sees to that itself, so there it does nothing. */
export class OrphanGuard {
  private readonly pipe = process.env.SAMERUN_SANDBOX
    ? undefined
    : spawn("/bin/sh", ["-c", SCRIPT], { cwd: "/", stdio: ["pipe", "ignore", "ignore"] }).stdin.on("error", () => {});

  /** Names the server's process group, or none. */
  watch(group?: number): void {
    this.pipe?.write(`${group ?? ""}\n`);
  }
}
