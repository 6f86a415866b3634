import { basename, resolve } from "node:path";
import { InputError } from "../../support/errors.js";
import type { Json } from "../trace/json.js";
import type { Trace } from "../trace/trace.js";
import { type JsonRecord, readJsonRecords } from "./json-records.js";
import { NOT_UTF8, readLines, readText, textChunks, UNDECODABLE } from "./text-stream.js";

/** What reading gives: a run, or a problem with one. A message gives the place, the cause and a remedy. */
export type ReadItem = { trace: Trace } | { unreadable: string } | { warning: string };

export interface Format {
  /** What `--input-format` calls it. */
  name: string;
  /** A few words for the list of formats in messages. */
  description: string;
  /**
   * `archive`: this format reads the file. Say so for a broken or empty one too, so that `read` can report it.
   * `companion`: the file belongs to such an archive, as its scores do, and is not read on its own.
   */
  detect(file: ArchiveFile): Promise<"archive" | "companion" | undefined>;
  /** May also throw an InputError, which makes the rest of the file unreadable. */
  read(file: ArchiveFile): AsyncIterable<ReadItem>;
}

const HEAD_LENGTH = 64 * 1024;
const RECORDS_TO_TRY = 5;

/** A file that may be an archive. Its readers see through gzip, byte order marks and UTF-16. */
export class ArchiveFile {
  /** The absolute path. */
  readonly path: string;
  /** The file's name in lower case, without `.gz`. */
  readonly name: string;
  /** Other files that its traces were read from, which are hashed as inputs too. */
  readonly companions = new Set<string>();
  private headText?: Promise<string>;
  private firstValue?: Promise<Json | undefined>;
  /** Kept when detection has already parsed the whole file. */
  private allRecords?: JsonRecord[];

  /** @param source The path as the user would type it. */
  constructor(readonly source: string) {
    this.path = resolve(source);
    this.name = basename(source).toLowerCase().replace(/\.gz$/, "");
  }

  /** The name without its extensions, for ids. */
  get stem(): string {
    return basename(this.source).replace(/(\.[a-z]+)?(\.gz)?$/i, "");
  }

  /** Opens another file of the same archive, such as its scores. */
  companion(path: string): ArchiveFile {
    const file = new ArchiveFile(path);
    this.companions.add(file.path);
    return file;
  }

  /** The first 64 KiB or so of text, or "" if it cannot be read. It lets a format recognise a broken file. */
  head(): Promise<string> {
    this.headText ??= this.readHead();
    return this.headText;
  }

  /** The first top-level JSON value that parses, if one does near the start. */
  first(): Promise<Json | undefined> {
    this.firstValue ??= this.readFirst();
    return this.firstValue;
  }

  text(): Promise<string> {
    return readText(this.path);
  }

  /** Each line and its number. One that holds bytes which are not text has an `error`. */
  async *lines(): AsyncGenerator<{ text: string; line: number; error?: string }> {
    let line = 0;
    for await (const text of readLines(this.path)) {
      line++;
      yield text.includes(UNDECODABLE) ? { text, line, error: `line ${line}: ${NOT_UTF8}` } : { text, line };
    }
  }

  /** Each top-level JSON value. */
  async *records(): AsyncGenerator<JsonRecord> {
    yield* this.allRecords ?? readJsonRecords(this.path);
  }

  /** As `records`, with a top-level array standing for its items. */
  async *rows(): AsyncGenerator<JsonRecord> {
    for await (const record of this.records()) {
      if ("value" in record && Array.isArray(record.value)) {
        for (const value of record.value) yield { value, line: record.line };
      } else {
        yield record;
      }
    }
  }

  private async readHead(): Promise<string> {
    let head = "";
    try {
      for await (const chunk of textChunks(this.path)) {
        head += chunk;
        if (head.length >= HEAD_LENGTH) break;
      }
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    return head.slice(0, HEAD_LENGTH);
  }

  private async readFirst(): Promise<Json | undefined> {
    if (!/^[ \t]*[[{]/m.test(await this.head())) return undefined;
    const seen: JsonRecord[] = [];
    const found = () => seen.find((record) => "value" in record)?.value;
    try {
      for await (const record of readJsonRecords(this.path)) {
        if (found() !== undefined || seen.length === RECORDS_TO_TRY) return found();
        seen.push(record);
      }
      this.allRecords = seen;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    return found();
  }
}
