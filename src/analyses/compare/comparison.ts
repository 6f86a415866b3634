import { own } from "../../core/contract/compare.js";
import type { Outcome } from "../../core/contract/outcome.js";
import type { StoredAudit } from "../../core/store/stored-audit.js";
import { InputError } from "../../support/errors.js";
import { plural } from "../../support/text.js";
import type { Baseline } from "./baseline.js";
import { changedSteps } from "./changed-steps.js";

/** Gravest first. `changed` is for what matches the archive on neither side, yet is not as it was. */
export const CHANGE_KINDS = ["lost", "unknown", "changed", "gained"] as const;
export type ChangeKind = (typeof CHANGE_KINDS)[number];

/** One case under one control. Its kind is the gravest of its moves. */
export interface Change {
  id: string;
  control: string;
  kind: ChangeKind;
  /** Of checks, or of the contracts that the comparison was narrowed to. */
  moves: { name: string; before: Outcome; after: Outcome }[];
  faithfulSteps?: { before: number; after: number };
  /** Steps after the faithful ones that matched the archive, and no longer do. */
  lostSteps?: number[];
  /** Steps that match the archive on neither side, and now print something else. */
  changedSteps?: number[];
}

export interface Comparison {
  /** Cases that both sides have. */
  shared: number;
  /** Those of them of which the second side could judge nothing. */
  unjudged: number;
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

/** With its audit, the outputs can be compared too, and not only the outcomes. */
export interface Side extends Baseline {
  audit?: StoredAudit;
}

type Judged = Baseline["cases"][number]["controls"][string];

const NOTHING: Judged = { checks: {}, contracts: {}, faithfulSteps: 0 };

function kindOf(before: Outcome, after: Outcome): ChangeKind {
  if (after === "difference") return before === "match" ? "lost" : "changed";
  return after === "match" ? "gained" : "unknown";
}

/** What to compare: every check, or for each of these contracts, itself and its checks. */
export interface Narrowing {
  contracts?: { name: string; checks: string[]; masks?: unknown[] }[];
  controls?: string[];
}

/** Checks and steps are judged without masks, so a contract that has some is compared by its own outcome. */
function scopeOf({ checks }: Judged, contracts: Narrowing["contracts"] = []) {
  if (contracts.length === 0) return { checks: Object.keys(checks), contracts: [] };
  return {
    checks: [...new Set(contracts.flatMap((each) => (each.masks?.length ? [] : each.checks)))],
    contracts: contracts.filter(({ masks }) => masks?.length).map(({ name }) => name),
  };
}

type Scope = ReturnType<typeof scopeOf>;

function movesOf(before: Judged, after: Judged, scope: Scope): Change["moves"] {
  return (["checks", "contracts"] as const).flatMap((part) =>
    scope[part]
      .map((name) => ({
        name,
        before: own(before[part], name) ?? "unknown",
        after: own(after[part], name) ?? "unknown",
      }))
      .filter((move) => move.before !== move.after),
  );
}

function matchesArchive({ faithfulSteps, laterMatches }: Judged): (step: number) => boolean {
  const later = new Set(laterMatches);
  return (step) => step <= faithfulSteps || later.has(step);
}

/** `reprinted` are the steps whose output is known to have changed. */
function changeOf(before: Judged, after: Judged, scope: Scope, reprinted: number[]) {
  const moves = movesOf(before, after, scope);
  const kinds = moves.map((move) => kindOf(move.before, move.after));
  const details: Pick<Change, "faithfulSteps" | "lostSteps" | "changedSteps"> = {};
  if (scope.checks.includes("output")) {
    const [matched, matches] = [matchesArchive(before), matchesArchive(after)];
    const rise = after.faithfulSteps - before.faithfulSteps;
    const lost = after.laterMatches ? (before.laterMatches ?? []).filter((step) => !matches(step)) : [];
    const changed = reprinted.filter((step) => !matched(step) && !matches(step));
    // Steps that were merely not seen are unknown, not lost.
    if (rise < 0 || lost.length > 0) kinds.push(after.checks.output === "difference" ? "lost" : "unknown");
    if (rise > 0) kinds.push("gained");
    if (changed.length > 0) kinds.push("changed");
    if (rise !== 0) details.faithfulSteps = { before: before.faithfulSteps, after: after.faithfulSteps };
    if (lost.length > 0) details.lostSteps = lost;
    if (changed.length > 0) details.changedSteps = changed;
  }
  const kind = CHANGE_KINDS.find((each) => kinds.includes(each));
  return kind && { kind, moves, ...details };
}

/** A run without calls is repeatable whatever its tools do, so that alone is no judgement of them. */
function isJudged(judged: Judged, scope: Scope, hasSteps: boolean): boolean {
  const checks = scope.checks.filter((name) => hasSteps || name !== "repeatable");
  const matchingSteps = checks.includes("output") ? judged.faithfulSteps + (judged.laterMatches?.length ?? 0) : 0;
  return matchingSteps > 0 || movesOf(NOTHING, judged, { ...scope, checks }).length > 0;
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

/** An audit that found no run to search has its results under R from N or C, so R can be compared all the same. */
function withR(side: Side, other: Side): Side {
  if (!side.goesOnToR || controlsOf(side).includes("R") || !controlsOf(other).includes("R")) return side;
  const cases = side.cases.map(({ id, controls, standInForR = "N" }) => ({
    id,
    controls: { ...controls, R: own(controls, standInForR) ?? NOTHING },
  }));
  return { ...side, cases };
}

export function compareAudits(first: Side, second: Side, narrowing: Narrowing = {}): Comparison {
  const [before, after] = [withR(first, second), withR(second, first)];
  const later = new Map(after.cases.map((each) => [each.id, each]));
  const earlier = new Set(before.cases.map(({ id }) => id));
  const shared = before.cases.filter(({ id }) => later.has(id));
  if (shared.length === 0) {
    const [one, other] = [before, after].map(({ cases }) => `${plural(cases.length, "run")} such as ${cases[0]?.id}`);
    throw new InputError(`these audits are unrelated: they have no run in common. One has ${one}, the other ${other}.`);
  }
  const controls = controlsToCompare(before, after, narrowing.controls);
  const changes: Change[] = [];
  const judged = new Set<string>();
  for (const { id, controls: byControl } of shared) {
    const [old, current] = [before.audit?.case(id), after.audit?.case(id)];
    const hasSteps = (current ?? old)?.trace.steps.length !== 0;
    for (const control of controls) {
      const was = own(byControl, control) ?? NOTHING;
      const now = own(later.get(id)?.controls ?? {}, control) ?? NOTHING;
      const scope = scopeOf(was, narrowing.contracts);
      const change = changeOf(was, now, scope, old && current ? changedSteps(old, current, control) : []);
      if (change) changes.push({ id, control, ...change });
      if (isJudged(now, scope, hasSteps)) judged.add(id);
    }
  }
  const facts = new Set([...Object.keys(before.provenance), ...Object.keys(after.provenance)]);
  return {
    shared: shared.length,
    unjudged: shared.length - judged.size,
    controls,
    contracts: (narrowing.contracts ?? []).map(({ name }) => name),
    changes,
    disappeared: [...earlier].filter((id) => !later.has(id)),
    appeared: [...later.keys()].filter((id) => !earlier.has(id)),
    controlsDropped: narrowing.controls?.length
      ? []
      : controlsOf(before).filter((name) => !controls.includes(name) && !(name === "R" && before.goesOnToR)),
    moreUnreadable: Math.max(0, after.unreadable - before.unreadable),
    provenance: [...facts]
      .map((name) => ({ name, before: own(before.provenance, name), after: own(after.provenance, name) }))
      .filter((fact) => fact.before !== fact.after),
  };
}

/** The comparison as a gate. A difference that was unknown before may be old or new, so it is unknown too. */
export function outcomeOf(comparison: Comparison): Outcome {
  const { shared, unjudged, changes, disappeared, controlsDropped, moreUnreadable } = comparison;
  if (changes.some((change) => change.kind === "lost" || change.changedSteps)) return "difference";
  const unseen = unjudged === shared || disappeared.length + controlsDropped.length + moreUnreadable > 0;
  return unseen || changes.some(({ kind }) => kind !== "gained") ? "unknown" : "match";
}
