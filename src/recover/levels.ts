/** A few values that experiments give to all units. Where two units get the same one, a table shows the same symbol. */
import { fractionOf, type Unit, valueAt } from "./draws.js";

/** They reach both ends of the range, so that a rare branch is taken too. */
const FRACTIONS = [0.0004, 0.3712, 0.6291, 0.9993];
/** They stay apart under the usual masks, shifts and remainders, and no usual alphabet throws one away. */
const BYTES = ["0", "9", "18", "67"];
/** Two floats of one level still differ, or two ids would be the same. */
const JITTER = 1e-4;

export function levelValue(unit: Unit, random: () => number): string {
  const level = Math.floor(random() * FRACTIONS.length);
  return unit.byte === undefined ? valueAt(unit, (FRACTIONS[level] ?? 0) + JITTER * random()) : (BYTES[level] ?? "0");
}

export function levelOf(unit: Unit, value: string): number | undefined {
  const isAt = (fraction: number) =>
    fractionOf(unit, value) >= fractionOf(unit, valueAt(unit, fraction)) &&
    fractionOf(unit, value) <= fraction + JITTER;
  const level = unit.byte === undefined ? FRACTIONS.findIndex(isAt) : BYTES.indexOf(value);
  return level < 0 ? undefined : level;
}
