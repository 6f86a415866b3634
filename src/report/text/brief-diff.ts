/** Two texts in brief: a short part of each around their first change, and what that change looks like. */
import type { Styled } from "../document/document.js";
import { aligned, excerpt } from "./word-diff.js";
import { sharedSort, type WordSort, wordsOf } from "./words.js";

const LENGTH = 100;
const BEFORE = 40;
const LONGEST_SORTED = 20_000;

/** It describes the text, and names no cause. */
export type Look = WordSort | "spacing" | "order" | "added" | "missing";

export interface BriefDiff {
  left: string;
  right: string;
  look?: Look;
}

/** A part that both texts have, or else what each has in one place. */
type Part = [left: string, right: string];

function partsOf(spans: Styled[]): Part[] {
  const parts: Part[] = [];
  let wasChange: boolean | undefined;
  for (const { text, style } of spans.filter(({ text }) => text !== "")) {
    const isChange = style !== undefined;
    const [left, right] = (isChange === wasChange && parts.pop()) || ["", ""];
    parts.push([style === "added" ? left : left + text, style === "removed" ? right : right + text]);
    wasChange = isChange;
  }
  return parts;
}

function lookOf(left: string, right: string, [removed, added]: Part): Look | undefined {
  if (left.length + right.length <= LONGEST_SORTED) {
    if (left.replace(/\s+/g, "") === right.replace(/\s+/g, "")) return "spacing";
    if (left.length === right.length && wordsOf(left).sort().join() === wordsOf(right).sort().join()) return "order";
  }
  if ((removed + added).trim() === "") return "spacing";
  return removed === "" ? "added" : added === "" ? "missing" : sharedSort(removed, added);
}

/** Both texts are compared whole and then cut at the same place, so that no cut looks like a change. */
export function briefDiff(left: string, right: string): BriefDiff {
  const parts = partsOf(aligned(left, right));
  const first = parts.find(([ours, theirs]) => ours !== theirs);
  const look = first && lookOf(left, right, first);
  if (Math.max(left.length, right.length) <= LENGTH) return { left, right, look };

  const from = first && first !== parts[0] ? Math.max(0, (parts[0]?.[0].length ?? 0) - BEFORE) : 0;
  let [leftEnd, rightEnd] = [0, 0];
  for (const [ours, theirs] of parts) {
    const room = from + LENGTH - Math.max(leftEnd, rightEnd);
    leftEnd += Math.min(ours.length, room);
    rightEnd += Math.min(theirs.length, room);
    if (Math.max(ours.length, theirs.length) >= room) break;
  }
  const isCut = leftEnd < left.length || rightEnd < right.length;
  const brief = (text: string, end: number) =>
    excerpt(text, end - from, from) + (isCut && end === text.length ? "…" : "");
  return { left: brief(left, leftEnd), right: brief(right, rightEnd), look };
}
