/** A stdio proxy in front of an MCP server. Every byte passes unchanged, whether or not it can be recorded. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { pipeline } from "node:stream/promises";
import { type Json, memberOf, stringAt } from "../core/trace/json.js";
import { tryParseJson } from "../core/trace/parse-json.js";
import { InputError, messageOf } from "../support/errors.js";
import { withoutLogCommands } from "../support/log-commands.js";
import { printable } from "../support/text.js";
import { McpRecording, type McpRecordingOptions } from "./mcp-recording.js";
import { refuseForeignFile } from "./output.js";

const NEWLINE = 0x0a;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const DRAIN_MS = 1000;

/** Each line with its newline, and whatever follows the last. */
async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let parts: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      yield Buffer.concat([...parts, chunk.subarray(start, end + 1)]);
      [parts, start] = [[], end + 1];
    }
    if (start < chunk.length) parts.push(chunk.subarray(start));
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

/** Watches both directions. If recording fails, the session goes on, and its trace stays marked incomplete. */
class Tap {
  private recording: McpRecording | undefined;
  private clientLeft = false;
  private handshake = Promise.resolve();
  private handshakeDone = () => {};

  constructor(options: McpRecordingOptions) {
    this.recording = new McpRecording(options);
  }

  async *fromClient(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const line of linesOf(chunks)) {
      for (const message of this.messagesOf(line)) {
        const method = stringAt(message, "method");
        if (method === "initialize") this.handshake = new Promise((done) => (this.handshakeDone = done));
        // The starting state is that of a server that has started, even if the client does not wait for it.
        if (method === "tools/call") await this.handshake;
        this.record((recording) => recording.add(message));
      }
      yield line;
    }
    this.clientLeft = true;
    if (this.recording?.session.isIdle) this.finish();
  }

  async *fromServer(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const line of linesOf(chunks)) {
      for (const message of this.messagesOf(line)) {
        this.record((recording) => recording.add(message));
        if (memberOf(message, "result") ?? memberOf(message, "error")) this.handshakeDone();
      }
      if (this.clientLeft && this.recording?.session.isIdle) this.finish();
      yield line;
    }
  }

  /** Ends the trace, if possible before the server exits, since a replay reads the last state of a running server. */
  finish(): void {
    this.record((recording) => recording.finish());
    this.recording = undefined;
  }

  private messagesOf(line: Buffer): Json[] {
    const text = line.toString();
    const value = tryParseJson(text);
    if (value === undefined && text.includes('"jsonrpc"')) this.recording?.lose();
    return value === undefined ? [] : [value].flat();
  }

  private record(action: (recording: McpRecording) => void): void {
    try {
      if (this.recording) action(this.recording);
    } catch (error) {
      this.recording = undefined;
      process.stderr.write(`samerun: recording stopped: ${withoutLogCommands(printable(messageOf(error)))}\n`);
    }
  }
}

/** Runs the server until it exits, and gives its exit code. */
export async function recordMcp({ command, ...options }: McpRecordingOptions & { command: string[] }): Promise<number> {
  const [program = "", ...args] = command;
  if (options.out !== undefined) await refuseForeignFile(options.out);
  const tap = new Tap(options);
  const server = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  await once(server, "spawn").catch((error) => {
    throw new InputError(`cannot start the MCP server "${program}": ${messageOf(error)}. Give its program after --.`);
  });
  const exited = once(server, "exit") as Promise<[number | null, NodeJS.Signals | null]>;
  for (const signal of SIGNALS) {
    process.removeAllListeners(signal).on(signal, () => {
      tap.finish();
      server.kill(signal);
    });
  }
  // Either side may hang up at any time.
  pipeline(process.stdin, (chunks) => tap.fromClient(chunks), server.stdin).catch(() => {});
  const answered = pipeline(server.stdout, (chunks) => tap.fromServer(chunks), process.stdout, { end: false });
  const drained = answered.catch(() => {});
  const [code, signal] = await exited;
  // A process that the server left behind could hold its output open for ever.
  const patience = setInterval(
    () => process.stdout.writableNeedDrain || server.stdout.readableLength || server.stdout.destroy(),
    DRAIN_MS,
  );
  await drained;
  clearInterval(patience);
  tap.finish();
  process.stdin.destroy();
  return signal ? 128 + constants.signals[signal] : (code ?? 0);
}
