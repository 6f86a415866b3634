/** The order of calls whose spans start at the same instant, as they do under a clock of milliseconds. */
import type { IdentifiedStep } from "../copies.js";
import { ListsByKey } from "../runs.js";
import type { Span } from "./spans.js";

export interface SpanCall extends IdentifiedStep {
  span: Span;
  /** Its place among the calls that the model's spans show. */
  issued: number | undefined;
}

const MILLISECOND = 1_000_000n;
const ORDER_UNKNOWN = "its span starts at the same instant as another, and the log does not show which call came first";

/** What may show the order of tied calls, best first. Each counts only if it ranks every call differently. */
const RANKS: ((call: SpanCall) => number | undefined)[] = [
  ({ issued }) => issued,
  // A call that ended in the instant of its start came before one that went on. A finer end says nothing of the order.
  ({ span }) => (span.end % MILLISECOND === 0n ? Number(span.end > span.start) : undefined),
  ({ id }) => Number(/(?:^|[-_:])(\d{1,6})$|^[a-z](\d{1,3})$/i.exec(id)?.slice(1).find(Boolean)),
];

function untied(tied: SpanCall[]): SpanCall[] {
  const steps = tied.filter(({ step }) => step.leftOut === undefined);
  // A file without times is in order by its nature.
  if (steps.length < 2 || tied[0]?.span.start === 0n) return tied;
  const ranksAll = (ranks: (number | undefined)[]) => new Set(ranks.filter(Number.isFinite)).size === steps.length;
  const ranking = RANKS.map((rank) => steps.map(rank)).find(ranksAll);
  // The JavaScript SDK rounds only the start, and exports each span as it ends.
  const isAsExported = steps.every(({ span }) => span.end % MILLISECOND !== 0n);
  if (!ranking && !isAsExported) for (const { step } of steps) step.doubt ??= ORDER_UNKNOWN;
  const rankOf = new Map(steps.map((call, index) => [call, ranking?.[index] ?? 0]));
  return tied.toSorted((left, right) => (rankOf.get(left) ?? -1) - (rankOf.get(right) ?? -1));
}

/** @param calls In order of their start, and otherwise as the file has them. */
export function inOrder(calls: SpanCall[]): SpanCall[] {
  return [...ListsByKey.of(calls, ({ span }) => String(span.start)).values()].flatMap(untied);
}
