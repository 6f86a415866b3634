import { cpSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../helpers/files.js";

/** A copy of the files of one format version, beside `others`. The originals are never changed or made again. */
export function frozen(version: 1 | "gate-1", others: Record<string, string> = {}): string {
  const copy = tempFolder(others);
  cpSync(join(import.meta.dirname, "frozen", String(version)), copy, { recursive: true });
  return copy;
}
