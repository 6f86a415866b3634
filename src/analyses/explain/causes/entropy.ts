import { originOf, variationsOf } from "../lab/origin.js";
import { withConditions } from "../lab/setup.js";
import { type Factor, firstToRestore } from "./factor.js";
import { accountAt, describeRead, throughReads } from "./reads.js";

export const entropy: Factor = {
  name: "entropy",
  ...throughReads("entropy", {
    isFree: ({ declared }) => declared.entropySeed === null,
    follows: (read) => `the entropy that ${read} draws`,
    remedy:
      "Make the value from a counter or a seeded generator, or mask it in a contract. --control H pins it for new runs.",
  }),
  conclusive: true,
  variations: (_, difference) => variationsOf(difference, "entropy"),

  /** Real entropy cannot be had again; that of a run recorded under H can. */
  async fit(lead) {
    const { inquiry, difference, spots } = lead;
    const trial = await firstToRestore(lead, [
      withConditions(difference.base.setup, { entropySeed: inquiry.declaredSeed }),
    ]);
    if (!trial || spots.every(({ left }) => left.text.length < 4)) return undefined;
    const origin = await originOf(inquiry, difference, spots, "entropy");
    const detail = `The value comes from ${describeRead(origin)}, and comes back with the seeded entropy of control H.`;
    return { trial, spots, account: accountAt(origin, { detail, remedy: "Audit with --control H." }) };
  },
};
