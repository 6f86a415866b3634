import { once } from "node:events";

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
