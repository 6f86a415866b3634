import { crypto, intercept, types } from "../builtins.js";
import type { Stream } from "./stream.js";

/** Counts a draw, and gives the stream to take it from, or undefined for the operating system's. */
export type EntropySource = (api: string) => Stream | undefined;

/** Makes a pinned result from the real one, so that Node still checks the arguments and chooses the type. */
type Pin = (stream: Stream, real: unknown, args: unknown[]) => unknown;

const fill: Pin = (stream, real, [, offset = 0, size]) => {
  const target = real as ArrayBuffer | NodeJS.ArrayBufferView;
  const bytes = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const width = types.isTypedArray(target) ? target.BYTES_PER_ELEMENT : 1;
  const start = Number(offset) * width;
  stream.fill(bytes.subarray(start, size === undefined ? undefined : start + Number(size) * width));
  return real;
};

const fillAll: Pin = (stream, real) => fill(stream, real, []);

const integer: Pin = (stream, _, [first, second]) => {
  const [min, max] = second === undefined ? [0, Number(first)] : [Number(first), Number(second)];
  return min + Math.floor(stream.next() * (max - min));
};

const uuid: Pin = (stream) => {
  const bytes = Buffer.alloc(16);
  stream.fill(bytes);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x40, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
};

/** Sends UUIDs and random bytes through `draw`. Key generation stays inside OpenSSL, so it is counted but never pinned. */
export function patchEntropy(draw: EntropySource): void {
  const patch = (owner: object, name: string, pin: Pin, synchronous = Reflect.get(owner, name)) =>
    intercept(owner, name, (proceed, args) => {
      const stream = draw(`crypto.${name}`);
      if (!stream) return proceed();
      const callback = args.at(-1);
      if (typeof callback !== "function") return pin(stream, proceed(), args);
      // Drawn at the call: the thread pool could finish two requests in either order.
      const given = args.slice(0, -1);
      const result = pin(stream, synchronous(...given), given);
      setImmediate(() => callback(null, result));
      return undefined;
    });
  patch(crypto, "randomFill", fill, crypto.randomFillSync);
  patch(crypto, "randomFillSync", fill);
  patch(crypto, "pseudoRandomBytes", fillAll);
  patch(crypto, "randomBytes", fillAll);
  patch(crypto, "randomInt", integer);
  patch(crypto, "randomUUID", uuid);
  const webCrypto = Object.getPrototypeOf(crypto.webcrypto) as object;
  patch(webCrypto, "getRandomValues", fillAll);
  patch(webCrypto, "randomUUID", uuid);
  for (const name of ["generateKey", "generateKeySync", "generateKeyPair", "generateKeyPairSync"]) {
    intercept(crypto, name, (proceed) => {
      draw(`crypto.${name}`);
      return proceed();
    });
  }
}
