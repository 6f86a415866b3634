/** Gives the next attempt's values to the units that no solver has fitted. */
import { groupBy } from "../support/group-by.js";
import { type DrawValues, isBytes, LARGEST_FLOAT, randomValue, setUnit, type Unit, valueAt } from "./draws.js";
import { type Levels, levelValue } from "./levels.js";
import type { Move } from "./moves.js";
import type { Round } from "./round.js";
import { nearest, type Sample } from "./samples.js";
import type { Target } from "./targets.js";

/** Each step's draws as they were in the attempt that came nearest from that step on. Steps improve side by side. */
export function bestValues(samples: Sample[], targets: Target[]): DrawValues {
  const values: DrawValues = new Map();
  const missed = targets.filter((target) => samples.some(({ misses }) => misses.has(target)));
  for (const [step, draws] of groupBy(
    samples.flatMap((sample) => sample.draws),
    (draw) => draw.step,
  )) {
    const best = nearest(
      samples,
      missed.filter((target) => target.step >= step),
    );
    for (const { key, value } of draws) values.set(key, best.draw(key)?.value ?? value);
  }
  return values;
}

/** A few units of each step that differs, or else some earlier ones, which a step may show late. */
function suspects(round: Round, free: Unit[], random: () => number): Unit[] {
  const byStep = groupBy(free, ({ draw }) => draw.step);
  const pick = (units: Unit[]) => {
    const draws = [...new Set(units.map(({ draw }) => draw))];
    const share = random() < 0.2 ? 1 : 0.5 / draws.length;
    const sure = draws[Math.floor(random() * draws.length)];
    const chosen = new Set(draws.filter((draw) => draw === sure || random() < share));
    return units.filter(({ draw }) => chosen.has(draw));
  };
  const isUnmet = (target: Target) => round.samples.every((sample) => sample.score(target) < 1);
  // Where each target was met by itself, the best values together may already meet them all.
  const unmet = round.targets.filter(
    (target) => round.latest.misses.has(target) && (round.latest.move.units === "climb" || isUnmet(target)),
  );
  return unmet.flatMap(({ step }, at) => {
    const own = byStep.get(step) ?? [];
    const earlier = free.filter(({ draw }) => draw.step < step);
    const looksBack = at === 0 && earlier.length > 0 && (own.length === 0 || random() < 0.2);
    return pick(looksBack ? earlier : own);
  });
}

export function varyFreeUnits(round: Round, { units: how, freeDraws }: Move, random: () => number): Levels {
  const levels: Levels = new Map();
  const free = freeDraws ? round.units : round.freeUnits();
  const anywhere = (unit: Unit) => (unit.byte === undefined ? randomValue(unit.draw, random) : valueAt(unit, random()));
  // Equal bytes would make equal ids, and tools seldom branch on a byte.
  const atEnd = (fraction: number) => (unit: Unit) => (isBytes(unit.draw) ? anywhere(unit) : valueAt(unit, fraction));
  const choose = {
    random: anywhere,
    climb: anywhere,
    levels: (unit: Unit) => levelValue(unit, levels, random),
    low: atEnd(0),
    high: atEnd(LARGEST_FLOAT),
    same: undefined,
  }[how];
  if (!choose) return levels;
  for (const unit of how === "climb" ? suspects(round, free, random) : free) setUnit(round.values, unit, choose(unit));
  for (const [key, repair] of freeDraws ? [] : round.repairs) {
    const value = round.values.get(key) ?? "";
    round.values.set(key, repair(value) ?? value);
  }
  return levels;
}
