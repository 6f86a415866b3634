/** A stdio proxy in front of an MCP server. Every byte passes unchanged, whether or not it can be recorded. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { accessSync, constants, mkdirSync } from "node:fs";
import os from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { McpSession, STRUCTURED_SETTING } from "../core/archive/mcp-session.js";
import { type Json, memberOf, stringAt } from "../core/trace/json.js";
import { tryParseJson } from "../core/trace/parse-json.js";
import { encodeEnd, encodeStart, encodeState, encodeStep } from "../core/trace-format/encode.js";
import { isTraceFileName, TraceFile, traceFileName } from "../core/trace-format/trace-file.js";
import { checkedFolder, RECORDED_FOLDER } from "../replay/mcp/plan.js";
import { realPath } from "../replay/user/project.js";
import { folderState } from "../replay/working-folder/folder-state.js";
import { InputError, messageOf } from "../support/errors.js";
import { withoutLogCommands } from "../support/log-commands.js";
import { isInside } from "../support/paths.js";
import { printable } from "../support/text.js";
import { refuseForeignFile } from "./output.js";

export interface McpRecordingOptions {
  /** A folder that gets a file for each session, or a .jsonl file to append to. */
  out?: string | undefined;
  /** The folder that holds the server's state. */
  folder?: string | undefined;
  id?: string | undefined;
}

/** The trace of one MCP session, written as its calls are answered. A session without calls leaves none. */
class McpRecording {
  readonly session = new McpSession();
  private readonly id: string;
  private readonly path: string;
  private readonly folder: string | undefined;
  private file: TraceFile | undefined;
  private family = "mcp";
  private steps = 0;
  private gap: { reason: string; after: number } | undefined;

  constructor({ out = "recorded", folder, id }: McpRecordingOptions) {
    const unique = `${new Date().toISOString().replace(/\D/g, "").slice(0, 14)}-${randomBytes(3).toString("hex")}`;
    this.id = id ?? `mcp-${unique}`;
    this.path = isTraceFileName(out) ? out : join(out, traceFileName(id ? `${id}-${unique}` : this.id));
    this.folder = folder === undefined ? undefined : checkedFolder(folder);
    if (this.folder && isInside(realPath(dirname(this.path)), this.folder)) {
      throw new InputError(`--out ${out} lies in the server's folder, where it would change the state; move it.`);
    }
    try {
      mkdirSync(dirname(this.path), { recursive: true });
      accessSync(dirname(this.path), constants.W_OK);
    } catch (error) {
      throw new InputError(`cannot write ${this.path}: ${messageOf(error)}. Give --out an absolute path that you own.`);
    }
  }

  get hasBegun(): boolean {
    return this.file !== undefined;
  }

  /** Call with each message before passing it on. */
  add(message: Json): void {
    this.family = stringAt(message, "result", "serverInfo", "name") ?? this.family;
    if (stringAt(message, "method") === "tools/call" && !this.file) this.begin();
    this.session.add(message);
    if (this.file && this.session.isIdle) this.writeSteps(this.file);
  }

  /** A line that may have been a call or a result could not be read. */
  lose(): void {
    this.gap ??= { reason: "a message of the session was not JSON", after: this.session.calls };
  }

  finish(): void {
    const { file } = this;
    if (!file) return;
    const unanswered = this.session.isIdle ? undefined : "the session ended before every call was answered";
    this.writeSteps(file);
    if (!unanswered) this.writeState(file);
    const incomplete = this.gap?.reason ?? unanswered;
    file.append(
      encodeEnd(this.steps, { archived: {}, incomplete, stepsUnknown: incomplete, gapAfter: this.gap?.after }),
    );
    file.close();
  }

  private begin(): void {
    const timezone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    const settings = {
      ...(timezone && timezone !== "Etc/Unknown" && { timezone }),
      ...(this.folder && { [RECORDED_FOLDER]: this.folder }),
      [STRUCTURED_SETTING]: true,
    };
    this.file = new TraceFile(this.path);
    this.file.append(encodeStart({ id: this.id, family: this.family, environment: "mcp", task: "{}", settings }));
    this.writeState(this.file);
  }

  private writeSteps(file: TraceFile): void {
    const { steps, orphans, orphanAfter = 0 } = this.session.take();
    if (orphans > 0) {
      this.gap ??= { reason: "the server answered a call that was not seen", after: this.steps + orphanAfter };
    }
    for (const step of steps) file.append(encodeStep(++this.steps, step));
  }

  private writeState(file: TraceFile): void {
    if (this.folder) file.append(encodeState({ after: this.steps, tables: folderState(this.folder), whole: true }));
  }
}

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
  return signal ? 128 + os.constants.signals[signal] : (code ?? 0);
}
