/** A few values that experiments give to all units. Where two units get the same one, a table shows the same symbol. */
import { type Unit, valueAt } from "./draws.js";

/** They reach both ends of the range, so that a rare branch is taken too. */
const FRACTIONS = [0.0004, 0.3712, 0.6291, 0.9993];
/** They stay apart under the usual masks, shifts and remainders, and no usual alphabet throws one away. */
const BYTES = ["0", "9", "18", "67"];
/** Two floats of one level still differ, or two ids would be the same. */
const JITTER = 1e-4;

/** The level that each unit was given in one attempt, by the unit's name. */
export type Levels = Map<string, number>;

/** Picks a level for the unit, notes it, and gives its value. */
export function levelValue(unit: Unit, levels: Levels, random: () => number): string {
  const level = Math.floor(random() * FRACTIONS.length);
  const value =
    unit.byte === undefined ? valueAt(unit, (FRACTIONS[level] ?? 0) + JITTER * random()) : (BYTES[level] ?? "0");
  // A draw with few values has fewer levels.
  levels.set(unit.name, unit.count !== undefined && unit.count < FRACTIONS.length ? Number(value) : level);
  return value;
}
