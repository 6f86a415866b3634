/** Groups similar differences, so that only the first few of a kind need a full search. */

import { varied } from "./causes/reads.js";
import type { TextDifference } from "./compare/difference.js";
import type { Hunk } from "./compare/hunks.js";
import { withConditions } from "./lab/experiment.js";
import type { Investigation } from "./lab/investigation.js";

const FULL_SEARCHES_OF_A_KIND = 2;
/** Two hashes show only that something differs, so all hashes count as the same word. */
const HASH = /^[0-9a-f]{32,}$/;

/** A key shared by differences in the same tool or table whose differing words are equal after `spell`. */
export function kindOf(
  { spec, trace }: Investigation,
  { expectation }: TextDifference,
  hunks: Hunk[],
  spell = (text: string) => text,
) {
  const { site, after, opaque } = expectation;
  const tool = site.check === "output" ? trace.steps[after - 1]?.action.tool : undefined;
  const words = opaque
    ? []
    : hunks.map(({ left, right }) => [left, right].map(({ text }) => spell(text.replace(HASH, "#"))));
  return JSON.stringify([spec.name, site.check, tool ?? site.path, words, site.check === "verdict" && trace.family]);
}

/** Whether varying the clock, the seed, entropy and the hash seed all at once changes a difference. */
async function changesWhenAllIsVaried(investigation: Investigation, difference: TextDifference): Promise<boolean> {
  const { base } = difference;
  let setup = withConditions(base.setup, { hashSeed: base.setup.conditions.hashSeed + 1 });
  for (const source of ["clock", "rng", "entropy"] as const) setup = varied({ ...base, setup }, source, 0);
  return difference.changedBy(await investigation.run(setup)).length > 0;
}

/**
 * One renamed field can differ in hundreds of cases. If full searches of the first few found no cause, each of the
 * others gets a single experiment, and a full search only if that changes it.
 */
export class SimilarDifferences {
  private readonly fullSearches = new Map<string, Promise<boolean>[]>();

  /** Calls `search`, which says whether it found a cause, unless similar differences show that it will find none. */
  async searchUnlessFutile(
    investigation: Investigation,
    difference: TextDifference,
    search: () => Promise<boolean>,
  ): Promise<void> {
    const kind = kindOf(investigation, difference, difference.hunks);
    const earlier = this.fullSearches.get(kind) ?? [];
    if (earlier.length < FULL_SEARCHES_OF_A_KIND) {
      const found = search();
      this.fullSearches.set(kind, [...earlier, found.catch(() => true)]);
      await found;
    } else if ((await Promise.all(earlier)).includes(true) || (await changesWhenAllIsVaried(investigation, difference)))
      await search();
  }
}
