import { CHANGE_KINDS, type Change, type ChangeKind, type Comparison } from "../../analyses/compare/comparison.js";
import { groupBy } from "../../support/group-by.js";
import { listed, plural } from "../../support/text.js";
import { type Block, code, heading, list, paragraph, styled, type Text } from "../document/document.js";
import { leftOut } from "../sections/common.js";

const MOST_CASES = 500;
const MOST_FACTS = 15;
const MOST_STEPS = 10;
const REST = "are listed by --json";

const TITLES: Record<ChangeKind, string> = {
  lost: "Lost",
  unknown: "Became unknown",
  gained: "Gained",
  changed: "Changed, matching on neither side",
};

function stepList(label: string, steps: number[] = []): string[] {
  const more = steps.length > MOST_STEPS ? [`${steps.length - MOST_STEPS} more`] : [];
  const numbers = listed([...steps.slice(0, MOST_STEPS).map(String), ...more]);
  return steps.length > 0 ? [`${label} at ${steps.length > 1 ? "steps" : "step"} ${numbers}`] : [];
}

function describe({ moves, faithfulSteps, lostSteps, changedSteps }: Change): string {
  const ways = groupBy(moves, ({ before, after }) => `${before} to ${after}`);
  const steps = faithfulSteps ? [`faithful steps ${faithfulSteps.before} to ${faithfulSteps.after}`] : [];
  return [
    ...[...ways].map(([way, alike]) => `${alike.map(({ name }) => name).join(", ")}: ${way}`),
    ...steps,
    ...stepList("no longer matches", lostSteps),
    ...stepList("prints something else", changedSteps),
  ].join("; ");
}

/** A line for each case; controls under which it changed alike share one. */
function linesFor(changes: Change[]): Text[] {
  return [...groupBy(changes, (change) => JSON.stringify([change.id, describe(change)])).values()].map((alike) => {
    const controls = listed(alike.map(({ control }) => control));
    return [code(alike[0].id), ` under ${controls}, `, styled("dim", describe(alike[0]))];
  });
}

function section(title: string, items: Text[], most = MOST_CASES): Block[] {
  return items.length > 0 ? [heading(title), list(items.slice(0, most)), ...leftOut(items.length, most, REST)] : [];
}

export function comparisonDocument(comparison: Comparison): Block[] {
  const { shared, unjudged, controls, contracts, changes, disappeared, appeared, controlsDropped, moreUnreadable } =
    comparison;
  const ofKind = (kind: ChangeKind) => changes.filter((change) => change.kind === kind);
  const count = (kind: ChangeKind) => new Set(ofKind(kind).map(({ id }) => id)).size;
  const scope = `${plural(shared, "run")} under ${listed(controls)}${contracts.length > 0 ? `, by ${listed(contracts)}` : ""}`;
  const changed = count("changed") > 0 ? `${count("changed")} changed, ` : "";
  const totals = `${count("lost")} lost, ${changed}${count("unknown")} became unknown, ${count("gained")} gained`;
  // A release of a package is the likeliest reason for a change, and drags many versions with it.
  const rank = (name: string) => (name === "runtime" ? 0 : name.startsWith("version of ") ? 2 : 1);
  const facts = comparison.provenance
    .toSorted((left, right) => rank(left.name) - rank(right.name))
    .map(({ name, before = "none", after = "none" }) => [styled("strong", `${name}:`), ` ${before} → ${after}`]);
  return [
    ...CHANGE_KINDS.flatMap((kind) =>
      section(`${TITLES[kind]}: ${plural(count(kind), "run")}`, linesFor(ofKind(kind))),
    ),
    ...section(`Disappeared: ${plural(disappeared.length, "run")}`, disappeared.map(code)),
    ...section(`New: ${plural(appeared.length, "run")}`, appeared.map(code), MOST_FACTS),
    ...section("What differs in their provenance", facts, MOST_FACTS),
    heading(`Compared ${scope}: ${totals}, ${disappeared.length} disappeared`),
    ...(unjudged > 0
      ? [paragraph(`The second could judge nothing of ${plural(unjudged, "run")}; samerun show says why.`)]
      : []),
    ...(controlsDropped.length > 0
      ? [paragraph(`The second did not run ${listed(controlsDropped)}, so that is unknown.`)]
      : []),
    ...(moreUnreadable > 0 ? [paragraph(`The second has ${plural(moreUnreadable, "more unreadable input")}.`)] : []),
    ...(facts.length === 0 ? [paragraph("Their provenance is the same.")] : []),
  ];
}
