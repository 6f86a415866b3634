import { randomBytes } from "node:crypto";
import { accessSync, constants, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { McpSession, STRUCTURED_SETTING } from "../core/archive/mcp-session.js";
import { type Json, stringAt } from "../core/trace/json.js";
import { encodeEnd, encodeStart, encodeState, encodeStep } from "../core/trace-format/encode.js";
import { isTraceFileName, TraceFile, traceFileName } from "../core/trace-format/trace-file.js";
import { checkedFolder, RECORDED_FOLDER } from "../replay/mcp/plan.js";
import { realPath } from "../replay/user/project.js";
import { folderState } from "../replay/working-folder/folder-state.js";
import { InputError, messageOf } from "../support/errors.js";
import { isInside } from "../support/paths.js";

export interface McpRecordingOptions {
  /** A folder that gets a file for each session, or a .jsonl file to append to. */
  out?: string | undefined;
  /** The folder that holds the server's state. */
  folder?: string | undefined;
  id?: string | undefined;
}

/** The trace of one MCP session, written as its calls are answered. A session without calls leaves none. */
export class McpRecording {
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
