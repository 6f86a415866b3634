import type { Trace } from "../trace/trace.js";
import type { ArchiveFile } from "./archive-file.js";

/** A problem costs only the run or the file that it is in. Its message gives the place, the cause and a remedy. */
export type ReadItem = { trace: Trace } | { unreadable: string } | { warning: string };

export interface Format {
  /** What `--input-format` calls it. */
  name: string;
  /** A few words for the list of formats in messages. */
  description: string;
  /**
   * `archive`: this format reads the file; say so for a broken or empty one too, if it looks like one of ours.
   * `companion`: it belongs to such an archive and is read with it, or not at all.
   */
  detect(file: ArchiveFile): Promise<"archive" | "companion" | undefined>;
  /** May also throw an InputError, which makes the rest of the file unreadable. */
  read(file: ArchiveFile): AsyncIterable<ReadItem>;
}
