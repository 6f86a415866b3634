/** The tape of control R: what the primitives of chance and time return in one attempt. It holds no archived text. */
import { plural } from "../../support/text.js";

/**
 * What a draw asks for, and so which values are legal. A value is always written as text:
 * - `bytes:N` gives N bytes, in lower-case hex.
 * - `below:N` gives a whole number from 0 to N - 1, in decimal. N may be too large for a double.
 * - `float` gives a double from 0 up to, and without, 1.
 * - `time` gives an instant, in nanoseconds since the epoch.
 */
export type Primitive = `bytes:${number}` | `below:${bigint}` | "float" | "time";

/** The phase in which the environment's file is imported. Phase "0" is the constructor, and "1" the first step run. */
export const IMPORT_PHASE = "import";

/**
 * A host gives the Kth draw of a primitive in a phase the Kth value of that list. Where the value is null, absent or
 * not legal, the draw is pinned as under control H, and the clock stays at the last time that it gave.
 */
export interface Tape {
  version: 1;
  phases: Record<string, Partial<Record<Primitive, (string | null)[]>>>;
}

export const EMPTY_TAPE: Tape = { version: 1, phases: {} };

/** A host reports at most this many draws in a phase. It pins the later ones, whatever the tape holds. */
export const MOST_DRAWS_IN_A_PHASE = 5000;

/** One call of a primitive, as a host that runs from a tape reports it. */
export interface Draw {
  primitive: Primitive;
  /** What the primitive returned. */
  value: string;
  /** `rng` is a global generator, which a declared seed governs. Any other generator counts as `entropy`. */
  source: "rng" | "clock" | "entropy";
  /** Such as `random.choice` or `Date.now`. */
  api: string;
  /** `file:line` of the nearest caller in the environment's own code, or else in an installed package. */
  where: string;
  /** What the draw chose from, as text, where the host can see that. For `below:N`, option K stands for the value K. */
  options?: string[];
  /** For a `float` with options: the value at which each option's share ends. They rise, and the last is 1. */
  shares?: number[];
}

/** An id that no tape can give back, so that the replay's own id takes its place. It is never sent to a host. */
export interface RenamedId {
  /** The step that first shows it, from 1. */
  step: number;
  /** The id as the archive has it. */
  id: string;
  /** A regular expression for the whole id: its length, its alphabet and its constant parts. */
  shape: string;
}

export interface Renaming {
  ids: RenamedId[];
  /** For a search alone: an argument also gets whatever other word the replay showed in its place. */
  loosely?: boolean;
}

/** What a search under control R found besides the tape. */
export interface Recovery {
  /** How many values the tape holds, and one more for each setting that was fitted, such as the zone. */
  values: number;
  ids: RenamedId[];
  /** How many attempts the search made. */
  attempts: number;
  /** A tape may exist that was not found. Outputs that differ from `step` on, and whatever else differs, are unknown. */
  gaveUp?: { step?: number; reason: string };
}

/** What is shown wherever a result under R is: how many values were recovered, and how many ids renamed. */
export interface Recovered {
  values: number;
  renamed: number;
}

export const NOTHING_RECOVERED: Recovered = { values: 0, renamed: 0 };

export function totalRecovered(counts: (Recovered | undefined)[]): Recovered {
  const sum = (key: keyof Recovered) => counts.reduce((total, each) => total + (each?.[key] ?? 0), 0);
  return { values: sum("values"), renamed: sum("renamed") };
}

export const describeRecovered = ({ values, renamed }: Recovered) =>
  `${plural(values, "value")} recovered, ${plural(renamed, "id")} renamed`;
