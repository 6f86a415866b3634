import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type JSONRPCMessage, JSONRPCMessageSchema } from "@modelcontextprotocol/sdk/types.js";
import type { JsonText } from "../../core/trace/json.js";
import { linesOf } from "../../support/lines.js";
import { Fault } from "../javascript/faults.js";
import { signalQuietly } from "../process-tree.js";

const STDERR_TAIL = 2000;

export interface ServerLaunch {
  words: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

function messageOfLine(line: string): JSONRPCMessage | undefined {
  try {
    return JSONRPCMessageSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/**
 * A server over stdio, as a transport for the official client. The SDK's own passes every message through JSON.parse
 * and JSON.stringify, which would turn 25.0 into 25, and skips noise that should end the attempt.
 */
export class ServerProcess implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** Rejects once the server has exited, or has broken the protocol. */
  readonly failure: Promise<never>;
  /** Set once it has answered `initialize`. Dying before that is most likely a fault in the user's command. */
  ready = false;
  /** The arguments of the next `tools/call`, and then its reply, both as written. */
  call: { arguments: JsonText; id?: unknown; reply?: string } = { arguments: "{}" };
  private readonly child: ChildProcessWithoutNullStreams;
  private readonly exited: Promise<void>;
  private reject: (fault: Fault) => void = () => {};
  private stderr = "";

  constructor({ words: [program = "", ...args], cwd, env }: ServerLaunch) {
    this.failure = new Promise((_, reject) => {
      this.reject = reject;
    });
    this.failure.catch(() => {});
    // Its own process group, so that whatever it starts ends with it.
    this.child = spawn(program, args, { cwd, env, detached: true });
    this.child.stdin.on("error", () => {});
    this.child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_TAIL);
    });
    this.child.on("error", (error) => this.fail(`could not start: ${error.message}`, true));
    this.child.on("exit", () => this.kill());
    this.exited = new Promise((done) => {
      this.child.on("close", (code, signal) => {
        this.fail(`exited with ${signal ? `signal ${signal}` : `code ${code}`}${this.errorLine()}`, !this.ready);
        done();
      });
    });
  }

  get group(): number | undefined {
    return this.child.pid;
  }

  async start(): Promise<void> {
    linesOf(this.child.stdout).on("data", (line: string) => line.trim() && this.receive(line));
  }

  async send(message: JSONRPCMessage): Promise<void> {
    let line = JSON.stringify(message);
    if ("method" in message && "id" in message && message.method === "tools/call") {
      this.call.id = message.id;
      const params = `{"name":${JSON.stringify(message.params?.name)},"arguments":${this.call.arguments}}`;
      line = `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"method":"tools/call","params":${params}}`;
    }
    this.child.stdin.write(`${line}\n`);
  }

  /** The folder is thrown away, so there is nothing for the server to save. */
  async close(): Promise<void> {
    this.kill();
    this.child.stdout.destroy();
    this.child.stderr.destroy();
    await this.exited;
    this.onclose?.();
  }

  kill(): void {
    if (this.group) signalQuietly(-this.group, "SIGKILL");
  }

  private receive(line: string): void {
    const message = messageOfLine(line);
    if (!message) {
      this.fail(`printed something other than MCP on stdout (log to stderr): ${JSON.stringify(line.slice(0, 120))}`);
    } else if ("method" in message && /^(sampling|elicitation)\//.test(message.method)) {
      this.fail(`asked for ${message.method}, which no user or model is there to answer`);
    } else {
      if (!("method" in message) && message.id === this.call.id) this.call.reply = line;
      this.onmessage?.(message);
    }
  }

  /** The line that names the error: Python ends with it, and Node follows it with a stack. */
  private errorLine(): string {
    const lines = this.stderr.trim().split("\n");
    const line = (lines.findLast((each) => /^[\w.]*(Error|Exception)\b/.test(each)) ?? lines.at(-1))?.trim();
    return line ? `: ${line.slice(0, 300)}` : "";
  }

  private fail(what: string, setup = false): void {
    this.reject(new Fault({ ending: "infrastructure", reason: `the MCP server ${what}`, ...(setup && { setup }) }));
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
