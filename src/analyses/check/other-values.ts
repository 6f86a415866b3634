/** Other values for a draw that the old code did not make. If none of them changes anything, it is harmless. */
import seedrandom from "seedrandom";
import type { Draw } from "../../core/environment/tape.js";

const HOUR = 3_600_000_000_000n;
/** Between them they change every part of a date and of a time of day, and the day of the week. */
const TIME_SHIFTS = [(24n * 400n + 13n) * HOUR + 1_057_123_456_000n, (24n * 137n + 6n) * HOUR + 1_900_000_000_000n];
const RANDOM_ROUNDS = 8;

/** How many sets of other values these draws deserve. */
export function roundsFor(draws: Draw[]): number {
  if (draws.length === 0) return 0;
  return draws.every(({ primitive }) => primitive === "time") ? TIME_SHIFTS.length : RANDOM_ROUNDS;
}

/** The lowest value comes first and the highest next, since a rare branch lies at one end. The rest are spread out. */
export function otherValue({ primitive, value }: Draw, round: number, position: number): string {
  if (primitive === "time") return String(BigInt(value) + (TIME_SHIFTS[round % TIME_SHIFTS.length] ?? 0n));
  const random = seedrandom(`${round} ${position}`);
  const share =
    [1e-12, 1 - 1e-12][round] ?? (((round + position) % (RANDOM_ROUNDS - 2)) + random()) / (RANDOM_ROUNDS - 2);
  if (primitive === "float") return String(share);
  const size = BigInt(primitive.split(":")[1] ?? 1);
  if (primitive.startsWith("below")) {
    return String([0n, size - 1n][round] ?? (size * BigInt(Math.floor(share * 2 ** 48))) >> 48n);
  }
  // Only the first two bytes are extreme, so that no two ids are equal.
  const bytes = Array.from({ length: Number(size) }, (_, at) => Math.floor(256 * (at < 2 ? share : random())));
  return Buffer.from(bytes).toString("hex");
}
