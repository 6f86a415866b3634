/** What the factors have in common that act through a read: the clock, the generator and entropy. */
import { Difference } from "../compare/difference.js";
import { type Origin, originOf, varied } from "../lab/origin.js";
import type { Source } from "../lab/setup.js";
import type { Account, Factor, Lead } from "./factor.js";

/** Such as "datetime.now in step 3". */
export function describeRead({ api, step }: Origin): string {
  if (api === undefined) return "a read outside the steps (at import, or in the oracle)";
  return `${api} in ${step === 0 ? "the constructor" : `step ${step}`}`;
}

/**
 * The read that a lead's spots come from, unless the archive vouches for it. A source that the control pinned is
 * evidently right if other values that come from the same read agree with the archive; a hash cannot show either way.
 */
async function doubtedOrigin(lead: Lead, source: Source, pinned: boolean): Promise<Origin | undefined> {
  const { inquiry, difference, spots } = lead;
  const { base, place } = difference;
  if (pinned && place.opaque) return undefined;
  const origin = await originOf(inquiry, difference, spots, source);
  if (!pinned) return origin;
  const trial = await inquiry.run(varied(base, source, 0, origin));
  const outputs = inquiry.outputs.filter(({ after }) => after <= place.after).map((each) => new Difference(each, base));
  return [difference, ...outputs].some((each) => each.agreementsLostIn(trial).length > 0) ? undefined : origin;
}

export function accountAt({ where, step }: Origin, rest: Omit<Account, "where" | "origin">): Account {
  return { where, origin: step, ...rest };
}

/** A factor's `source`, `isFree` and `account`. `follows` ends "The value changes with …", given the read in words. */
export function throughReads(
  source: Source,
  { isFree, follows, remedy }: Pick<Factor, "isFree"> & { follows: (read: string) => string; remedy: string },
): Pick<Factor, "source" | "isFree" | "account"> {
  async function account(lead: Lead): Promise<Account | undefined> {
    const origin = await doubtedOrigin(lead, source, !isFree(lead.inquiry));
    return origin && accountAt(origin, { detail: `The value changes with ${follows(describeRead(origin))}.`, remedy });
  }
  return { source, isFree, account };
}
