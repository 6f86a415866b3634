import { z } from "zod";
import { type Hunk, isReordering, wordsOf } from "../compare/hunks.js";
import { type Experiment, type Setup, withInspection } from "../lab/experiment.js";
import type { Investigation } from "../lab/investigation.js";
import { type Factor, firstToRestore, type Sensitivity } from "./factor.js";

const REMEDY = "Build that state anew for each run, in the constructor, or give each run a process of its own.";
const MOST_SUSPECTS = 8;

const sharedObjects = z.array(
  z.object({ name: z.string(), kind: z.string(), where: z.string(), marker: z.string().optional() }),
);
type SharedObject = z.output<typeof sharedObjects>[number];

function answered({ answers }: Experiment, name: string): SharedObject[] {
  return sharedObjects.safeParse(JSON.parse(answers[name] ?? "null")).data ?? [];
}

function asking({ spec }: Investigation, setup: Setup, name: string, shared?: SharedObject): Setup {
  return withInspection(setup, {
    step: 0,
    name,
    arguments: { packages: spec.packages ?? [], ...(shared && { name: shared.name }) },
  });
}

const archiveHasMore = ({ left, right }: Hunk) => wordsOf(left.text).length > wordsOf(right.text).length;

/** Finds which of the objects that earlier cases changed is to blame: resetting that one undoes their effect. */
async function culpritOf(
  { investigation, difference, hunks }: Sensitivity,
  experiment: Experiment,
): Promise<SharedObject | undefined> {
  const suspects = answered(await investigation.run(asking(investigation, experiment.setup, "changed")), "changed");
  if (suspects.length <= 1) return suspects[0];
  const untested = suspects.slice(MOST_SUSPECTS);
  for (const shared of suspects.slice(0, MOST_SUSPECTS)) {
    const reset = await investigation.run(asking(investigation, experiment.setup, "reset", shared));
    if (reset.answers.reset !== "true") untested.push(shared);
    else if (difference.changedBy(reset, hunks).length === 0) return shared;
  }
  return untested.length === 1 ? untested[0] : undefined;
}

const holder = (shared?: SharedObject) => (shared ? ` It is kept in the ${shared.kind} ${shared.name}.` : "");

export const leakedState: Factor = {
  name: "leaked-state",
  isFree: () => false,

  async *variations(investigation, difference, hunks) {
    const { setup } = difference.base;
    const { id } = investigation.trace;
    const additions = hunks.filter(archiveHasMore);
    // The case that leaked may not be in the archive. So shared objects get markers, to see which reach the output.
    if (additions.length > 0 && !difference.expectation.opaque) {
      const planted = await investigation.run(asking(investigation, setup, "plant"));
      const shown = difference
        .changesIn(planted)
        .map(({ right }) => right.text)
        .join(" ");
      const seen = answered(planted, "plant").filter(({ marker }) => marker && shown.includes(marker));
      for (const shared of seen.slice(0, MOST_SUSPECTS)) yield asking(investigation, setup, "plant", shared);
    }
    yield { ...setup, after: [id] };
    // One pass serves a whole block of cases, so it cannot run from the tape of one of them.
    const { tape: _tape, ...conditions } = (await investigation.pinned()).setup.conditions;
    const alone = await investigation.run({ conditions });
    const after = await investigation.lab.neighbours.interfering(investigation, alone);
    if (after) yield { ...setup, after };
  },

  /** What an earlier case adds to a list does not explain why the same items come in another order. */
  async claims({ difference, hunks, variations }) {
    const moved = new Set(difference.moved(hunks));
    const reorders = variations.some((each) => isReordering(difference.changesIn(each)));
    return hunks.filter((hunk) => reorders || !moved.has(hunk));
  },

  /** First runs the cases that precede this one in the archive, as its harness may have done. */
  async fit(sensitivity) {
    const { investigation, difference, hunks, variations } = sensitivity;
    const block = investigation.lab.neighbours.blockOf(investigation.trace.id);
    const before = block.slice(0, block.indexOf(investigation.trace.id));
    // Running many earlier cases is slow, so it is done only once another case is known to affect this one.
    const worthIt = before.length <= 10 || variations.some(({ setup }) => setup.after);
    if (before.length === 0 || !worthIt) return undefined;
    const experiment = await firstToRestore(
      sensitivity,
      [before, before.slice(-1)].map((after) => ({ ...difference.base.setup, after })),
    );
    if (!experiment) return undefined;
    const shared = await culpritOf(sensitivity, experiment);
    const detail = `The value comes back when the runs before this one are replayed first, in the same process.${holder(shared)}`;
    return {
      experiment,
      hunks,
      description: { where: shared?.where, detail, remedy: REMEDY, fitted: "earlier cases run first" },
    };
  },

  async describe(sensitivity) {
    const { difference, hunks, variations } = sensitivity;
    const experiment = variations.find((each) => difference.explainedBy([each], hunks).length > 0) ?? variations.at(-1);
    if (!experiment || difference.expectation.opaque) return undefined;
    const [planted] = answered(experiment, "plant");
    const shared = planted ?? (await culpritOf(sensitivity, experiment));
    const detail = planted
      ? `The value is the ${planted.kind} ${planted.name}, which outlasts the run: what is put into that object shows here.`
      : `The value changes when a run is replayed first in the same process.${holder(shared)}`;
    return { where: shared?.where, detail, remedy: REMEDY };
  },
};
