/** A HAR holds bodies without their compression, which a replay puts back. */
import zlib from "node:zlib";
import { Decompress } from "fzstd";
import { type Headers, headerOf } from "../../core/http/exchange.js";
import { checkLimit, limitOf } from "../../support/input-limits.js";

/** A stream that was left early has no end, and gives what it has. */
const partial = (finishFlush: number) => ({ finishFlush, maxOutputLength: limitOf("output") });

function inflate(bytes: Buffer): Buffer {
  // Some servers leave out the header that the standard asks for.
  const hasHeader = bytes.length > 1 && bytes.readUInt16BE() % 31 === 0 && (bytes.readUInt8() & 15) === 8;
  return (hasHeader ? zlib.inflateSync : zlib.inflateRawSync)(bytes, partial(zlib.constants.Z_SYNC_FLUSH));
}

function unzstd(bytes: Buffer): Buffer {
  const parts: Buffer[] = [];
  let size = 0;
  new Decompress((part) => {
    size += part.length;
    checkLimit("output", size, "it is over");
    parts.push(Buffer.from(part));
  }).push(bytes, true);
  return Buffer.concat(parts);
}

const gzip = {
  decode: (bytes: Buffer) => zlib.gunzipSync(bytes, partial(zlib.constants.Z_SYNC_FLUSH)),
  encode: (bytes: Buffer) => zlib.gzipSync(bytes),
};

const CODINGS = new Map<string, { decode(bytes: Buffer): Buffer; encode?(bytes: Buffer): Buffer }>([
  ["gzip", gzip],
  ["x-gzip", gzip],
  ["deflate", { decode: inflate, encode: (bytes) => zlib.deflateSync(bytes) }],
  [
    "br",
    {
      decode: (bytes) => zlib.brotliDecompressSync(bytes, partial(zlib.constants.BROTLI_OPERATION_FLUSH)),
      encode: (bytes) => zlib.brotliCompressSync(bytes, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } }),
    },
  ],
  ["zstd", { decode: unzstd }],
]);

const codingOf = (headers: Headers) => CODINGS.get(headerOf(headers, "content-encoding")?.trim().toLowerCase() ?? "");

/** Throws if the bytes are not what the headers say, or grow past the limit. */
export function decompressed(headers: Headers, bytes: Buffer): Buffer {
  return bytes.length > 0 ? (codingOf(headers)?.decode(bytes) ?? bytes) : bytes;
}

/** Where Node cannot compress in that way, the body goes without, and the headers say so. */
export function compressed(headers: Headers, bytes: Buffer): { headers: Headers; bytes: Buffer } {
  const coding = bytes.length > 0 ? codingOf(headers) : undefined;
  if (!coding) return { headers, bytes };
  if (coding.encode) return { headers, bytes: coding.encode(bytes) };
  return { headers: headers.filter(([name]) => name.toLowerCase() !== "content-encoding"), bytes };
}
