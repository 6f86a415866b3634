/** Finds when a run took place from a number that grows or shrinks with the time, such as a late fee or an age. */
import type { Sample } from "../samples.js";
import type { ArchivedField, Target } from "../targets.js";
import { DAY, SECOND } from "./formats.js";

const FARTHEST = 4096n * DAY;
/** The most attempts that `findShift` makes: one at each end, and a bisection down to one second. */
export const MOST_SHIFTS = 32;

/** Replays with every clock read later by `shift`. */
type Shifted = (shift: bigint) => Promise<Sample>;

const numberIn = (text = "") => (/^-?\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN);

/** How far a sample's number lies above the archive's. NaN unless both are numbers. */
const excessIn = (sample: Sample, field: ArchivedField) => numberIn(sample.twinOf(field)?.text) - numberIn(field.text);

export const missedNumbers = (sample: Sample, target: Target) =>
  target.fields.filter((field) => Math.abs(excessIn(sample, field)) > 0);

/** Bisects, if the distant past and the distant future put one of `fields` on either side of the archive's value. */
export async function findShift(fields: ArchivedField[], shifted: Shifted) {
  let [early, late] = [-FARTHEST, FARTHEST];
  const [past, future] = [await shifted(early), await shifted(late)];
  const field = fields.find((each) => {
    const [before, after] = [excessIn(past, each), excessIn(future, each)];
    return before !== after && before * after <= 0;
  });
  if (!field) return undefined;
  const rise = Math.sign(excessIn(future, field) - excessIn(past, field));
  while (late - early > SECOND) {
    // Whole seconds, since JavaScript's clock shows no nanoseconds.
    const shift = ((early + late) / 2n / SECOND) * SECOND;
    const sample = await shifted(shift);
    const excess = excessIn(sample, field) * rise;
    if (excess === 0) return { sample, shift };
    if (Number.isNaN(excess)) break;
    [early, late] = excess < 0 ? [shift, late] : [early, shift];
  }
  return undefined;
}
