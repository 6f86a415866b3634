import { isUtf8 } from "node:buffer";
import { createReadStream } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, InputError, messageOf } from "../support/errors.js";

const MIB = 1024 * 1024;
/** The most text that is held at once: one line, or a file that is not line by line. */
export const MAX_TEXT = 256 * MIB;
const MAX_DECOMPRESSED = 16 * 1024 * MIB;
const SMALL_FILE = 256 * 1024;

async function* byteChunks(path: string): AsyncGenerator<Buffer> {
  const handle = await open(path);
  const start = await handle.read(Buffer.allocUnsafe(SMALL_FILE), 0, SMALL_FILE, 0).finally(() => handle.close());
  const head = start.buffer.subarray(0, start.bytesRead);
  const gzipped = head[0] === 0x1f && head[1] === 0x8b;
  if (!gzipped) {
    yield head;
    if (head.length === SMALL_FILE) yield* createReadStream(path, { start: SMALL_FILE, highWaterMark: MIB });
    return;
  }
  const unzipped: Readable = pipeline(createReadStream(path), createGunzip({ chunkSize: SMALL_FILE }), () => {});
  let size = 0;
  for await (const chunk of unzipped as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_DECOMPRESSED) throw new InputError("it unpacks to more than the limit of 16 GiB; split it");
    yield chunk;
  }
}

function encodingOf(head: Buffer): string {
  if ((head[0] === 0xff && head[1] === 0xfe) || (head[0] && head[1] === 0 && head[2] && head[3] === 0)) {
    return "utf-16le";
  }
  return head[0] === 0xfe && head[1] === 0xff ? "utf-16be" : "utf-8";
}

/** Stands where bytes were not valid in the file's encoding, so that damage costs only the line that holds it. */
export const UNDECODABLE = "\udfff\udfff\udfff";

function decodeUtf8(bytes: Buffer): string {
  return isUtf8(bytes) ? bytes.toString() : bytes.toString().replaceAll("\ufffd", UNDECODABLE);
}

/** The end of the last whole character in `bytes`. */
function characterBoundary(bytes: Buffer): number {
  let lead = bytes.length - 1;
  while (lead > bytes.length - 4 && ((bytes[lead] ?? 0) & 0xc0) === 0x80) lead--;
  return (bytes[lead] ?? 0) >= 0xc0 ? lead : bytes.length;
}

async function* decodedChunks(path: string): AsyncGenerator<string> {
  let wide: InstanceType<typeof TextDecoder> | undefined;
  let rest: Buffer | undefined;
  for await (let chunk of byteChunks(path)) {
    if (!wide && !rest) {
      const encoding = encodingOf(chunk);
      if (encoding !== "utf-8") wide = new TextDecoder(encoding, { fatal: true });
      else if (chunk[0] === 0xef && chunk[1] === 0xbb && chunk[2] === 0xbf) chunk = chunk.subarray(3);
    }
    if (wide) {
      yield wide.decode(chunk, { stream: true });
      continue;
    }
    const bytes: Buffer = rest?.length ? Buffer.concat([rest, chunk]) : chunk;
    const boundary = characterBoundary(bytes);
    rest = bytes.subarray(boundary);
    yield decodeUtf8(bytes.subarray(0, boundary));
  }
  yield wide ? wide.decode() : decodeUtf8(rest ?? Buffer.alloc(0));
}

const REASONS: Record<string, string> = {
  ENOENT: "no such file",
  EACCES: "permission denied",
  EISDIR: "it is a folder, not a file",
  Z_BUF_ERROR: "the gzip data ends early (is it truncated?)",
  Z_DATA_ERROR: "the gzip data is damaged",
  ERR_ENCODING_INVALID_ENCODED_DATA: "it is not valid UTF-16; save it as UTF-8",
};

/** A file's text in pieces, whether it is gzipped or not, UTF-8 or UTF-16, with or without a byte order mark. */
export async function* textChunks(path: string): AsyncGenerator<string> {
  try {
    yield* decodedChunks(path);
  } catch (error) {
    throw new InputError(REASONS[codeOf(error) ?? ""] ?? messageOf(error));
  }
}

export const NOT_UTF8 = "it holds bytes that are not UTF-8; save the file as UTF-8";

/** A whole file as text. Line endings are left as they are. */
export async function readText(path: string): Promise<string> {
  let text = "";
  for await (const chunk of textChunks(path)) {
    text += chunk;
    if (text.length > MAX_TEXT) throw new InputError("it is over the limit of 256 MiB; write it as JSON Lines");
  }
  const damage = text.indexOf(UNDECODABLE);
  if (damage >= 0) throw new InputError(`line ${text.slice(0, damage).split("\n").length}: ${NOT_UTF8}`);
  return text;
}

/** Lines without their LF, holding no more than one in memory. */
export async function* readLines(path: string): AsyncGenerator<string> {
  let partial = "";
  for await (const chunk of textChunks(path)) {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      yield partial + chunk.slice(start, end);
      partial = "";
      start = end + 1;
    }
    partial += chunk.slice(start);
    if (partial.length > MAX_TEXT) throw new InputError("a line is over the limit of 256 MiB; write one run a line");
  }
  if (partial) yield partial;
}
