import { sha256 } from "../support/hash.js";
import type { ContinuationCase, Pair, ProbeResult, SideRecord, TableChange } from "./result.js";

const hashed = (text: string) => `sha256:${sha256(text).slice(0, 16)}`;
const counted = (change: TableChange) => ({ ...change, lines: [] });

function withholdPair(pair: Pair): Pair {
  const side = (record: SideRecord) => ({
    ...record,
    outputs: record.outputs.map(hashed),
    changes: record.changes.map(counted),
  });
  const sides = pair.sides?.map(side) as Pair["sides"];
  return { ...pair, sides, rowDiff: pair.rowDiff?.map(counted) };
}

function withholdCase<Case extends ContinuationCase>(each: Case): Case {
  if (!each.restricted) return each;
  return { ...each, arms: each.arms.map((arm) => ({ ...arm, pairs: arm.pairs.map(withholdPair) })) };
}

/** The result with hashes and counts in place of the text of restricted cases. */
export function withholdRestricted(result: ProbeResult): ProbeResult {
  if (result.kind === "export") return result;
  if (result.kind === "continuation") return { ...result, cases: result.cases.map(withholdCase) };
  const found = result.found.map((each) =>
    each.restricted ? { ...withholdCase(each), continuation: each.continuation.map(hashed) } : each,
  );
  return { ...result, found };
}
