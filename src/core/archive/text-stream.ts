import { isUtf8 } from "node:buffer";
import { createReadStream, readFileSync, type Stats, statSync } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { codeOf, InputError, messageOf } from "../../support/errors.js";
import { limitOf, theLimit } from "../../support/input-limits.js";

const CHUNK = 1024 * 1024;
/** Deflate cannot pack more tightly than this. */
const BEST_GZIP_RATIO = 1040;

/** Gzip files that have been measured, by path, size and time, and whether each is within the limit. */
const measured = new Map<string, Promise<boolean>>();

function unzipped(path: string): AsyncIterable<Buffer> {
  return pipeline(createReadStream(path), createGunzip({ chunkSize: CHUNK }), () => {});
}

/** Unpacking alone is quick, and spares us reading gigabytes line by line only to refuse them. */
async function unpacksWithinLimit(path: string): Promise<boolean> {
  let size = 0;
  try {
    for await (const chunk of unzipped(path)) {
      size += chunk.length;
      if (size > limitOf("decompressed")) return false;
    }
  } catch {
    // Reading will get as far as the damage, and report it.
  }
  return true;
}

async function* gzipChunks(path: string, { size, mtimeMs }: Stats): AsyncGenerator<Buffer> {
  if (size * BEST_GZIP_RATIO > limitOf("decompressed")) {
    const key = JSON.stringify([path, size, mtimeMs, limitOf("decompressed")]);
    if (!measured.has(key)) measured.set(key, unpacksWithinLimit(path));
    if (!(await measured.get(key))) throw new InputError(`it unpacks to more than ${theLimit("decompressed")}`);
  }
  yield* unzipped(path);
}

/** A file's bytes, unpacked if it is gzipped, within the limits on input. */
export async function* byteChunks(path: string): AsyncGenerator<Buffer> {
  const stats = statSync(path);
  if (stats.size > limitOf("file")) throw new InputError(`it is over ${theLimit("file")}`);
  // Archives of many small files are the usual kind, and a stream costs more than reading one.
  const whole = stats.size <= CHUNK ? readFileSync(path) : undefined;
  let first = true;
  for await (const chunk of whole
    ? [whole]
    : (createReadStream(path, { highWaterMark: CHUNK }) as AsyncIterable<Buffer>)) {
    if (first && chunk[0] === 0x1f && chunk[1] === 0x8b) return yield* gzipChunks(path, stats);
    first = false;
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
    if (text.length > limitOf("document"))
      throw new InputError(`it is not JSON Lines, and is over ${theLimit("document")}`);
  }
  const damage = text.indexOf(UNDECODABLE);
  if (damage >= 0) throw new InputError(`line ${text.slice(0, damage).split("\n").length}: ${NOT_UTF8}`);
  return text;
}

/** Lines without their LF, holding no more than one in memory. */
export async function* readLines(path: string): AsyncGenerator<string> {
  let partial = "";
  let number = 1;
  const checked = (line: string) => {
    if (line.length > limitOf("line")) throw new InputError(`line ${number} is over ${theLimit("line")}`);
    return line;
  };
  for await (const chunk of textChunks(path)) {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      yield checked(partial + chunk.slice(start, end));
      number++;
      partial = "";
      start = end + 1;
    }
    partial = checked(partial + chunk.slice(start));
  }
  if (partial) yield partial;
}
