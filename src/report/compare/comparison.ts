import { own } from "../../core/contract/compare.js";
import type { Outcome } from "../../core/contract/outcome.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { Baseline } from "./baseline.js";

/** Gravest first. `changed` is any other move, such as from unknown to difference. */
export const CHANGE_KINDS = ["lost", "unknown", "gained", "changed"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** One case under one control. Its kind is the gravest of its moves. */
export interface Change {
  id: string;
  control: string;
  kind: ChangeKind;
  /** Of checks, or of the contracts that the comparison was narrowed to. */
  moves: { name: string; before: Outcome; after: Outcome }[];
  faithfulSteps?: { before: number; after: number };
}

export interface Comparison {
  /** Cases that both sides have. */
  shared: number;
  controls: string[];
  contracts: string[];
  changes: Change[];
  disappeared: string[];
  appeared: string[];
  /** Controls that only the first side ran, so that nothing is known under them any more. */
  controlsDropped: string[];
  /** How many more inputs are unreadable on the second side. */
  moreUnreadable: number;
  provenance: { name: string; before?: string; after?: string }[];
}

type Judged = Baseline["cases"][number]["controls"][string];

function kindOf(before: Outcome, after: Outcome): ChangeKind {
  if (before === "match") return after === "difference" ? "lost" : "unknown";
  return after === "match" ? "gained" : "changed";
}

/** What to compare: every check, or for each of these contracts, itself and its checks. */
export interface Narrowing {
  contracts?: { name: string; checks: string[]; masks?: unknown[] }[];
  controls?: string[];
}

function changeOf(before: Judged, after: Judged, contracts: Narrowing["contracts"] = []) {
  const moved = (from: Judged["checks"], to: Judged["checks"], names: string[]) =>
    [...new Set(names)]
      .map((name) => ({ name, before: own(from, name) ?? "unknown", after: own(to, name) ?? "unknown" }))
      .filter((move) => move.before !== move.after);
  // Checks and faithful steps are kept without masks, so they say nothing about a contract that has some.
  const masked = contracts.filter(({ masks }) => masks?.length).map(({ name }) => name);
  const checks =
    contracts.length === 0
      ? Object.keys(before.checks)
      : contracts.flatMap((each) => (each.masks?.length ? [] : each.checks));
  const moves = [...moved(before.checks, after.checks, checks), ...moved(before.contracts, after.contracts, masked)];
  const kinds = moves.map((move) => kindOf(move.before, move.after));
  const rise = checks.includes("output") ? after.faithfulSteps - before.faithfulSteps : 0;
  // Steps that were merely not seen are unknown, not lost.
  if (rise < 0) kinds.push(after.checks.output === "difference" ? "lost" : "unknown");
  if (rise > 0) kinds.push("gained");
  const kind = CHANGE_KINDS.find((each) => kinds.includes(each));
  const faithfulSteps = rise === 0 ? undefined : { before: before.faithfulSteps, after: after.faithfulSteps };
  return kind && { kind, moves, faithfulSteps };
}

const controlsOf = ({ cases }: Baseline) => Object.keys(cases[0]?.controls ?? {});

function controlsToCompare(before: Baseline, after: Baseline, wanted: string[] = []): string[] {
  const shared = controlsOf(before).filter((name) => controlsOf(after).includes(name));
  const find = (name: string) =>
    shared.find((each) => each === name) ?? shared.find((each) => each === name.toUpperCase());
  const missing = wanted.filter((name) => !find(name));
  if (shared.length > 0 && missing.length === 0)
    return wanted.length > 0 ? wanted.flatMap((name) => find(name) ?? []) : shared;
  const ran = `the first ran under ${controlsOf(before).join(", ")} and the second under ${controlsOf(after).join(", ")}`;
  throw new InputError(
    `${ran}, so they cannot be compared${missing.length > 0 ? ` under ${missing.join(", ")}` : ""}.`,
  );
}

export function compareBaselines(before: Baseline, after: Baseline, narrowing: Narrowing = {}): Comparison {
  const later = new Map(after.cases.map((each) => [each.id, each]));
  const earlier = new Set(before.cases.map(({ id }) => id));
  const shared = before.cases.filter(({ id }) => later.has(id));
  if (shared.length === 0) {
    const [first, second] = [before, after].map(
      ({ cases }) => `${plural(cases.length, "case")} such as ${cases[0]?.id}`,
    );
    throw new InputError(
      `these audits are unrelated: they have no case in common. One has ${first}, the other ${second}.`,
    );
  }
  const controls = controlsToCompare(before, after, narrowing.controls);
  const nothing: Judged = { checks: {}, contracts: {}, faithfulSteps: 0 };
  const changes = shared.flatMap(({ id, controls: was }) =>
    controls.flatMap((control) => {
      const now = later.get(id)?.controls ?? {};
      const change = changeOf(own(was, control) ?? nothing, own(now, control) ?? nothing, narrowing.contracts);
      return change ? { id, control, ...change } : [];
    }),
  );
  const facts = new Set([...Object.keys(before.provenance), ...Object.keys(after.provenance)]);
  return {
    shared: shared.length,
    controls,
    contracts: (narrowing.contracts ?? []).map(({ name }) => name),
    changes,
    disappeared: [...earlier].filter((id) => !later.has(id)),
    appeared: [...later.keys()].filter((id) => !earlier.has(id)),
    controlsDropped: narrowing.controls?.length ? [] : controlsOf(before).filter((name) => !controls.includes(name)),
    moreUnreadable: Math.max(0, after.unreadable - before.unreadable),
    provenance: [...facts]
      .map((name) => ({ name, before: own(before.provenance, name), after: own(after.provenance, name) }))
      .filter((fact) => fact.before !== fact.after),
  };
}

/** The comparison as a gate. */
export function outcomeOf({ changes, disappeared, controlsDropped, moreUnreadable }: Comparison): Outcome {
  if (changes.some(({ kind }) => kind === "lost")) return "difference";
  const unseen = disappeared.length + controlsDropped.length + moreUnreadable > 0;
  return unseen || changes.some(({ kind }) => kind === "unknown") ? "unknown" : "match";
}
