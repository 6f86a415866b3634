import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

/** A program that a test starts, watches and ends. */
export class Running {
  /** All that it has printed so far. */
  output = "";
  stdout = "";
  readonly exitCode: Promise<number | null>;
  private readonly child: ChildProcess;

  constructor(program: string, args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
    this.child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    this.child.stdout?.on("data", (text) => (this.stdout += text));
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.on("data", (text) => (this.output += text));
    this.exitCode = once(this.child, "close").then(([code]) => code);
  }

  async printed(text: string): Promise<void> {
    let ended = false;
    this.exitCode.then(() => (ended = true));
    while (!this.output.includes(text)) {
      if (ended) throw new Error(`it ended without printing "${text}":\n${this.output}`);
      await new Promise((done) => setTimeout(done, 20));
    }
  }

  get pid(): number {
    return this.child.pid as number;
  }

  signal(signal: NodeJS.Signals): void {
    this.child.kill(signal);
  }

  kill(signal: NodeJS.Signals = "SIGKILL"): Promise<number | null> {
    this.signal(signal);
    return this.exitCode;
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
