/** Members of a zip file, read into memory. Nothing is ever extracted, so a member's name is only a label. */
import { buffer } from "node:stream/consumers";
import { crc32, inflateRawSync } from "node:zlib";
import { Decompress } from "fzstd";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { checkLimit, InputError } from "../../../plugin.js";

const [STORED, DEFLATE, ZSTD] = [0, 8, 93];

function unzstd(packed: Buffer, size: number): Buffer {
  const chunks: Buffer[] = [];
  let length = 0;
  new Decompress((chunk) => {
    length += chunk.length;
    if (length > size) throw new Error("it is larger than the zip declares");
    chunks.push(Buffer.from(chunk));
  }).push(packed, true);
  return Buffer.concat(chunks);
}

function unpack(packed: Buffer, { compressionMethod: method, uncompressedSize: size }: Entry): Buffer {
  if (method === STORED) return packed;
  if (method === DEFLATE) return inflateRawSync(packed, { maxOutputLength: size + 1 });
  if (method === ZSTD) return unzstd(packed, size);
  throw new InputError(`its compression method (${method}) is not deflate or zstd`);
}

export class Zip {
  private unpacked = 0;

  private constructor(
    private readonly file: ZipFile,
    /** Of members with one name, the last counts. */
    private readonly entries: Map<string, Entry>,
  ) {}

  static async open(path: string): Promise<Zip> {
    let file: ZipFile | undefined;
    try {
      file = await yauzl.openPromise(path, { autoClose: false, decodeStrings: false });
      const entries = new Map<string, Entry>();
      for await (const entry of file.eachEntry()) entries.set(String(entry.fileName), entry);
      return new Zip(file, entries);
    } catch (error) {
      file?.close();
      throw new InputError(
        `it is not a whole zip file (is it truncated, or still being written?): ${(error as Error).message}`,
      );
    }
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  async text(name: string): Promise<string | undefined> {
    const entry = this.entries.get(name);
    if (!entry) return undefined;
    checkLimit("document", Math.max(entry.uncompressedSize, entry.compressedSize), "it unpacks to more than");
    this.unpacked += entry.uncompressedSize;
    checkLimit("decompressed", this.unpacked, "the zip unpacks to more than");
    try {
      const bytes = unpack(
        await buffer(await this.file.openReadStreamPromise(entry, { decodeFileData: false })),
        entry,
      );
      if (crc32(bytes) !== entry.crc32) throw new Error("its checksum is wrong");
      return bytes.toString();
    } catch (error) {
      throw error instanceof InputError ? error : new InputError(`it is damaged: ${(error as Error).message}`);
    }
  }

  close(): void {
    this.file.close();
  }
}
