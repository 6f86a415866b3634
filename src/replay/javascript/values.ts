/** Between JSON text and the values that an environment takes and gives. */
import { isJsonObject, type Json, JsonNumber, type JsonText } from "../../core/trace/json.js";
import { parseJson } from "../../core/trace/parse-json.js";

const INTEGER = /^-?\d+$/;

function nativeValue(value: Json): unknown {
  if (typeof value === "number" || value instanceof JsonNumber) {
    const text = typeof value === "number" ? String(value) : value.text;
    const number = Number(text);
    return !Number.isSafeInteger(number) && INTEGER.test(text) ? BigInt(text) : number;
  }
  if (Array.isArray(value)) return value.map(nativeValue);
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, nativeValue(member)]));
}

/** As JSON.parse, except that an integer which a number cannot hold is a BigInt, and that NaN and Infinity are read. */
export function fromJson(text: JsonText): unknown {
  return nativeValue(parseJson(text));
}

const BIG = "\u0000bigint\u0000";
const QUOTED_BIG = /"\\u0000bigint\\u0000(-?\d+)"/g;

/** As JSON.stringify, except that a BigInt is its digits, and that nothing at all is `null`. */
export function toJson(value: unknown): JsonText {
  let hasBig = false;
  const text = JSON.stringify(value, (_, member: unknown) => {
    if (typeof member !== "bigint") return member;
    hasBig = true;
    return `${BIG}${member}`;
  });
  return hasBig ? text.replace(QUOTED_BIG, "$1") : (text ?? "null");
}

/** What a step printed, given what its tool returned. */
export function outputOf(result: unknown): string {
  return typeof result === "string" ? result : toJson(result);
}
