/** The times that the clock reads of one run may have, under the rules of a real clock and what the archive shows. */
import { lacksOffset, parseTime } from "../../core/trace/time.js";
import type { Step } from "../../core/trace/trace.js";
import { groupBy } from "../../support/group-by.js";
import type { DrawKey, PlacedDraw } from "../draws.js";
import { HOUR, MINUTE } from "./formats.js";

/** How far the tools' clock may be from the one that stamped the log. */
const SKEW = 5n * MINUTE;
/** A stamp that names no offset may be in any zone. */
const WIDEST_ZONE = 14n * HOUR;
export const BEGINNING = 0n;
export const END = 2n ** 63n - 1n;

export interface ClockRules {
  steps: Step[];
  /** A step's reads lie within this of each other. */
  stepTimeout: bigint;
}

export function loggedTime(stamp: string | undefined): bigint | undefined {
  const microseconds = stamp === undefined ? undefined : parseTime(stamp);
  return microseconds === undefined ? undefined : BigInt(microseconds) * 1000n;
}

/** The earliest and latest time of a step's reads, by the log's own stamps. */
function loggedBounds({ loggedAt = {} }: Step, timeout: bigint): [bigint, bigint] | undefined {
  const [issued, answered] = [loggedTime(loggedAt.issued), loggedTime(loggedAt.answered)];
  const slack = SKEW + (Object.values(loggedAt).some((stamp) => stamp && lacksOffset(stamp)) ? WIDEST_ZONE : 0n);
  const earliest = issued ?? (answered && answered - timeout);
  // A call may wait long for approval, so its own stamp sets no latest time.
  return earliest === undefined ? undefined : [earliest - slack, answered === undefined ? END : answered + slack];
}

interface Read {
  earliest: bigint;
  latest: bigint;
  /** Each of these is at most `gap` after this one. */
  followers: { read: Read; gap: bigint }[];
  /** This one is at most `gap` after each of these. */
  leaders: { read: Read; gap: bigint }[];
}

export class Timeline {
  private readonly reads: Map<DrawKey, Read>;

  /** `draws` are in the order in which they were made. */
  constructor(draws: PlacedDraw[], { steps, stepTimeout }: ClockRules) {
    this.reads = new Map(
      draws.map(({ key }) => [key, { earliest: BEGINNING, latest: END, followers: [], leaders: [] }]),
    );
    const phases = [...groupBy(draws, ({ step }) => step)].map(([step, made]) => ({
      step: steps[step - 1],
      keys: made.map(({ key }) => key),
      turn: steps[step - 1]?.turn ?? `step ${step}`,
    }));
    let [earlierTurn, thisTurn]: DrawKey[][] = [[], []];
    for (const [at, { step, keys, turn }] of phases.entries()) {
      // The calls of one turn may have run at once, so they are in no order among themselves.
      if (turn !== phases[at - 1]?.turn) [earlierTurn, thisTurn] = [thisTurn, []];
      const [first = "", last = ""] = [keys[0], keys.at(-1)];
      for (const before of earlierTurn ?? []) this.link(first, before, 0n);
      for (const [index, key] of keys.slice(1).entries()) this.link(key, keys[index] ?? "", 0n);
      if (step) this.link(first, last, stepTimeout);
      thisTurn?.push(last);
    }
    // Stamps that run backwards themselves are left out.
    for (const { step, keys } of phases) {
      const bounds = step && loggedBounds(step, stepTimeout);
      if (bounds) this.confine(keys, ...bounds);
    }
  }

  bounds(key: DrawKey): { earliest: bigint; latest: bigint } {
    return this.reads.get(key) as Read;
  }

  /** Keeps reads between two times. If that breaks a rule, it changes nothing and gives false. */
  confine(keys: DrawKey[], earliest: bigint, latest: bigint): boolean {
    return this.tighten(keys.map((key) => [this.reads.get(key) as Read, earliest, latest]));
  }

  /** Likewise for the time from one read to another. */
  separate(from: DrawKey, to: DrawKey, gap: bigint): boolean {
    const ends = [from, to].map((key) => this.reads.get(key) as Read);
    this.link(from, to, gap);
    this.link(to, from, -gap);
    if (this.tighten(ends.map((read) => [read, read.earliest, read.latest]))) return true;
    for (const { followers, leaders } of ends) [followers, leaders].map((links) => links.pop());
    return false;
  }

  /** `to` is at most `gap` after `from`. */
  private link(from: DrawKey, to: DrawKey, gap: bigint): void {
    const [leader, follower] = [this.reads.get(from) as Read, this.reads.get(to) as Read];
    leader.followers.push({ read: follower, gap });
    follower.leaders.push({ read: leader, gap });
  }

  private tighten(changes: [Read, bigint, bigint][]): boolean {
    const before = new Map<Read, [bigint, bigint]>();
    const queue: Read[] = [];
    function narrow(read: Read, earliest: bigint, latest: bigint, isStart = false): void {
      if (!isStart && earliest <= read.earliest && latest >= read.latest) return;
      if (!before.has(read)) before.set(read, [read.earliest, read.latest]);
      if (earliest > read.earliest) read.earliest = earliest;
      if (latest < read.latest) read.latest = latest;
      queue.push(read);
    }
    for (const change of changes) narrow(...change, true);
    // Gaps that contradict each other would narrow the bounds for ever, a little at a time.
    const mostChanges = 100 + 20 * this.reads.size;
    for (const [count, read] of queue.entries()) {
      if (read.earliest > read.latest || count > mostChanges) {
        for (const [changed, [earliest, latest]] of before) Object.assign(changed, { earliest, latest });
        return false;
      }
      for (const { read: follower, gap } of read.followers) narrow(follower, BEGINNING, read.latest + gap);
      for (const { read: leader, gap } of read.leaders) narrow(leader, read.earliest - gap, END);
    }
    return true;
  }
}
