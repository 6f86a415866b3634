/** Results go to stdout, and progress to stderr. */

import { once } from "node:events";
import { SingleBar } from "cli-progress";
import { inOneLine } from "../report/document/document.js";
import { toJson } from "../report/document/json.js";
import { printable } from "../support/text.js";

const BATCH = 64 * 1024;
const PLAIN_LINE_MS = 10_000;

/** Writes to stdout, no faster than its reader takes it. */
export async function print(pieces: Iterable<string>): Promise<void> {
  let batch = "";
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH) continue;
    if (!process.stdout.write(batch)) await once(process.stdout, "drain");
    batch = "";
  }
  process.stdout.write(batch);
}

export function printJson(result: object): Promise<void> {
  return print([`${toJson({ version: 1, ...result })}\n`]);
}

/** Each item stays on one line, even if it holds an archive's id or message with a line break. */
export function joinLines(lines: string[]): string {
  return lines.map((line) => inOneLine(printable(line))).join("\n");
}

export function printLines(lines: string[]): Promise<void> {
  return print(lines.length > 0 ? [`${joinLines(lines)}\n`] : []);
}

/** Writes a line of progress or warning to stderr. */
export function tell(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** A bar with an estimate on a terminal, and a plain line now and then elsewhere. */
export class Progress {
  private readonly bar?: SingleBar;
  private done = 0;
  private lastLine = performance.now();

  constructor(
    private readonly total: number,
    private readonly unit: string,
  ) {
    if (!process.stderr.isTTY) return;
    this.bar = new SingleBar({
      format: `{bar} {value}/{total} ${unit}, about {eta_formatted} left`,
      barCompleteChar: "\u2588",
      barIncompleteChar: "\u2591",
      barsize: 30,
      etaBuffer: 200,
      linewrap: true,
      clearOnComplete: true,
      gracefulExit: false,
      formatTime: (left) =>
        typeof left !== "number" ? "?" : left < 100 ? `${left} s` : `${Math.round(left / 60)} min`,
    });
    this.bar.start(total, 0);
  }

  advance(): void {
    this.done++;
    this.bar?.increment();
    if (this.bar || performance.now() - this.lastLine < PLAIN_LINE_MS) return;
    this.lastLine = performance.now();
    tell(`${this.done}/${this.total} ${this.unit}`);
  }

  /** Clears the bar first, so that the message does not run into it. */
  tell(message: string): void {
    if (this.bar) process.stderr.write("\r\u001b[2K");
    tell(message);
  }

  stop(): void {
    this.bar?.stop();
  }
}
