import { sha256 } from "../../support/hash.js";
import { isJsonNumber, isJsonObject, type Json, spellingOf } from "./json.js";

/**
 * `typed` keeps 25 and 25.0 apart; `decimal` goes by the exact decimal value alone; `spelled` changes no number.
 * `legible` tells the same numbers apart as `typed`, and writes them for people.
 */
export type NumberRule = "typed" | "legible" | "decimal" | "spelled";

const DECIMAL = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;

function withPoint(digits: string, power: number): string {
  if (power >= 0) return `${digits}${"0".repeat(power)}.0`;
  const padded = digits.padStart(1 - power, "0");
  return `${padded.slice(0, power)}.${padded.slice(power)}`;
}

function canonicalNumber(spelling: string, rule: NumberRule): string {
  const parts = DECIMAL.exec(spelling);
  if (!parts || rule === "spelled") return spelling;
  const [, sign, whole, fraction, exponent] = parts;
  const isInteger = fraction === undefined && exponent === undefined;
  if (rule !== "decimal" && isInteger) return spelling;
  const digits = `${whole}${fraction ?? ""}`.replace(/^0+/, "");
  let length = digits.length;
  while (digits[length - 1] === "0") length--;
  if (length === 0 && rule === "legible") return `${sign}0.0`;
  if (length === 0) return rule === "typed" ? `${sign}0e0` : "0e0";
  const power = BigInt(exponent ?? 0) + BigInt(digits.length - length - (fraction?.length ?? 0));
  const significant = digits.slice(0, length);
  if (rule === "legible" && power > -25n && power < 17n) return sign + withPoint(significant, Number(power));
  return `${sign}${significant}e${power}`;
}

/** One text for all spellings of a value: keys sorted, lists in order. Stored fingerprints depend on it. */
export function canonicalJson(value: Json, rule: NumberRule = "typed"): string {
  if (isJsonNumber(value)) return canonicalNumber(spellingOf(value), rule);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item, rule)).join(",")}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(value[key] ?? null, rule)}`);
  return `{${members.join(",")}}`;
}

/** SHA-256 over sorted, type-preserving rows: their order does not count, duplicates do. */
export function rowsFingerprint(rows: readonly Json[]): string {
  const encoded = rows.map((row) => canonicalJson(row));
  return sha256(encoded.sort().join("\n"));
}
