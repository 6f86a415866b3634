import type { ArchivedState } from "../../trace/trace.js";
import { compareDeltas, compareJson, compareTables, located } from "../compare.js";
import { all, difference, MATCH, unknown } from "../outcome.js";
import { type Check, endUnknown, finalSnapshot, notArchived, notSeen } from "./check.js";

export const state: Check = (trace, evidence, masking) => {
  const hasTables = ({ tables }: ArchivedState) => Object.keys(tables).length > 0;
  const archived = (trace.archived.states ?? []).filter((each) => each.whole || hasTables(each));
  if (!archived.some(hasTables)) return notArchived(trace, "state", "state");
  const snapshots = new Map(evidence.snapshots.map((snapshot) => [snapshot.after, snapshot]));
  function* states() {
    for (const { after, tables, whole = false } of archived) {
      if (after >= trace.steps.length && endUnknown(trace)) continue;
      const replayed = snapshots.get(after)?.tables;
      yield replayed
        ? located(compareTables(tables, replayed, whole, masking), { step: after })
        : notSeen(evidence, "the environment shows no state");
    }
    // States along the way cannot vouch for steps that came after them.
    yield endUnknown(trace) ?? MATCH;
    if (trace.archived.absent?.state !== undefined) yield notArchived(trace, "state", "state");
    if (!finalSnapshot(trace, evidence)) yield notSeen(evidence, "the last step was not reached");
  }
  return all(states());
};

export const delta: Check = (trace, evidence, masking) => {
  const archived = trace.archived.deltas;
  if (!archived || Object.keys(archived).length === 0) return notArchived(trace, "delta", "change streams");
  const unended = endUnknown(trace);
  if (unended) return unended;
  const snapshot = finalSnapshot(trace, evidence);
  if (!snapshot?.deltas) return notSeen(evidence, "the environment shows no change streams");
  const exports = [snapshot.deltas, ...(snapshot.explicitDeltas ? [snapshot.explicitDeltas] : [])];
  // If the archive lost some of its streams, those that it has can differ, but cannot vouch for the rest.
  const partial = trace.archived.absent?.delta !== undefined;
  const comparable = (deltas: typeof archived) =>
    partial ? Object.fromEntries(Object.entries(deltas).filter(([name]) => Object.hasOwn(archived, name))) : deltas;
  return all([
    ...exports.map((replayed) => compareDeltas(archived, comparable(replayed), masking)),
    partial ? notArchived(trace, "delta", "change streams") : MATCH,
  ]);
};

export const requests: Check = (trace, evidence, masking) => {
  const archived = trace.archived.requests;
  if (!archived) return notArchived(trace, "requests", "requests");
  const ran = evidence.steps.filter((step) => step !== null);
  if (ran.length > 0 && ran.every((step) => !step.requests)) {
    return notSeen(evidence, "the environment shows no requests");
  }
  const made = evidence.steps.flatMap((step, index) =>
    (step?.requests ?? []).map(({ request }) => ({ request, step: index + 1 })),
  );
  function* results(expected: string[]) {
    for (const [index, { request, step }] of made.entries()) {
      const twin = expected[index];
      if (twin !== undefined) yield located(compareJson(twin, request, masking, ["requests", String(index)]), { step });
      else if (trace.stepsUnknown === undefined)
        yield difference({ step, path: `requests/${index}`, replayed: request });
    }
    if (!evidence.start || evidence.steps.length < trace.steps.length) yield notSeen(evidence, "a step was not run");
    else if (trace.stepsUnknown !== undefined) yield unknown("not archived", trace.stepsUnknown);
    else if (made.length < expected.length) {
      yield difference({ path: `requests/${made.length}`, archived: expected[made.length] });
    }
  }
  return all(results(archived));
};

export const decode: Check = (trace, evidence, masking) => {
  const archived = trace.archived.decoded;
  if (archived === undefined) return notArchived(trace, "decode", "raw model replies with their decoded calls");
  if (evidence.decoded === undefined) return notSeen(evidence, evidence.unavailable?.decode ?? "nothing was decoded");
  return compareJson(archived, evidence.decoded, masking, ["decoded"]);
};
