import { once } from "node:events";
import { inOneLine } from "../report/document/document.js";
import { toJson } from "../report/document/json.js";
import { printable } from "../support/text.js";

const BATCH = 64 * 1024;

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

/** Each stays one line, whatever id or message of an archive it holds. */
export function joinLines(lines: string[]): string {
  return lines.map((line) => inOneLine(printable(line))).join("\n");
}

export function printLines(lines: string[]): Promise<void> {
  return print(lines.length > 0 ? [`${joinLines(lines)}\n`] : []);
}
