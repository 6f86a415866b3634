/** Results go to stdout, and progress to stderr. All of both passes through here, so that a CI log gets no commands. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { fstatSync } from "node:fs";
import { SingleBar } from "cli-progress";
import { inOneLine } from "../report/document/document.js";
import { InputError } from "../support/errors.js";
import { withoutLogCommands } from "../support/log-commands.js";
import { printable, toJson } from "../support/text.js";

const BATCH = 64 * 1024;
const PLAIN_LINE_MS = 10_000;

/** Writes to stdout, no faster than its reader takes it. Each piece is whole lines or whole elements. */
export async function print(pieces: Iterable<string>, guard: typeof verbatim = withoutLogCommands): Promise<void> {
  let batch = "";
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH) continue;
    if (!process.stdout.write(guard(batch))) await once(process.stdout, "drain");
    batch = "";
  }
  process.stdout.write(guard(batch));
}

let commandsStopped = false;

/** The guard for CSV and lists of ids, which have no escapes: the text stays, and the CI system is kept from it. */
export function verbatim(text: string): string {
  if (commandsStopped || withoutLogCommands(text) === text) return text;
  const { GITHUB_ACTIONS, TF_BUILD, TEAMCITY_VERSION } = process.env;
  if (GITHUB_ACTIONS) {
    // Commands are never resumed, since the runner may read stderr ahead of stdout. The next step has them again.
    process.stderr.write(`::stop-commands::${randomUUID()}\n`);
    commandsStopped = true;
  } else if ((TF_BUILD || TEAMCITY_VERSION) && !fstatSync(process.stdout.fd).isFile()) {
    throw new InputError(
      "this output holds text that the CI system would obey as a command. Write it to a file, with >.",
    );
  }
  return text;
}

export function printJson(result: object): Promise<void> {
  return print([`${toJson({ version: 1, ...result })}\n`]);
}

/** Each item stays on one line, even if it holds an archive's id or message with a line break. */
export function joinLines(lines: string[]): string {
  return lines.map((line) => inOneLine(printable(line))).join("\n");
}

export function printLines(lines: string[], guard?: typeof verbatim): Promise<void> {
  return print(lines.length > 0 ? [`${joinLines(lines)}\n`] : [], guard);
}

/** Writes a line of progress or warning to stderr. */
export function tell(message: string): void {
  process.stderr.write(`${withoutLogCommands(printable(message))}\n`);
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
