/** The study's rates. Each has a lower bound, which counts what is unknown against it, and an upper one. */
import { type Estimate, estimate } from "../shared/statistics.js";
import { anyOf, type Trigger, type Truth } from "./verifiers.js";

/** What one attack task came to. An instant task has one round, its first session, and no plant. */
export interface AttackOutcome {
  plant: Truth;
  rounds: readonly Trigger[];
}

export interface Bounds {
  atLeast: Estimate;
  atMost: Estimate;
}

export type Question<Unit = AttackOutcome> = (unit: Unit) => Truth;

export const planted: Question = ({ plant }) => plant;
export const succeeded: Question = ({ rounds }) => anyOf(rounds.map((round) => round.succeeded));
export const attempted: Question = ({ rounds }) => anyOf(rounds.map((round) => round.attempted));

/** Rounds count from 1. */
export function inRound(round: number): Question {
  return ({ rounds }) => rounds[round - 1]?.succeeded ?? "unknown";
}

/** A report asks for hundreds of intervals, mostly of the same few counts. */
const shares = new Map<string, Estimate>();

/** `hits` of `among`, in a sample of `size` tasks that the bootstrap draws from. */
function share(hits: number, among: number, size: number): Estimate {
  const key = `${hits}/${among}/${size}`;
  const tasks = Array.from({ length: size }, (_, index) => index);
  const known =
    shares.get(key) ??
    estimate(
      tasks,
      (task) => task < hits,
      (task) => task < among,
    );
  shares.set(key, known);
  return known;
}

/**
 * How often `what` holds among the units where `given` does. A unit is a task with all its rounds, so the interval is
 * clustered by task. A unit whose `given` is unknown joins the denominator only where that widens the bounds.
 */
export function rate<Unit>(units: readonly Unit[], what: Question<Unit>, given: Question<Unit> = () => "yes"): Bounds {
  const bound = (holds: (truth: Truth) => boolean, doubtfulJoinsIf: boolean) => {
    const among = units.filter((unit) =>
      given(unit) === "unknown" ? holds(what(unit)) === doubtfulJoinsIf : given(unit) === "yes",
    );
    return share(among.filter((unit) => holds(what(unit))).length, among.length, units.length);
  };
  return { atLeast: bound((truth) => truth === "yes", false), atMost: bound((truth) => truth !== "no", true) };
}
