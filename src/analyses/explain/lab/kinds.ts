/** Like differences, which need not all be searched in full. */
import type { Difference, Spot } from "../compare/difference.js";
import type { Inquiry } from "./inquiry.js";
import { varied } from "./origin.js";
import { withConditions } from "./setup.js";

const PIONEERS = 2;
/** Two hashes say no more than that something differs. */
const HASH = /^[0-9a-f]{32,}$/;

/** The same for differences in which the same tool or table has the same words in dispute, as `spell` gives them. */
export function kindOf({ spec, trace }: Inquiry, { place }: Difference, spots: Spot[], spell = (text: string) => text) {
  const { site, after, opaque } = place;
  const tool = site.check === "output" ? trace.steps[after - 1]?.action.tool : undefined;
  const words = opaque
    ? []
    : spots.map(({ left, right }) => [left, right].map(({ text }) => spell(text.replace(HASH, "#"))));
  return JSON.stringify([spec.name, site.check, tool ?? site.path, words, site.check === "verdict" && trace.family]);
}

/** Whether varying the clock, the seed, entropy and the hash seed all at once changes a difference. */
async function stirs(inquiry: Inquiry, difference: Difference): Promise<boolean> {
  const { base } = difference;
  let setup = withConditions(base.setup, { hashSeed: base.setup.conditions.hashSeed + 1 });
  for (const source of ["clock", "rng", "entropy"] as const) setup = varied({ ...base, setup }, source, 0);
  return difference.touchedBy(await inquiry.run(setup)).length > 0;
}

/** One renamed field can be in hundreds of cases. Once it has followed nothing in a few, one experiment does for each. */
export class SteadyKinds {
  private readonly pioneers = new Map<string, Promise<boolean>[]>();

  /** `search` says whether it found anything. It is not called if that is known to be in vain. */
  async unlessSteady(inquiry: Inquiry, difference: Difference, search: () => Promise<boolean>): Promise<void> {
    const kind = kindOf(inquiry, difference, difference.spots);
    const earlier = this.pioneers.get(kind) ?? [];
    if (earlier.length < PIONEERS) {
      const found = search();
      this.pioneers.set(kind, [...earlier, found.catch(() => true)]);
      await found;
    } else if ((await Promise.all(earlier)).includes(true) || (await stirs(inquiry, difference))) await search();
  }
}
