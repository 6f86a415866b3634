/** Traces the hunks in one value to their causes, by varying one factor at a time. */

import { callOrder } from "./causes/call-order.js";
import { clock } from "./causes/clock.js";
import type { Account, Factor, Lead } from "./causes/factor.js";
import { hashOrder } from "./causes/hash-order.js";
import { leakedState } from "./causes/leaked-state.js";
import { entropy, rng } from "./causes/randomness.js";
import { timezone } from "./causes/timezone.js";
import { Difference, departures, type Spot, spansOf, within } from "./compare/difference.js";
import type { Span } from "./compare/spans.js";
import type { Grade } from "./findings.js";
import type { Trial } from "./lab/experiment.js";
import type { Inquiry } from "./lab/investigation.js";

/**
 * Order matters: the first factor that restores a value is blamed. A wrong time zone looks like a wrong clock, so zones
 * go first. Likewise a wrong order of calls looks like a wrong position in the random stream.
 */
export const FACTORS: Factor[] = [timezone, clock, entropy, callOrder, hashOrder, rng, leakedState];

export interface Blame {
  factor: Factor;
  grade: Grade;
  account: Account;
  difference: Difference;
  spots: Spot[];
  /** The experiment that restored the archived text, or else one that changed the replayed text. */
  trial: Trial;
}

const MOST_FITS = 40;

/** Repeats an experiment and its base, since noise that we do not control could have changed the value once. */
async function isReproducible({ inquiry, difference, spots }: Lead, trial: Trial): Promise<boolean> {
  const { place, base } = difference;
  const valueIn = (each: Trial) =>
    JSON.stringify(
      departures(place, each)
        ?.filter(within(spansOf(spots)))
        .map(({ right }) => right.text),
    );
  const repeats = spots.every(({ right }) => right.text.length < 8) ? [2, 3, 4] : [2];
  for (const each of [trial, base]) {
    for (const repeat of repeats)
      if (valueIn(await inquiry.run({ ...each.setup, repeat })) !== valueIn(each)) return false;
  }
  return true;
}

async function sensitivityTo(factor: Factor, { inquiry, archived }: Search, difference: Difference, open: Spot[]) {
  const variations: Trial[] = [];
  let spots: Spot[] = [];
  for await (const setup of factor.variations(inquiry, difference, open)) {
    const trial = await inquiry.run(setup);
    // A variation that breaks the outputs also fails the verdict, which does not make it the cause of that verdict.
    if (archived && difference.place.graded && inquiry.spoilsOutputs(difference.base, trial)) continue;
    variations.push(trial);
    spots = difference.movedBy(variations, open);
    if (spots.length === open.length) break;
  }
  const lead: Lead = { inquiry, difference, spots, variations };
  if (spots.length > 0 && factor.claims) lead.spots = await factor.claims(lead);
  return lead.spots.length > 0 ? lead : undefined;
}

export interface Search {
  inquiry: Inquiry;
  first: Difference;
  /** Whether the expected text is the archive's. If it is another repetition's, no setting is fitted to restore it. */
  archived: boolean;
  /** Called as soon as a cause is found, so that none is lost if the budget runs out later. */
  found: (blame: Blame) => void;
}

/** Gives the difference with every fitted setting applied, and the hunks that no factor explains. */
export async function blameFactors(search: Search): Promise<{ difference: Difference; left: Spot[] }> {
  const { inquiry, first, archived, found } = search;
  const { place, wanted } = first;
  const factors = FACTORS.filter((factor) => archived || factor.isFree(inquiry));
  let difference = first;
  let leads: [Factor, Lead][] = [];
  let settled: Span[] = [];

  for (let next = 0, fits = 0; next < factors.length; next++) {
    const factor = factors[next] as Factor;
    const isSettled = within(settled);
    const open = difference.spots.filter((spot) => factor.conclusive || !isSettled(spot));
    const lead = open.length > 0 ? await sensitivityTo(factor, search, difference, open) : undefined;
    if (!lead) continue;
    const fit = archived && fits < MOST_FITS ? await factor.fit?.(lead) : undefined;
    if (fit && (await isReproducible(lead, fit.trial))) {
      found({ factor, grade: "restores", account: fit.account, difference, spots: fit.spots, trial: fit.trial });
      // The fit may have changed the remaining hunks, so the search starts again from the first factor.
      [difference, leads, settled, next] = [new Difference(place, fit.trial, wanted), [], [], -1];
      fits++;
    } else {
      leads.push([factor, lead]);
      if (factor.conclusive && factor.isFree(inquiry)) settled = settled.concat(spansOf(lead.spots));
    }
  }

  const explained = new Set<Spot>();
  for (const [factor, lead] of leads) {
    const moving = lead.variations.find((trial) => difference.touchedBy(trial, lead.spots).length > 0);
    const account =
      factor.account && moving && (await isReproducible(lead, moving)) ? await factor.account(lead) : undefined;
    if (!account || !moving) continue;
    found({ factor, grade: "sensitive", account, difference, spots: lead.spots, trial: moving });
    for (const spot of lead.spots) explained.add(spot);
  }
  return { difference, left: difference.spots.filter((spot) => !explained.has(spot)) };
}
