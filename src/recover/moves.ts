/** What each attempt of a search does with the inputs that no solver has fitted. */
import seedrandom from "seedrandom";
import { DAY, HOUR, MILLISECOND, MINUTE, SECOND } from "./clock/formats.js";
import type { DrawKey } from "./draws.js";

export interface Move {
  /**
   * `random` and `levels` give every free unit a new value, to show what depends on it. `low` and `high` take rare
   * branches. `climb` changes a few values of the best attempts so far. `same` changes nothing.
   */
  units: "random" | "levels" | "low" | "high" | "climb" | "same";
  /** The clock ignores the archive, and waits about this long before each read. */
  freeClock?: bigint;
  /** No solver holds any unit, so that one that rests on a coincidence is shown to be wrong. */
  freeDraws?: boolean;
  /** The best values so far stand in for the solvers, whose mistakes a climb can then mend. */
  withoutSolvers?: boolean;
  /** These show whether anything depends on the hash seed or the zone. */
  hashSeed?: number;
  zone?: string;
}

/** Most runs are fitted within the first few. The later ones tell a difference from a value that is hard to find. */
export const OPENING: Move[] = [
  { units: "random" },
  { units: "random", freeClock: SECOND },
  { units: "random" },
  { units: "levels" },
  { units: "climb" },
  { units: "levels" },
  { units: "levels" },
  { units: "climb" },
  { units: "same" },
  { units: "levels", freeClock: 2n * DAY, freeDraws: true },
  { units: "random", freeClock: 7n * MINUTE, freeDraws: true },
  { units: "random" },
  { units: "low", hashSeed: 2 },
  { units: "high", hashSeed: 3, zone: "Pacific/Chatham" },
];

const CLIMB: Move = { units: "climb" };
const CLIMB_ALONE: Move = { units: "climb", withoutSolvers: true };
const MIDDLE: Move[] = [
  CLIMB,
  { units: "levels" },
  CLIMB,
  CLIMB,
  { units: "random" },
  CLIMB,
  { units: "levels" },
  CLIMB,
];
const CYCLE: Move[] = [
  ...[CLIMB_ALONE, CLIMB_ALONE, CLIMB_ALONE, CLIMB, CLIMB_ALONE, CLIMB_ALONE, CLIMB_ALONE, CLIMB],
  ...([{ units: "levels", freeDraws: true }, CLIMB, { units: "random" }, CLIMB] satisfies Move[]),
];

export function moveAt(turn: number): Move {
  const planned = [...OPENING, ...MIDDLE];
  return planned[turn] ?? CYCLE[(turn - planned.length) % CYCLE.length] ?? CLIMB;
}

/** Whether an attempt kept all that was fitted so far. */
export const holdsFitted = ({ freeClock, freeDraws, withoutSolvers }: Move) =>
  !freeClock && !freeDraws && !withoutSolvers;

/** Where the archive leaves the clock free: when the run begins, and how long it waits before each read. */
export interface Pace {
  start: bigint;
  gapBefore(read: DrawKey, isFirstOfStep: boolean): bigint;
  /** A read may lie anywhere in the stretch that the archive allows, and not only at its start. */
  roams?: boolean;
}

/** By default in whole milliseconds, which is all that JavaScript's clock shows. */
const upTo = (limit: bigint, fraction: number, unit = MILLISECOND) =>
  BigInt(Math.floor(Number(limit / unit) * fraction)) * unit;

const FIRST_TIME = BigInt(Date.UTC(2025, 0, 1, 12)) * MILLISECOND;
const WAITS = [0n, MILLISECOND, SECOND, MINUTE, HOUR, DAY, 40n * DAY, 400n * DAY];

/** Steps follow each other quickly, as they mostly do. */
export const PLAIN_PACE: Pace = {
  start: FIRST_TIME,
  gapBefore: (_, isFirstOfStep) => (isFirstOfStep ? MILLISECOND : 0n),
};

/** Begins in another year, and gives each read a time of its own, so that a printed time tells its read. */
export function tellingPace(turn: number, wait: bigint): Pace {
  const start =
    FIRST_TIME + (turn === 0 ? 0n : 366n * DAY) + upTo((turn === 0 ? 1n : 1000n) * DAY, seedrandom(`start ${turn}`)());
  return { start, gapBefore: (read) => wait + upTo(2n * wait, seedrandom(`${turn} ${read}`)()) };
}

/** Waits of any length between steps, such as let a code expire. */
export function randomPace(turn: number): Pace {
  const random = seedrandom(`pace ${turn}`);
  const pick = (fraction: number) => WAITS[Math.floor(fraction * WAITS.length)] ?? 0n;
  const usual = pick(random() / 2);
  function gapBefore(read: DrawKey, isFirstOfStep: boolean): bigint {
    const own = seedrandom(`${turn} ${read}`);
    const wait = isFirstOfStep ? (own() < 0.3 ? pick(own()) : usual) : pick(own() / 4);
    return wait + upTo(wait, own());
  }
  return { start: FIRST_TIME + upTo(1000n * DAY, random(), 1000n), gapBefore, roams: true };
}
