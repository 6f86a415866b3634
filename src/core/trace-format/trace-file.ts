import { appendFileSync, closeSync, fstatSync, mkdirSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { InputError, messageOf } from "../../support/errors.js";
import { sha256 } from "../../support/hash.js";
import type { Trace } from "../trace/trace.js";
import { encodeTrace } from "./encode.js";

const NEWLINE = 0x0a;
const MAX_NAME = 120;

/** Whether an `--out` names one file for all runs, and not a folder. */
export const isTraceFileName = (path: string) => /\.jsonl$/i.test(path);

/** A file name for the run of this id that is safe on any file system, and that no other id has. */
export function traceFileName(id: string): string {
  const plain = /^[a-z0-9][a-z0-9_-]*$/.test(id) && id.length <= MAX_NAME;
  const stem = id.replace(/[^\w-]+/g, "-").slice(-MAX_NAME);
  return plain ? `${id}.jsonl` : `${stem.replace(/^-+/, "") || "run"}.${sha256(id).slice(0, 12)}.jsonl`;
}

/** A trace file open for writing. Nothing is buffered, so a killed process loses at most the line under way. */
export class TraceFile {
  private readonly descriptor: number;

  /** Makes the file's folder if need be. */
  constructor(
    readonly path: string,
    mode: "append" | "replace" = "append",
  ) {
    this.descriptor = this.writing(() => {
      mkdirSync(dirname(path), { recursive: true });
      return openSync(path, mode === "append" ? "a+" : "w+");
    });
    if (this.endsMidLine()) this.append("\n");
  }

  write(trace: Trace): void {
    this.append(encodeTrace(trace));
  }

  /** Adds lines that the `encode` functions made. */
  append(lines: string): void {
    this.writing(() => appendFileSync(this.descriptor, lines));
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private endsMidLine(): boolean {
    const { size } = fstatSync(this.descriptor);
    const last = Buffer.alloc(1);
    return size > 0 && readSync(this.descriptor, last, 0, 1, size - 1) === 1 && last[0] !== NEWLINE;
  }

  private writing<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw new InputError(`cannot write ${this.path}: ${messageOf(error)}`);
    }
  }
}
