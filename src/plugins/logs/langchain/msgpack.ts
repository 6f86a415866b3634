/**
 * Reads MessagePack as lossless JSON. The libraries turn the float 10.0 into the integer 10, which a Python tool can
 * tell apart. An extension is read as the value that LangGraph packs into it, so no class is ever looked up.
 */
import { checkLimit, InputError, type Json, objectOf, parseJson, scalarText } from "../../../plugin.js";

const broken = () => new InputError("a value in it is not MessagePack");

/** As Python's `json` spells it, so far as that tells a float from an integer. */
const floatOf = (value: number) =>
  parseJson(Number.isInteger(value) && Math.abs(value) < 1e21 ? value.toFixed(1) : String(value));

class Unpacker {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  value(depth: number): Json {
    checkLimit("nesting", depth, "a value in it is nested beyond");
    const tag = this.size(1);
    if (tag < 0x80) return tag;
    if (tag >= 0xe0) return tag - 0x100;
    if (tag < 0x90) return this.map(tag - 0x80, depth);
    if (tag < 0xa0) return this.list(tag - 0x90, depth);
    if (tag < 0xc0) return this.take(tag - 0xa0).toString();
    if (tag === 0xc1) throw broken();
    if (tag < 0xc4) return tag === 0xc0 ? null : tag === 0xc3;
    if (tag < 0xc7) return this.take(this.size(2 ** (tag - 0xc4))).toString("base64");
    if (tag < 0xca) return this.extension(this.size(2 ** (tag - 0xc7)), depth);
    if (tag < 0xcc) return floatOf(tag === 0xca ? this.take(4).readFloatBE() : this.take(8).readDoubleBE());
    if (tag < 0xd4) return this.integer(2 ** (tag % 4), tag >= 0xd0);
    if (tag < 0xd9) return this.extension(2 ** (tag - 0xd4), depth);
    if (tag < 0xdc) return this.take(this.size(2 ** (tag - 0xd9))).toString();
    const count = this.size(tag % 2 === 0 ? 2 : 4);
    return tag < 0xde ? this.list(count, depth) : this.map(count, depth);
  }

  private take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw broken();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  private size(length: number): number {
    return this.take(length).readUIntBE(0, length);
  }

  private integer(length: number, isSigned: boolean): Json {
    const value = BigInt(`0x${this.take(length).toString("hex")}`);
    return parseJson(String(isSigned ? BigInt.asIntN(8 * length, value) : value));
  }

  private list(count: number, depth: number): Json[] {
    const items: Json[] = [];
    while (items.length < count) items.push(this.value(depth + 1));
    return items;
  }

  private map(count: number, depth: number): Json {
    const entries: [string, Json][] = [];
    while (entries.length < count) {
      const key = this.value(depth + 1);
      entries.push([typeof key === "string" ? key : scalarText(key), this.value(depth + 1)]);
    }
    return objectOf(entries);
  }

  private extension(length: number, depth: number): Json {
    return new Unpacker(this.take(length + 1).subarray(1)).value(depth + 1);
  }
}

export const unpack = (bytes: Buffer): Json => new Unpacker(bytes).value(0);
