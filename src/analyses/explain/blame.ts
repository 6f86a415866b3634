/** Traces the spots of one place to their causes, by varying one factor at a time. */
import type { Account, Factor, Lead } from "./causes/factor.js";
import { FACTORS } from "./causes/index.js";
import { Difference, departures, type Spot, spansOf, within } from "./compare/difference.js";
import type { Span } from "./compare/spans.js";
import type { Grade } from "./findings.js";
import type { Inquiry } from "./lab/inquiry.js";
import type { Trial } from "./lab/setup.js";

export interface Blame {
  factor: Factor;
  grade: Grade;
  account: Account;
  difference: Difference;
  spots: Spot[];
  /** The one that brought the spots back, or else changed them. */
  trial: Trial;
}

const MOST_FITS = 40;

/** Something that we do not control could be behind a short value that changed once. Then it changes again. */
async function holdsUp({ inquiry, difference, spots }: Lead, trial: Trial): Promise<boolean> {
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

async function leadOn(factor: Factor, { inquiry, archived }: Search, difference: Difference, open: Spot[]) {
  const variations: Trial[] = [];
  let spots: Spot[] = [];
  for await (const setup of factor.variations(inquiry, difference, open)) {
    const trial = await inquiry.run(setup);
    // Whatever wrecks the run turns its verdict to a failure, and explains nothing by that.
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
  /** Whether the expected text is the archive's. Another repetition's is not worth bringing back. */
  archived: boolean;
  /** Told at once, so that a spent budget loses nothing. */
  found: (blame: Blame) => void;
}

/** Gives the place as it is with every fit applied, and those of its spots that nothing accounts for. */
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
    const lead = open.length > 0 ? await leadOn(factor, search, difference, open) : undefined;
    if (!lead) continue;
    const fit = archived && fits < MOST_FITS ? await factor.fit?.(lead) : undefined;
    if (fit && (await holdsUp(lead, fit.trial))) {
      found({ factor, grade: "restores", account: fit.account, difference, spots: fit.spots, trial: fit.trial });
      // What is left may have changed, so every factor has another look.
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
    const account = factor.account && moving && (await holdsUp(lead, moving)) ? await factor.account(lead) : undefined;
    if (!account || !moving) continue;
    found({ factor, grade: "sensitive", account, difference, spots: lead.spots, trial: moving });
    for (const spot of lead.spots) explained.add(spot);
  }
  return { difference, left: difference.spots.filter((spot) => !explained.has(spot)) };
}
