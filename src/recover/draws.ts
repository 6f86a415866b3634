/** Draws by their place on the tape, which is the same in every attempt. */
import type { Evidence } from "../core/environment/evidence.js";
import { type Draw, IMPORT_PHASE, type Tape } from "../core/environment/tape.js";

/** A draw's phase, primitive and number. */
export type DrawKey = string;
export type DrawValues = Map<DrawKey, string>;

export interface PlacedDraw extends Draw {
  key: DrawKey;
  /** The step that made it, from 1. The constructor is 0, and the import -1. */
  step: number;
}

/** An attempt's draws in the order in which they were made. */
export function drawsOf({ start, steps }: Evidence): PlacedDraw[] {
  const ran = steps.flatMap((result, at) => (result ? [{ step: at + 1, draws: result.draws }] : []));
  const phases = [
    { phase: IMPORT_PHASE, step: -1, draws: start?.importDraws },
    { phase: "0", step: 0, draws: start?.draws },
    ...ran.map((each, at) => ({ ...each, phase: String(at + 1) })),
  ];
  return phases.flatMap(({ phase, step, draws = [] }) => {
    const counts = new Map<string, number>();
    return draws.map((draw) => {
      const number = counts.get(draw.primitive) ?? 0;
      counts.set(draw.primitive, number + 1);
      return { ...draw, step, key: `${phase} ${draw.primitive} ${number}` };
    });
  });
}

export function tapeOf(values: DrawValues): Tape {
  const phases: Record<string, Record<string, (string | null)[]>> = {};
  for (const [key, value] of values) {
    const [phase = "", primitive = "", number] = key.split(" ");
    phases[phase] ??= {};
    phases[phase][primitive] ??= [];
    const list = phases[phase][primitive];
    while (list.length < Number(number)) list.push(null);
    list[Number(number)] = value;
  }
  return { version: 1, phases };
}

/** How many values a `below:N` draw has, or how many bytes a `bytes:N` draw. */
export const sizeOf = ({ primitive }: Draw) => BigInt(primitive.split(":")[1] ?? 0);

export const isBytes = ({ primitive }: Draw) => primitive.startsWith("bytes");
export const isInteger = ({ primitive }: Draw) => primitive.startsWith("below");
export const isTime = ({ primitive }: Draw) => primitive === "time";
export const isFloat = ({ primitive }: Draw) => primitive === "float";

export const LARGEST_FLOAT = 1 - 2 ** -53;

/** The smallest thing that a tool looks up in a table or turns into a number: a float, an integer or one byte. */
export interface Unit {
  name: string;
  draw: PlacedDraw;
  /** Which byte of the draw it is. */
  byte?: number;
  /** How many values it has. A float has no such number. */
  count?: bigint;
}

/** Bytes past this many in one draw are fitted only as digits. */
const MOST_BYTE_UNITS = 1024;

export function unitsOf(draw: PlacedDraw): Unit[] {
  if (isTime(draw)) return [];
  if (!isBytes(draw)) return [{ name: draw.key, draw, count: isInteger(draw) ? sizeOf(draw) : undefined }];
  const length = Math.min(Number(sizeOf(draw)), MOST_BYTE_UNITS);
  return Array.from({ length }, (_, byte) => ({ name: `${draw.key} ${byte}`, draw, byte, count: 256n }));
}

/** A unit's value in decimal, given the value of its draw. */
export function unitValue({ byte }: Unit, value: string): string {
  return byte === undefined ? value : String(Number.parseInt(value.slice(2 * byte, 2 * byte + 2), 16));
}

export function setUnit(values: DrawValues, { draw, byte }: Unit, value: string): void {
  const whole = values.get(draw.key) ?? draw.value;
  const hex = () => Number(value).toString(16).padStart(2, "0");
  values.set(draw.key, byte === undefined ? value : whole.slice(0, 2 * byte) + hex() + whole.slice(2 * byte + 2));
}

/** The unit's value at a fraction of its range, from 0 up to, and without, 1. */
export function valueAt({ count }: Unit, fraction: number): string {
  return count === undefined ? String(fraction) : String((count * BigInt(Math.floor(fraction * 2 ** 53))) >> 53n);
}

export const fractionOf = ({ count }: Unit, value: string) => Number(value) / Number(count ?? 1);

export function randomValue(draw: Draw, random: () => number): string {
  if (isFloat(draw)) return String(random());
  const hex = (bytes: number) => Buffer.from(Array.from({ length: bytes }, () => random() * 256)).toString("hex");
  const size = sizeOf(draw);
  return isBytes(draw) ? hex(Number(size)) : String(BigInt(`0x${hex(size.toString(16).length + 4)}`) % size);
}
