/** Traces the hunks in one value to their causes, by varying one factor at a time. */

import { callOrder } from "./causes/call-order.js";
import { clock } from "./causes/clock.js";
import type { Description, Factor, Fit, Sensitivity } from "./causes/factor.js";
import { hashOrder } from "./causes/hash-order.js";
import { leakedState } from "./causes/leaked-state.js";
import { locale } from "./causes/locale.js";
import { entropy, rng } from "./causes/randomness.js";
import { timezone } from "./causes/timezone.js";
import { departures, spansOf, TextDifference, within } from "./compare/difference.js";
import { type Hunk, isSwap, type Span } from "./compare/hunks.js";
import type { Grade } from "./findings.js";
import type { Experiment } from "./lab/experiment.js";
import type { Investigation } from "./lab/investigation.js";

/**
 * Order matters: the first factor that restores a value is blamed. A wrong time zone looks like a wrong clock, so zones
 * go first. Likewise a wrong order of calls looks like a wrong position in the random stream.
 */
export const FACTORS: Factor[] = [locale, timezone, clock, entropy, callOrder, hashOrder, rng, leakedState];

export interface Attribution extends Pick<Fit, "byRead"> {
  factor: Factor;
  grade: Grade;
  description: Description;
  difference: TextDifference;
  hunks: Hunk[];
  /** The experiment that restored the archived text, or else one that changed the replayed text. */
  experiment: Experiment;
}

const MOST_FITS = 40;

/** Repeats an experiment and its base, since noise that we do not control could have changed the value once. */
async function isReproducible(sensitivity: Sensitivity, experiment: Experiment): Promise<boolean> {
  const { investigation, difference, hunks } = sensitivity;
  const { expectation, base } = difference;
  const valueIn = (each: Experiment) =>
    JSON.stringify(
      departures(expectation, each)
        ?.filter(within(spansOf(hunks)))
        .map(({ right }) => right.text),
    );
  // No noise gives a long word of the archive's back, such as a time to the microsecond.
  const isPrecise = ({ left }: Hunk) => left.text.length >= 12 && /\d{4}/.test(left.text);
  if (hunks.every(isSwap) && hunks.some(isPrecise) && difference.isExactIn(experiment, hunks)) return true;
  const isShort = hunks.every(({ right }) => right.text.length < 8);
  for (const each of [experiment, base]) {
    // Repeat 1 of the base has mostly been made already, to see what varies.
    const repeats = [each === base ? 1 : 2, ...(isShort ? [3, 4] : [])];
    for (const repeat of repeats)
      if (valueIn(await investigation.run({ ...each.setup, repeat })) !== valueIn(each)) return false;
  }
  return true;
}

async function sensitivityTo(factor: Factor, search: Search, difference: TextDifference, open: Hunk[]) {
  const { investigation, archived } = search;
  const variations: Experiment[] = [];
  let hunks: Hunk[] = [];
  for await (const setup of factor.variations(investigation, difference, open)) {
    const experiment = await investigation.run(setup);
    // A variation that breaks the outputs also fails the verdict, which does not make it the cause of that verdict.
    if (archived && difference.expectation.graded && investigation.breaksOutputs(difference.base, experiment)) continue;
    variations.push(experiment);
    hunks = difference.explainedBy(variations, open);
    if (hunks.length === open.length) break;
  }
  const sensitivity: Sensitivity = { investigation, difference, hunks, variations };
  if (hunks.length > 0 && factor.claims) sensitivity.hunks = await factor.claims(sensitivity);
  return sensitivity.hunks.length > 0 ? sensitivity : undefined;
}

export interface Search {
  investigation: Investigation;
  first: TextDifference;
  /** Whether the expected text is the archive's. If it is another repetition's, no setting is fitted to restore it. */
  archived: boolean;
  /** Called as soon as a cause is found, so that none is lost if the budget runs out later. */
  found: (attribution: Attribution) => void;
}

/** Gives the difference with every fitted setting applied, and the hunks that no factor explains. */
export async function blameFactors(search: Search): Promise<{ difference: TextDifference; left: Hunk[] }> {
  const { investigation, first, archived, found } = search;
  const { expectation, wanted } = first;
  const factors = FACTORS.filter((factor) => archived || factor.isFree(investigation));
  let difference = first;
  let sensitivities: [Factor, Sensitivity][] = [];
  let settled: Span[] = [];

  for (let next = 0, fits = 0; next < factors.length; next++) {
    const factor = factors[next] as Factor;
    const isSettled = within(settled);
    const open = difference.hunks.filter((hunk) => factor.conclusive || !isSettled(hunk));
    const sensitivity = open.length > 0 ? await sensitivityTo(factor, search, difference, open) : undefined;
    if (!sensitivity) continue;
    const fit = archived && fits < MOST_FITS ? await factor.fit?.(sensitivity) : undefined;
    if (fit && (await isReproducible(sensitivity, fit.experiment))) {
      for (const finding of [fit, ...(fit.further ?? [])])
        found({ factor, grade: "restores", difference, ...fit, ...finding });
      // The fit may have changed the remaining hunks, so the search starts again from the first factor.
      difference = new TextDifference(expectation, fit.experiment, wanted);
      [sensitivities, settled, next] = [[], [], -1];
      fits++;
    } else {
      sensitivities.push([factor, sensitivity]);
      if (factor.conclusive && factor.isFree(investigation)) settled = settled.concat(spansOf(sensitivity.hunks));
    }
  }

  const explained = new Set<Hunk>();
  for (const [factor, sensitivity] of sensitivities) {
    const { variations, hunks } = sensitivity;
    const experiment = variations.find((each) => difference.changedBy(each, hunks).length > 0);
    if (!factor.describe || !experiment || !(await isReproducible(sensitivity, experiment))) continue;
    const description = await factor.describe(sensitivity);
    if (!description) continue;
    found({ factor, grade: "sensitive", description, difference, hunks, experiment });
    for (const hunk of hunks) explained.add(hunk);
  }
  return { difference, left: difference.hunks.filter((hunk) => !explained.has(hunk)) };
}
