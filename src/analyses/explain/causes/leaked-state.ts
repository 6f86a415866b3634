import { z } from "zod";
import type { Spot } from "../compare/difference.js";
import { wordsOf } from "../compare/hunks.js";
import { type Setup, type Trial, withInspection } from "../lab/experiment.js";
import type { Inquiry } from "../lab/investigation.js";
import { type Factor, firstToRestore, type Lead } from "./factor.js";

const REMEDY = "Build that state anew for each case, in the constructor, or run each case in a process of its own.";
const MOST_SUSPECTS = 8;

const sharedObjects = z.array(
  z.object({ name: z.string(), kind: z.string(), where: z.string(), marker: z.string().optional() }),
);
type SharedObject = z.output<typeof sharedObjects>[number];

function answered({ answers }: Trial, name: string): SharedObject[] {
  return sharedObjects.safeParse(JSON.parse(answers[name] ?? "null")).data ?? [];
}

function asking({ spec }: Inquiry, setup: Setup, name: string, shared?: SharedObject): Setup {
  return withInspection(setup, {
    step: 0,
    name,
    arguments: { packages: spec.packages ?? [], ...(shared && { name: shared.name }) },
  });
}

const archiveHasMore = ({ left, right }: Spot) => wordsOf(left.text).length > wordsOf(right.text).length;

/** Finds which of the objects that earlier cases changed is to blame: resetting that one undoes their effect. */
async function culpritOf({ inquiry, difference, spots }: Lead, trial: Trial): Promise<SharedObject | undefined> {
  const suspects = answered(await inquiry.run(asking(inquiry, trial.setup, "changed")), "changed");
  if (suspects.length <= 1) return suspects[0];
  const untested = suspects.slice(MOST_SUSPECTS);
  for (const shared of suspects.slice(0, MOST_SUSPECTS)) {
    const reset = await inquiry.run(asking(inquiry, trial.setup, "reset", shared));
    if (reset.answers.reset !== "true") untested.push(shared);
    else if (difference.touchedBy(reset, spots).length === 0) return shared;
  }
  return untested.length === 1 ? untested[0] : undefined;
}

const holder = (shared?: SharedObject) => (shared ? ` It is kept in the ${shared.kind} ${shared.name}.` : "");

export const leakedState: Factor = {
  name: "leaked-state",
  isFree: () => false,

  async *variations(inquiry, difference, spots) {
    const { setup } = difference.base;
    const { id } = inquiry.trace;
    const additions = spots.filter(archiveHasMore);
    // The case that leaked may be missing from the archive. Markers planted in shared objects show which reach the output.
    if (additions.length > 0 && !difference.place.opaque) {
      const planted = await inquiry.run(asking(inquiry, setup, "plant"));
      const shown = difference
        .changesIn(planted)
        .map(({ right }) => right.text)
        .join(" ");
      const seen = answered(planted, "plant").filter(({ marker }) => marker && shown.includes(marker));
      for (const shared of seen.slice(0, MOST_SUSPECTS)) yield asking(inquiry, setup, "plant", shared);
    }
    yield { ...setup, after: [id] };
    const after = await inquiry.lab.neighbours.disturbing(inquiry, await inquiry.pinned());
    if (after) yield { ...setup, after };
  },

  /** First runs the cases that precede this one in the archive, as its harness may have done. */
  async fit(lead) {
    const { inquiry, difference, spots, variations } = lead;
    const block = inquiry.lab.neighbours.blockOf(inquiry.trace.id);
    const before = block.slice(0, block.indexOf(inquiry.trace.id));
    // Running many earlier cases is slow, so it is done only once another case is known to affect this one.
    const worthIt = before.length <= 10 || variations.some(({ setup }) => setup.after);
    if (before.length === 0 || !worthIt) return undefined;
    const trial = await firstToRestore(
      lead,
      [before, before.slice(-1)].map((after) => ({ ...difference.base.setup, after })),
    );
    if (!trial) return undefined;
    const shared = await culpritOf(lead, trial);
    const detail = `The value comes back when the cases before this one run first, in the same process.${holder(shared)}`;
    return {
      trial,
      spots,
      account: { where: shared?.where, detail, remedy: REMEDY, fitted: "earlier cases run first" },
    };
  },

  async account(lead) {
    const { difference, spots, variations } = lead;
    const trial = variations.find((each) => difference.movedBy([each], spots).length > 0) ?? variations.at(-1);
    if (!trial || difference.place.opaque) return undefined;
    const [planted] = answered(trial, "plant");
    const shared = planted ?? (await culpritOf(lead, trial));
    const detail = planted
      ? `The value is the ${planted.kind} ${planted.name}, which outlasts the case: what is put into that object shows here.`
      : `The value changes when a case runs first in the same process.${holder(shared)}`;
    return { where: shared?.where, detail, remedy: REMEDY };
  },
};
