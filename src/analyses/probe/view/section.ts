import { groupBy } from "../../../support/group-by.js";
import { plural } from "../../../support/text.js";

/** Every text is plain and may come from an archive: escape it for the medium. */
export interface Section {
  caption: string;
  /** A cell that is exactly equal, different, match, difference or unknown may be coloured. */
  table?: { head: string[]; rows: string[][] };
  /** For a block of fixed-width text. */
  lines: string[];
}

const NAMED_CASES = 3;
const LONGEST_LINE = 280;

/** The items whose keys are the same as JSON, the largest group first. */
export function alike<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): [Item, ...Item[]][] {
  const groups = groupBy(items, (item) => JSON.stringify(keyOf(item)));
  return [...groups.values()].sort((left, right) => right.length - left.length);
}

/** Such as `5 cases (a, b, c and 2 more)`. */
export function someCases(cases: readonly { id: string }[]): string {
  const named = cases.slice(0, NAMED_CASES).map(({ id }) => id);
  const more = cases.length > NAMED_CASES ? ` and ${cases.length - NAMED_CASES} more` : "";
  return `${plural(cases.length, "case")} (${named.join(", ")}${more})`;
}

export function oneLine(text: string, longest = LONGEST_LINE): string {
  const line = text.trim();
  return (line.length > longest ? `${line.slice(0, longest)}…` : line).replace(/\s*\n\s*/g, " ⏎ ");
}
