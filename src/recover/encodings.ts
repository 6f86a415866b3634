/** The ways in which tools print a draw as digits. */
import type { Draw } from "../core/environment/tape.js";
import { isBytes, isFloat, isInteger, sizeOf } from "./draws.js";

/** A draw's value as a row of symbols. */
export interface Numeral {
  base: number;
  suits(draw: Draw): boolean;
  write(draw: Draw, value: string): string;
  /** The value with these symbols, of which those from `end` on may give way. Undefined if it is out of range. */
  parse(draw: Draw, symbols: string, end: number): string | undefined;
}

export interface Encoding {
  name: string;
  numeral: Numeral;
  /** How many symbols one character stands for. */
  width: number;
  /** The symbols of the characters at `positions`, with `?` for those outside the alphabet. */
  read(text: string, positions: number[]): string;
}

const MOST_STARTS = 100;
const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz";
const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";

const wholeNumber = (symbols: string, base: number) =>
  [...symbols].reduce((sum, symbol) => sum * BigInt(base) + BigInt(Math.max(0, DIGITS.indexOf(symbol))), 0n);

const limitOf = (draw: Draw) => (isBytes(draw) ? 256n ** sizeOf(draw) : sizeOf(draw));

function numeral(base: number, suits: Numeral["suits"]): Numeral {
  return {
    base,
    suits,
    write(draw, value) {
      if (isFloat(draw)) return Number(value) < 1e-6 ? "" : Number(value).toString(base).slice(2);
      const { length } = (limitOf(draw) - 1n).toString(base);
      return BigInt(isBytes(draw) ? `0x0${value}` : value)
        .toString(base)
        .padStart(length, "0");
    },
    parse(draw, symbols, end) {
      const fits = [symbols, symbols.slice(0, end).padEnd(symbols.length, "0")].map((each) => wholeNumber(each, base));
      const value = fits.find((each) => each < limitOf(draw));
      if (value === undefined || !isBytes(draw)) return value?.toString();
      return value.toString(16).padStart(2 * Number(sizeOf(draw)), "0");
    },
  };
}

/** The double that lies `steps` places above another. */
export function nextDouble(value: number, steps: number): number {
  const bits = new BigInt64Array(new Float64Array([value]).buffer);
  bits[0] = (bits[0] ?? 0n) + BigInt(steps);
  return new Float64Array(bits.buffer)[0] ?? value;
}

/**
 * A float that JavaScript prints with these digits from `hidden` up to `end`. Where they are nearly all that it has, its
 * length matters too: it must then end at a place from which the archive goes on with `following`.
 */
export function floatWithDigits(
  base: number,
  digits: string,
  [hidden, end]: [number, number],
  following: string,
): string | undefined {
  const wanted = digits.slice(0, end);
  const printed = (value: number) => value.toString(base).slice(2);
  const near = (text: string) => {
    const value = Number((wholeNumber(text, base) << 200n) / BigInt(base) ** BigInt(text.length)) / 2 ** 200;
    return [0, 1, -1, 2, -2].map((steps) => nextDouble(value, steps)).filter((each) => each > 0 && each < 1);
  };
  if (digits.length > end + 1) {
    const middle = `${wanted}${DIGITS[base / 2]}`;
    return [...near(digits), ...near(middle)].find((value) => printed(value).startsWith(wanted))?.toString();
  }
  const whole = wanted.replace(/\?+$/, "") + following.replace(/\?.*/, "");
  const endings = [end + 2, end + 1, end, end - 1, end - 2].map((length) => whole.slice(0, length));
  // Few rows of eleven digits are a float, so digits that the tool cuts off at the start are varied until one is.
  const starts = Array.from({ length: hidden > 0 ? MOST_STARTS : 1 }, (_, at) =>
    ((wholeNumber(digits.slice(0, hidden), base) + BigInt(at * 7919)) % BigInt(base) ** BigInt(hidden))
      .toString(base)
      .padStart(hidden, "0")
      .slice(0, hidden),
  );
  const exactly = (text: string) => near(text).find((value) => printed(value) === text);
  const exact = endings.flatMap((text) => {
    const start = starts.find((each) => exactly(each + text.slice(hidden)));
    return start === undefined ? [] : (exactly(start + text.slice(hidden)) ?? []);
  });
  return (
    exact[0] ?? near(`${wanted}${DIGITS[base / 2]}`).find((value) => printed(value).startsWith(wanted))
  )?.toString();
}

const BITS = numeral(2, (draw) => isBytes(draw) || isInteger(draw));
/** A small integer in decimal is left to the solver for numbers. */
const DECIMAL = numeral(10, (draw) => isFloat(draw) || (limitOf(draw) >= 2n ** 32n && limitOf(draw) <= 2n ** 256n));

function encoding(name: string, of: Numeral, width: number, digitOf: (character: string) => number): Encoding {
  const symbolsOf = (character: string) => {
    const value = digitOf(character);
    return value < 0 || value >= of.base ** width ? "?".repeat(width) : value.toString(of.base).padStart(width, "0");
  };
  const known = Array.from({ length: 128 }, (_, code) => symbolsOf(String.fromCharCode(code)));
  const read = (text: string, positions: number[]) =>
    positions.map((at) => (at < text.length ? (known[text.charCodeAt(at)] ?? "?".repeat(width)) : "")).join("");
  return { name, numeral: of, width, read };
}

const digit = (character: string) => DIGITS.indexOf(character.toLowerCase());

export const ENCODINGS: Encoding[] = [
  encoding("hex", BITS, 4, digit),
  encoding("base32", BITS, 5, (character) => "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".indexOf(character.toUpperCase())),
  encoding("Crockford", BITS, 5, (character) => "0123456789ABCDEFGHJKMNPQRSTVWXYZ".indexOf(character.toUpperCase())),
  encoding("base64", BITS, 6, (character) =>
    Math.max(`${BASE64}+/`.indexOf(character), `${BASE64}-_`.indexOf(character)),
  ),

  encoding("hex fraction", numeral(16, isFloat), 1, digit),
  encoding("base32 fraction", numeral(32, isFloat), 1, digit),
  encoding(
    "base36",
    numeral(36, (draw) => isFloat(draw) || isInteger(draw)),
    1,
    digit,
  ),
];

/** The last digits of a number agree with its draw's even where the tool added something, so these are tried late. */
export const DECIMAL_DIGITS = [encoding("decimal", DECIMAL, 1, digit)];
