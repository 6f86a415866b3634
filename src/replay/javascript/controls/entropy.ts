import { crypto, intercept, types } from "../builtins.js";
import type { Stream } from "./stream.js";
import type { TapedCall } from "./tape-player.js";

const MOST_OPTIONS = 64;

/** Where one call's pinned values come from, and the tape that may then override them. */
interface Source {
  stream: Stream;
  taped?: TapedCall;
}

/** Counts a draw, and gives where to take it from, or undefined for the operating system's. */
export type EntropySource = (api: string) => Source | undefined;

/** Makes a pinned result from the real one, so that Node still checks the arguments and chooses the type. */
type Pin = (source: Source, real: unknown, args: unknown[]) => unknown;

/** Each element of a wide integer array is a number of its own to the tools, so it is one draw. */
function overrideElements(taped: TapedCall, bytes: Uint8Array, width: number): void {
  const Elements = width === 2 ? Uint16Array : width === 4 ? Uint32Array : BigUint64Array;
  const elements = new Elements(bytes.buffer as ArrayBuffer, bytes.byteOffset, bytes.length / width);
  for (const [at, pinned] of elements.entries()) {
    if (taped.isFull) return;
    const value = taped.below(2n ** BigInt(8 * width), BigInt(pinned));
    elements[at] = width === 8 ? value : Number(value);
  }
}

const fill: Pin = ({ stream, taped }, real, [, offset = 0, size]) => {
  const target = real as ArrayBuffer | NodeJS.ArrayBufferView;
  const bytes = ArrayBuffer.isView(target)
    ? new Uint8Array(target.buffer, target.byteOffset, target.byteLength)
    : new Uint8Array(target);
  const width = types.isTypedArray(target) ? target.BYTES_PER_ELEMENT : 1;
  const start = Number(offset) * width;
  const filled = bytes.subarray(start, size === undefined ? undefined : start + Number(size) * width);
  stream.fill(filled);
  if (taped && width > 1) overrideElements(taped, filled, width);
  else taped?.fill(filled);
  return real;
};

const fillAll: Pin = (source, real) => fill(source, real, []);

const integer: Pin = ({ stream, taped }, _, [first, second]) => {
  const [min, max] = second === undefined ? [0, Number(first)] : [Number(first), Number(second)];
  const count = max - min;
  const pinned = Math.floor(stream.next() * count);
  if (!taped) return min + pinned;
  const options = count <= MOST_OPTIONS ? Array.from({ length: count }, (_, at) => String(min + at)) : undefined;
  return min + Number(taped.below(BigInt(count), BigInt(pinned), options));
};

const uuid: Pin = ({ stream, taped }) => {
  const bytes = Buffer.alloc(16);
  stream.fill(bytes);
  taped?.fill(bytes);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | 0x40, 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex").replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
};

/** Sends UUIDs and random bytes through `draw`. Key generation stays inside OpenSSL, so it is counted but never pinned. */
export function patchEntropy(draw: EntropySource): void {
  const patch = (owner: object, name: string, pin: Pin, synchronous = Reflect.get(owner, name)) =>
    intercept(owner, name, (proceed, args) => {
      const source = draw(`crypto.${name}`);
      if (!source) return proceed();
      const callback = args.at(-1);
      if (typeof callback !== "function") return pin(source, proceed(), args);
      // Drawn at the call: the thread pool could finish two requests in either order.
      const given = args.slice(0, -1);
      const result = pin(source, synchronous(...given), given);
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
