import { parseTime } from "../../../core/trace/time.js";
import { zoneOffset } from "../../../recover/clock/sightings.js";
import type { PlacedDraw } from "../../../recover/draws.js";
import { machineZone } from "../lab/investigation.js";
import { type Factor, type Fit, firstToRestore, type Sensitivity } from "./factor.js";
import { describeRead, locatedAt, originOf, readsOf, throughReads, variationsOf, withClock } from "./reads.js";
import { fitDraws } from "./taped.js";

const ADVICE = "If the run had a frozen clock, declare it with --set clock=TIME.";
const REMEDY = `Take the time from the task or a fixed clock, or mask it in a contract. ${ADVICE}`;
const ISO = /\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?/g;

/** The ISO dates and times that a text holds, in microseconds. */
export function timesIn(text: string): number[] {
  const times = [...text.matchAll(ISO)].flatMap(([found]) => parseTime(found) ?? []);
  return times.filter((time) => time > 0 && Number.isSafeInteger(time));
}

/** Times that read on a wall in the experiment's zone as the fitted ones do in the fitter's. */
async function onTheSameWall({ investigation, difference }: Sensitivity, draws: PlacedDraw[]): Promise<PlacedDraw[]> {
  const there = (await investigation.recovered.fit()).conditions.timezone ?? "UTC";
  const here = difference.base.setup.conditions.timezone ?? machineZone() ?? "UTC";
  return draws.map((draw) => {
    const wall = BigInt(draw.value) + zoneOffset(there, BigInt(draw.value));
    return { ...draw, value: String(wall - zoneOffset(here, wall - zoneOffset(here, wall))) };
  });
}

async function fit(sensitivity: Sensitivity): Promise<Fit | undefined> {
  const { investigation, difference, hunks, variations } = sensitivity;
  const draws = await investigation.fittedDraws("clock");
  const taped = await fitDraws(sensitivity, "clock", ADVICE, [draws, await onTheSameWall(sensitivity, draws)]);
  if (taped) return taped;
  // A value such as "expired" shows no time to fit, but a time that was merely tried may have brought it back.
  const tried = variations.map(({ setup }) => setup);
  const experiment = await firstToRestore(sensitivity, tried);
  if (!experiment) return undefined;
  const origin = await originOf(investigation, difference, hunks, "clock");
  const detail = `The value depends on ${describeRead(origin)}, and comes back at another time.`;
  return { experiment, hunks, description: locatedAt(origin, { detail, fitted: "another time", remedy: REMEDY }) };
}

export const clock: Factor = {
  name: "clock",
  ...throughReads("clock", {
    isFree: ({ declared }) => declared.clock === null,
    follows: (read) => `the time that ${read} gives`,
    remedy: REMEDY,
  }),
  conclusive: true,

  *variations({ trace }, difference) {
    const { base, expectation } = difference;
    yield* variationsOf(difference, "clock");
    // A result such as "expired" changes only near a deadline, so the times in the output and the task are tried too.
    const last = readsOf(base, "clock", expectation.after).at(-1);
    const mentioned = last ? timesIn(`${expectation.expected} ${trace.task}`).slice(0, 3) : [];
    for (const time of mentioned) yield withClock(base, { step: last?.step ?? 0, read: 0 }, () => time - 60e6);
  },

  fit,
};
