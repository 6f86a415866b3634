/** What can be said of a value that is steady, and follows nothing that we can vary. */
import { differingValues } from "../../../core/contract/compare.js";
import { isJsonObject } from "../../../core/trace/json.js";
import { tryParseJson } from "../../../core/trace/parse-json.js";
import type { Trace } from "../../../core/trace/trace.js";
import { listed } from "../../../support/text.js";
import type { TextDifference } from "../compare/difference.js";
import type { Hunk } from "../compare/hunks.js";
import type { Description } from "./factor.js";

const MOST_FIELDS = 5;
/** A key that is not a plain name may be data, such as an address or an id, which a cause never quotes. */
const FIELD = /^[a-z_][a-z_]{0,30}\d?$/i;

/** The names of the members in which `hunks` lie, where both sides are JSON. */
function fieldsOf({ expectation, text }: TextDifference, hunks: Hunk[]): string[] {
  const [left, right] = [tryParseJson(expectation.expected), tryParseJson(text)];
  if (![left, right].every((side) => isJsonObject(side) || Array.isArray(side))) return [];
  const words = hunks.map((hunk) => `${hunk.left.text} ${hunk.right.text}`).join(" ");
  const fields = new Set<string>();
  for (const found of differingValues({ path: [], left, right })) {
    const name = found.path.findLast((key) => FIELD.test(key));
    // A value that has a cause of its own, such as a fresh id, differs too, but lies in none of the hunks.
    const isOther =
      typeof found.left === "string" &&
      typeof found.right === "string" &&
      !hunks.some((hunk) => `${found.left} ${found.right}`.includes(hunk.left.text || hunk.right.text));
    if (name && (!isOther || words.includes(name)) && fields.add(name).size === MOST_FIELDS) break;
  }
  return [...fields];
}

export function describeEdit({ steps, restricted }: Trace, difference: TextDifference, hunks: Hunk[]): Description {
  const { site, after } = difference.expectation;
  const tool = site.check === "output" ? steps[after - 1]?.action.tool : undefined;
  const fields = restricted ? [] : fieldsOf(difference, hunks);
  const subject = tool ? `The tool ${tool}` : "The code";
  return {
    detail: `${subject} now gives another result${fields.length > 0 ? `, in ${listed(fields)}` : ""}, whatever the clock, seed and ids.`,
    remedy: "The code or data may have changed since the run: search for that with --versions.",
  };
}
