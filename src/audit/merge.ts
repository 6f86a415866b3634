import stableStringify from "fast-json-stable-stringify";
import { namesOf, OPTIONS } from "../core/options.js";
import { type Plan, plannedControls } from "../core/store/plan.js";
import { type Listing, StoredAudit } from "../core/store/stored-audit.js";
import { InputError } from "../support/errors.js";
import { compareText } from "../support/text.js";

/** A path may differ between machines, so the options that take one are not compared. */
const SAME_IN_SHARDS = namesOf(OPTIONS.selection).filter((name) => !("locate" in OPTIONS.selection[name]));

/** What shards of one audit have in common, wherever each one ran. */
function signature(shard: StoredAudit): Record<string, unknown> {
  const { samerun, repeat, selection } = shard.plan;
  const { cases, unselected } = shard.listing;
  return {
    "release of samerun": samerun,
    "number of shards": selection.shard?.count,
    controls: [plannedControls(shard.plan), shard.plan.goesOnToR],
    "--repeat": repeat,
    "choice of runs": [SAME_IN_SHARDS.map((name) => selection[name]), cases + unselected],
    settings: [selection.settings, (selection.settingsByPath ?? []).map(({ settings }) => settings)],
    "archive files": shard
      .inputs()
      .map(({ hash }) => hash)
      .sort(compareText),
  };
}

function checkAlike(first: StoredAudit, other: StoredAudit): void {
  const theirs = signature(other);
  for (const [what, value] of Object.entries(signature(first))) {
    if (stableStringify(value) === stableStringify(theirs[what])) continue;
    throw new InputError(`${first.folder} and ${other.folder} differ in their ${what}. Run every shard alike.`);
  }
}

function checkRuntimes(shards: StoredAudit[]): void {
  const seen = new Map<string, { hash: string; folder: string }>();
  for (const shard of shards) {
    for (const { name, hash } of shard.runtimes()) {
      const earlier = seen.get(name) ?? { hash, folder: shard.folder };
      seen.set(name, earlier);
      if (earlier.hash === hash || earlier.folder === shard.folder) continue;
      throw new InputError(`${name} was not the same in ${earlier.folder} and ${shard.folder}. Run every shard alike.`);
    }
  }
}

/** Each of the shards 1 to N, once. */
function checkComplete(shards: StoredAudit[], count: number): void {
  const problems = Array.from({ length: count }, (_, index) => {
    const holders = shards.filter(({ plan }) => plan.selection.shard?.index === index + 1).map(({ folder }) => folder);
    if (holders.length === 1) return [];
    return [`shard ${index + 1}/${count} is ${holders.length === 0 ? "missing" : `in ${holders.join(" and in ")}`}`];
  }).flat();
  if (problems.length > 0) throw new InputError(`${problems.slice(0, 20).join("; ")}. Name each shard once.`);
}

function wholePlan(plan: Plan): Plan {
  const command = plan.command.filter((word, at) => !/^--shard(=|$)/.test(word) && plan.command[at - 1] !== "--shard");
  return { ...plan, command, controls: plannedControls(plan), selection: { ...plan.selection, shard: undefined } };
}

function wholeListing(first: StoredAudit, shards: StoredAudit[]): Listing {
  const listings = shards.map(({ listing }) => listing);
  const cases = listings.reduce((sum, listing) => sum + listing.cases, 0);
  const hints = new Map<string, number>();
  for (const hint of listings.flatMap((listing) => listing.hints)) {
    hints.set(hint.message, (hints.get(hint.message) ?? 0) + hint.cases);
  }
  const warnings = new Map(
    listings.flatMap((listing) => listing.warnings).map((each) => [stableStringify(each), each]),
  );
  return {
    ...first.listing,
    cases,
    unselected: first.listing.cases + first.listing.unselected - cases,
    warnings: [...warnings.values()],
    hints: [...hints].map(([message, count]) => ({ message, cases: count })),
  };
}

function join(shards: StoredAudit[], out: string): StoredAudit {
  const whole = shards.find(({ plan }) => !plan.selection.shard);
  const [first] = shards;
  if (whole || !first)
    throw new InputError(`${whole?.folder} is not a shard. Make each with samerun audit --shard K/N.`);
  for (const shard of shards.slice(1)) checkAlike(first, shard);
  checkComplete(shards, first.plan.selection.shard?.count ?? 0);
  checkRuntimes(shards);

  const byId = new Intl.Collator("en", { numeric: true });
  const members = shards.flatMap((shard) => shard.caseIds().map((id) => ({ id, shard })));
  const merged = StoredAudit.create(out, wholePlan(first.plan));
  for (const { id, shard } of members.sort((left, right) => byId.compare(left.id, right.id))) {
    const stored = shard.case(id);
    if (stored) merged.addCase(stored.trace);
    for (const attempt of stored?.attempts ?? []) if (!attempt.derivedFrom) merged.addAttempt(id, attempt);
    for (const derivation of shard.derivations(id)) merged.addDerivation(id, derivation);
  }
  for (const input of first.inputs()) merged.addInput(input);
  for (const runtime of shards.flatMap((shard) => shard.runtimes())) merged.addRuntime(runtime);
  merged.freeze(wholeListing(first, shards));
  return merged;
}

/** Joins the shards of one audit into a new audit in `out`, which it gives open. The shards are left as they are. */
export function mergeShards(references: readonly string[], out: string): StoredAudit {
  const shards: StoredAudit[] = [];
  try {
    for (const reference of references) shards.push(StoredAudit.open(reference));
    return join(shards, out);
  } finally {
    for (const shard of shards) shard.close();
  }
}
